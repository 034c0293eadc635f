#pragma once

#include "base/numbers.hpp"
#include "skewfit/distribution.hpp"
#include "skewfit/plot.hpp"

// Plots of a series in time. `days` is the table of `fitted_series` or of a backtest.

namespace skewfit {

Plot make_series_plot(const Table& days, const std::string& response);
Plot make_volatility_plot(const Table& days);

/// The observed values, with the value at risk at one level and its breaches.
Plot make_risk_plot(const Table& days, ConstSpan var_forecasts, double level,
                    const std::string& response);
/// The same at 1% within the sample, where `distributions` are conditional on the past.
Plot make_risk_plot(const Result& result, const Distribution& distributions,
                    const std::string& response);

Plot make_autocorrelation_plot(const Result& result);

/// The curve of a partially linear autoregression of `y`, among its partial residuals.
Plot make_curve_plot(const Result& result, ConstSpan y, std::size_t linear_lag,
                     std::size_t curve_lag);

}  // namespace skewfit
