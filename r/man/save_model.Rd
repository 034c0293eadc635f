\name{save_model}
\alias{save_model}
\alias{load_model}
\alias{with_data}
\title{Share a Model with the Other Interfaces}
\description{
  \code{save_model} writes a model, without its rows, as JSON that R, Python, C++ and the command
  line all open. \code{with_data} gives a loaded model its rows again, for residuals and tests.

  To keep a fit for R alone, rows included, use \code{\link{saveRDS}} in its default format.
}
\usage{
save_model(object, path)
load_model(path)
with_data(object, data, ...)
}
\arguments{
  \item{object}{A fitted model.}
  \item{path}{A file's name.}
  \item{data}{The data that were fitted, in any order. Other rows are an error, except that a model
    of a series takes them as the window from whose end it forecasts.}
  \item{...}{Options such as \code{subset} and \code{exposure} that R evaluated for the fit, given
    again. A column's name or a one-sided formula is saved with the model, and need not be.}
}
\value{A fit. \code{save_model} returns it invisibly.}
\examples{
path <- tempfile(fileext = ".json")
save_model(skewfit(dist ~ speed, cars, family = "gamma"), path)
loaded <- load_model(path)
predict(loaded, data.frame(speed = 20))
head(residuals(with_data(loaded, cars)))
unlink(path)
}
