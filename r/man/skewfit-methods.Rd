\name{skewfit-methods}
\alias{skewfit-methods}
\alias{estimates}
\alias{coef.skewfit}
\alias{vcov.skewfit}
\alias{logLik.skewfit}
\alias{AIC.skewfit}
\alias{BIC.skewfit}
\alias{summary.skewfit}
\alias{fitted.skewfit}
\alias{residuals.skewfit}
\alias{tidy.skewfit}
\alias{glance.skewfit}
\alias{augment.skewfit}
\alias{estfun.skewfit}
\alias{bread.skewfit}
\alias{vcovHC.skewfit}
\alias{sigma.skewfit}
\alias{deviance.skewfit}
\alias{model.matrix.skewfit}
\title{Read a Fitted Model}
\description{
  A fit works with \code{print}, \code{summary}, \code{coef}, \code{vcov}, \code{logLik},
  \code{nobs}, \code{AIC}, \code{BIC}, \code{fitted}, \code{residuals}, \code{formula},
  \code{model.frame}, \code{model.matrix} and \code{update}; with \code{tidy}, \code{glance} and
  \code{augment} of \pkg{broom}; and with \pkg{sandwich} and \pkg{lmtest}.
}
\usage{
estimates(object, level = 0.95)
\method{residuals}{skewfit}(object, type = c("response", "standardised", "quantile"), ...)
}
\arguments{
  \item{object}{A fitted model.}
  \item{level}{Of the Wald intervals.}
  \item{type}{Quantile residuals are standard normal if the model is right.}
  \item{...}{\code{seed} places a row within an atom, or within its censoring interval.}
}
\details{
  \code{coef} and \code{vcov} cover every estimate, scale and shapes included. \code{model.frame}
  holds the columns that were used, before any transformation. \code{estfun} covers the estimates
  that have a standard error, and repeats a row that has a count. \code{vcovHC} takes the
  \code{type} \code{"HC0"}, its default, or \code{"HC1"}.

  \code{model.matrix} is the design that the fit used for its main formula, with a column for each of
  \code{fit$coef}. Its argument \code{data} takes the fitted data, of which it keeps the fitted rows,
  or new data, of which it keeps the rows that have every predictor. \code{deviance} is -2 times the
  log-likelihood, for every family.

  \code{vcov} includes the small-sample corrections. The p-values of \code{summary}, \code{tidy} and
  \code{coeftest} use the t distribution on the \code{df} that \code{estimates} gives.

  The residuals of a binary model are those of the choice. Those of a selection or switching model,
  and its \code{fitted} values, are for the outcome given the choice. They are \code{NA} where the
  outcome is not seen, and there are no standardised ones.

  \code{sigma} is the standard deviation of a regression's fitted law, with no correction for
  degrees of freedom, and an error if that differs among rows.
  \code{tidy(exponentiate = TRUE)} transforms the estimates and intervals of the main formula's
  coefficients. Their standard errors, and the other parameters, stay as they are.
}
\value{
  \code{estimates} gives a data frame with each estimate's standard error, test and interval, and
  whether it is free, fixed, aliased or on a boundary. \code{residuals} gives a named vector.
}
\seealso{\code{\link{predict.skewfit}}, \code{\link{confint.skewfit}}, \code{\link{anova.skewfit}}}
\examples{
fit <- skewfit(dist ~ speed, cars, family = "gamma")
estimates(fit)
AIC(fit, update(fit, family = "lognormal"))
qqnorm(residuals(fit, "quantile"))
}
