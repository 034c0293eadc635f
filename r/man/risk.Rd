\name{risk}
\alias{risk}
\alias{backtest}
\title{Value at Risk and Its Backtest}
\description{
  \code{risk} forecasts value at risk and expected shortfall, signed as the series is.
  \code{backtest} makes one-step forecasts, each from a GARCH fit to earlier rows alone, and tests
  their breaches.
}
\usage{
risk(object, newdata = NULL, ...)
backtest(formula, data = NULL, family = "normal", ...)
}
\arguments{
  \item{object}{A fitted model of a series.}
  \item{newdata}{A row for each step ahead, if the formula has regressors.}
  \item{formula, data, family}{As in \code{\link{garch}}.}
  \item{...}{\code{levels}: probabilities below 1/2 for the lower tail, and above it for the upper.
    For \code{risk} also \code{horizon}, \code{paths}, \code{seed} and \code{threads}. For
    \code{backtest} also \code{window}, \code{expanding}, \code{days}, \code{refit_every} and the
    options of the model.}
}
\value{
  \code{risk} gives a data frame with a row for each step and level. \code{backtest} gives a list
  with the data frames \code{days} and \code{tests}. The p-values are simulated or exact if under 100
  breaches are expected, and otherwise asymptotic.
}
\examples{
returns <- 100 * diff(log(EuStockMarkets[, "FTSE"]))
risk(garch(returns, family = "t"), levels = 0.01)
backtest(returns, family = "t", window = 1000, refit_every = 300)
}
