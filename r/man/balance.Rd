\name{balance}
\alias{balance}
\alias{beside_least_squares}
\alias{expected_order}
\alias{expected_counts}
\title{Check a Fit against the Data}
\description{
  \code{balance} gives actual and expected totals by group. \code{expected_order} puts the sorted
  response beside the mean of sorted samples from the fit, and \code{expected_counts} does the same
  for counts in bins. \code{beside_least_squares} puts the coefficients beside those of least
  squares.
}
\usage{
balance(object, by = NULL, data = NULL, ...)
expected_order(object, ...)
expected_counts(object, ...)
beside_least_squares(object)
}
\arguments{
  \item{object}{A fitted model.}
  \item{by}{A one-sided formula or a string. By default, each factor of the main formula.}
  \item{data}{The rows to total, such as a holdout; by default, those fitted. If it lacks the
    model's columns, it must be the fitted rows, and only supplies \code{by}.}
  \item{...}{For \code{balance}: options such as \code{exposure}, as in \code{\link{with_data}}.
    Otherwise \code{edges} between bins, \code{replicates}, \code{seed} and \code{threads}.}
}
\value{A data frame.}
\examples{
fit <- skewfit(breaks ~ wool + tension, warpbreaks, family = "gamma")
balance(fit)
expected_counts(fit, edges = c(20, 30, 40))
head(expected_order(fit, replicates = 100))
beside_least_squares(skewfit(dist ~ speed, cars, family = "logistic"))
}
