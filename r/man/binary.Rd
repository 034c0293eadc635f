\name{binary}
\alias{binary}
\alias{selection}
\alias{switching}
\alias{iv}
\title{Binary Choice, Selection and Instruments}
\description{
  \code{binary} fits a choice between two options. \code{selection} fits an outcome that is seen
  only where the choice is 1, and \code{switching} an outcome for each side of the choice. \code{iv}
  fits a regression with endogenous terms, by control function.
}
\usage{
binary(formula, data = NULL, family = "logistic", ...,
       na.action = getOption("na.action"))
selection(formula, selection_formula, data = NULL, ...,
          na.action = getOption("na.action"))
switching(formula, selection_formula, data = NULL, ...,
          na.action = getOption("na.action"))
iv(formula, instruments, data = NULL, ..., na.action = getOption("na.action"))
}
\arguments{
  \item{formula, data}{As in \code{\link{skewfit}}. A choice is 0 or 1, logical, or a factor whose
    second level counts as 1.}
  \item{family}{\code{"logistic"} for a logit, \code{"normal"} for a probit, or \code{"gtl"} for a
    link whose shape is estimated.}
  \item{selection_formula}{The equation of the choice.}
  \item{instruments}{A one-sided formula of all that is exogenous.}
  \item{...}{\code{fixed}, \code{subset}, \code{se}, \code{cluster}, \code{seed}, \code{keep_data}
    \code{sampling_weights}
    and \code{threads} as in \code{skewfit}, and \code{counts} for all but \code{iv}. For \code{iv}
    also \code{family}. For \code{selection} and \code{switching} also
    \code{family} and \code{selection_family} (\code{"normal"},
    \code{"logistic"} or \code{"gtl"}), and \code{copula}: \code{"gaussian"}, \code{"independence"},
    \code{"frank"}, \code{"fgm"}, \code{"amh"}, \code{"clayton"}, \code{"gumbel"}, \code{"joe"}, a
    rotation such as \code{"clayton90"}, or \code{"best"}. For \code{switching} also
    \code{unselected_formula}, \code{unselected_family} and \code{unselected_copula}.}
  \item{na.action}{As in \code{skewfit}. Under \code{na.omit} and \code{na.exclude}, a row keeps its
    place if it lacks only an outcome that could not have been seen.}
}
\value{A fit, as from \code{skewfit}. Its \code{tables} hold such things as marginal effects.}
\seealso{\code{\link{predict.skewfit}}, \code{\link{residuals.skewfit}}}
\examples{
binary(am ~ wt, mtcars, family = "normal")

# Simulated wages, seen only for those who work.
set.seed(1)
people <- data.frame(educ = rnorm(500), kids = rnorm(500), taste = rnorm(500))
people <- transform(people, works = educ - kids + taste > 0, wage = educ + taste / 2 + rnorm(500))
selection(wage ~ educ, works ~ educ + kids, people)
switching(wage ~ educ, works ~ educ + kids, people)
iv(wage ~ educ + as.numeric(works), ~ educ + kids, people)
}
