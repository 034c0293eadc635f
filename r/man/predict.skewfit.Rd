\name{predict.skewfit}
\alias{predict.skewfit}
\alias{simulate.skewfit}
\alias{fitted_law}
\title{Predict and Simulate from a Fitted Model}
\description{Means, quantiles, intervals, tail means, random responses, or the whole fitted law.}
\usage{
\method{predict}{skewfit}(object, newdata = NULL, ..., type = "response", date_order = NULL)
\method{simulate}{skewfit}(object, nsim = 1, seed = NULL, ...)
fitted_law(object, newdata = NULL, ..., date_order = NULL)
}
\arguments{
  \item{object}{A fitted model.}
  \item{newdata}{The rows to predict. By default those fitted or, for a series, the steps ahead.}
  \item{...}{For \code{predict}: \code{quantiles}; \code{interval} (\code{"confidence"},
    \code{"prediction"} or \code{"plugin"}) and its \code{level}; \code{lower_tail_means} and
    \code{upper_tail_means} (shares of the outcomes); \code{zero_probability}; \code{draws} and
    \code{seed}; \code{horizon} for a series; \code{conditional}, below; and \code{threads}. An
    \code{exposure} that the fit got from outside its data is given again here.}
  \item{type}{Only \code{"response"}.}
  \item{date_order}{How to read dates in text, as in \code{\link{skewfit}}. By default as the fit did.}
  \item{nsim}{How many sets of responses to draw.}
  \item{seed}{By default one is drawn from R's generator, so \code{\link{set.seed}} governs it.}
}
\details{
  A \code{\link{binary}} model predicts a probability, and takes only a confidence interval. It has
  no \code{simulate} or \code{fitted_law}.

  A selection model describes the outcome whatever the choice. \code{conditional = TRUE} adds the
  probability of the choice, and the means given each side of it.

  An \code{iv} fit gives the mean if its terms were set from outside. With \code{conditional = TRUE}
  it gives the whole law given the instruments.
}
\value{
  \code{predict} gives a named vector of means or, if asked for more, a data frame. A law with no
  mean gives medians. \code{simulate} gives a data frame with a column for each set.
  \code{fitted_law} gives a \code{\link{distribution}} with parameters for each row.
}
\examples{
fit <- skewfit(dist ~ speed, cars, family = "weibull")
new <- data.frame(speed = c(10, 20))
predict(fit, new, interval = "prediction", upper_tail_means = 0.05)
cdf(fitted_law(fit, new), 60, lower.tail = FALSE)
head(simulate(fit, 2))
}
