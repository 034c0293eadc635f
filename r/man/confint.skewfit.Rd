\name{confint.skewfit}
\alias{confint.skewfit}
\alias{profile.skewfit}
\alias{with_errors}
\title{Intervals and Standard Errors}
\description{
  Confidence intervals, the profile likelihood of one estimate, and the same fit with standard
  errors of another kind.
}
\usage{
\method{confint}{skewfit}(object, parm = NULL, level = 0.95, method = NULL, ...)
\method{profile}{skewfit}(fitted, which, ...)
with_errors(object, se = NULL, ..., data = NULL, threads = NULL)
}
\arguments{
  \item{object, fitted}{A fitted model.}
  \item{parm}{Names or positions of estimates. By default, all.}
  \item{level}{The coverage.}
  \item{method}{\code{"wald"}, \code{"profile"} or \code{"bootstrap"}. By default the bootstrap if
    the standard errors came from one, and otherwise Wald.}
  \item{which}{The name of an estimate.}
  \item{...}{For \code{confint}: \code{replicates}, \code{seed} and \code{threads}. For
    \code{profile}: \code{values}, or \code{points} and \code{level}; and \code{threads}. For
    \code{with_errors}: \code{correction}, \code{cluster}, \code{lags}, \code{replicates} and \code{seed}, as in
    \code{\link{skewfit}}.}
  \item{se}{The kind of standard errors, as in \code{\link{skewfit}}.}
  \item{data}{The data that were fitted, if \code{cluster} is not among the fit's own columns.
    Rows in another order are paired by row name, or else by content.}
  \item{threads}{All cores by default.}
}
\details{
  Standard errors include the small-sample corrections that the fit's \code{corrections} name. A Wald
  interval uses the t distribution on the \code{df} that \code{\link{estimates}} gives. That of a
  scale or a shape need not be centred on the estimate. With robust errors, a profile interval is
  scaled to match them.
}
\value{A matrix of bounds; a data frame of value, log-likelihood and deviance; and a fit.}
\examples{
fit <- skewfit(weight ~ Time, ChickWeight, family = "gamma")
confint(fit, "shape", method = "profile")
profile(fit, "shape", points = 5)
confint(with_errors(fit, cluster = Chick, data = ChickWeight))
}
