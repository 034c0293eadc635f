\name{anova.skewfit}
\alias{anova.skewfit}
\alias{lr_test}
\alias{wald_test}
\alias{vuong_test}
\alias{normality_tests}
\title{Tests of Hypotheses}
\description{Likelihood ratio, Wald, Vuong and normality tests of fitted models.}
\usage{
\method{anova}{skewfit}(object, ..., test = "Chisq")
lr_test(restricted, full)
wald_test(object, ...)
vuong_test(first, second)
normality_tests(object, ...)
}
\arguments{
  \item{object}{A fitted model. \code{normality_tests} takes a \code{"gtl"} or a normal fit.}
  \item{...}{For \code{anova}: more fits, each tested against the one before. With none, the terms
    of a regression are added in turn, and fixed coefficients act as offsets.
    For \code{wald_test}: linear restrictions such as
    \code{"educ = 2 * exper"}, or terms such as \code{"factor(year)"}, tested jointly. For
    \code{normality_tests}: \code{p_values}
    (\code{"auto"}, \code{"simulated"} or \code{"asymptotic"}), \code{information}
    (\code{"hessian"}, \code{"opg"} or \code{"expected"}), \code{replicates}, \code{seed} and
    \code{threads}.}
  \item{test}{\code{"Chisq"} or \code{"LRT"}, which are the same.}
  \item{restricted, full}{Fits to the same rows, the first a special case of the second.}
  \item{first, second}{Fits to the same rows that are not nested. A positive statistic favours the
    first.}
}
\details{
  With clustered or Newey-West errors, all allow for dependent rows. The fits must share rows,
  response, weights, exposure, censoring and truncation.
  The p-values of Wald and likelihood ratio tests also allow for few rows, so they can be above those
  of the chi-square law: see \code{\link{confint.skewfit}}.
}
\value{An \code{"anova"} table, an \code{"htest"}, or for \code{normality_tests} a list of them.}
\examples{
fit <- skewfit(log(Ozone) ~ Temp + Wind, airquality, family = "gtl")
anova(fit)
wald_test(fit, "Temp = -Wind")
vuong_test(fit, update(fit, family = "laplace"))
normality_tests(fit, p_values = "asymptotic")$lr
}
