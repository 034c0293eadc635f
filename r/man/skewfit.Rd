\name{skewfit}
\alias{skewfit}
\alias{skewfit-package}
\title{Fit a Regression or a Distribution}
\description{
  Fits a regression, or a distribution to a sample, for skewed, heavy-tailed or zero-mass data. It
  needs no starting values.
}
\usage{
skewfit(formula, data = NULL, family = "normal", ...,
        na.action = getOption("na.action"))
}
\arguments{
  \item{formula}{A formula, its text, or the values of a sample.}
  \item{data}{A data frame, named list, matrix or environment. A variable that it lacks is taken
    from the formula's environment.}
  \item{family}{A name from \code{\link{families}}.}
  \item{...}{Options, by their full names. See below.}
  \item{na.action}{As in \code{\link{lm}}. It sees the columns of the data, before any
    transformation.}
}
\section{Options}{
  \describe{
    \item{\code{formulas}}{Formulas for other parameters, as in \code{list(scale = ~ z)}.}
    \item{\code{fixed}}{Parameters or coefficients to hold, as in \code{c(df = 4)}.}
    \item{\code{subset}}{The rows to use, as in \code{lm}.}
    \item{\code{counts}}{Frequency weights: how many times each row occurs, in whole numbers.}
    \item{\code{sampling_weights}}{Probability weights, as in a survey. Standard errors are
      design-based.}
    \item{\code{exposure}}{Precision weights, as in \code{lm} and \code{glm}: the response is an
      average over this many units. For the normal, gamma and Tweedie families.}
    \item{\code{left_censored}, \code{right_censored}}{True where the value is at most, or at least,
      the response.}
    \item{\code{interval_end}}{The value lies between the response and this.}
    \item{\code{truncate_below}, \code{truncate_above}}{Values beyond these are never seen.}
    \item{\code{criterion}}{\code{"ml"}, or the robust \code{"lq"}, \code{"lid"} or \code{"huber"}.
      These take \code{q}, \code{raw}, \code{tuning}, \code{contaminant} and
      \code{contaminant_fixed}.}
    \item{\code{penalty}}{On the skew-normal's slant: \code{"auto"}, \code{"always"} or
      \code{"never"}.}
    \item{\code{algorithm}}{\code{"newton"}, \code{"ira"} for an epsilon-skew family, or \code{"em"}
      for the skew-normal.}
    \item{\code{correction}}{\code{"auto"}, or \code{"none"} for asymptotic standard errors.}
    \item{\code{se}}{\code{"model"}, \code{"quasi"},
      \code{"sandwich"}, \code{"cluster"}, \code{"newey-west"} (with
      \code{lags}), \code{"bootstrap"} or \code{"parametric"} (with \code{replicates} and
      \code{seed}), or \code{"none"}.}
    \item{\code{cluster}}{One or two groupings of dependent rows, as in \code{~ firm + year}.}
    \item{\code{date_order}}{\code{"dmy"}, \code{"mdy"} or \code{"ymd"}: read text such as
      \code{"03/04/2021"} as dates. Without it, text is a factor.}
    \item{\code{keep_data}}{If \code{FALSE}, the fit keeps no copy of the rows.}
    \item{\code{threads}}{All cores by default. Any number gives the same result.}
  }
  An option that stands for a column is evaluated among the data. It may also be a one-sided formula
  or a string. There is no \code{weights}: use \code{counts}, \code{sampling_weights} or
  \code{exposure}.
}
\section{Formulas}{
  Terms may use arithmetic, comparisons, \code{I}, \code{factor}, \code{relevel}, \code{offset},
  \code{poly}, \code{ns}, \code{ifelse} and common functions such as \code{log}. R evaluates any
  other call, such as \code{scale(x)}, which must give a vector or a single value. The fit keeps the
  values that variables of the environment had.

  Every factor, ordered or not, has treatment contrasts. Text is sorted by character code in any
  locale. Dates, times and labelled variables enter as numbers, as in \code{lm}.
}
\value{
  A list of class \code{"skewfit"}, with \link[=skewfit-methods]{the usual methods}.
  \item{status}{\code{"converged"}, \code{"boundary"}, \code{"degenerate"} or \code{"failed"}. With
    the last two the estimates are not an answer.}
  \item{warnings, notes}{Sentences on what may mislead, and on how to read the fit. Each warning is
    also signalled, with the class \code{"skewfit_warning"}.}
  \item{coef, params}{The main formula's coefficients, and the parameters that all rows share.}
  \item{loglik, aic, bic, n, free_parameters, dropped_rows}{Measures of the fit.}
  \item{kind, family, formula_text, error_method}{What was fitted, and how errors were found.}
  \item{statistics, tests, tables}{What is particular to the kind of model.}

  Bad input is an error of class \code{"skewfit_input_error"}.
}
\examples{
fit <- skewfit(log(Ozone) ~ Temp + Wind, airquality, family = "est")
summary(fit)

skewfit(precip, family = "weibull")
skewfit(dist ~ speed, cars, family = "t", fixed = c(df = 4),
        formulas = list(scale = ~ speed), subset = speed > 5)
}
