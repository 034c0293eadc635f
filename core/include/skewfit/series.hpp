#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skewfit/options.hpp"
#include "skewfit/result.hpp"

// Models of one series, whose rows are in order of time and have no gap. `predict` forecasts them.

namespace skewfit {

/// Options common to all time-series models.
struct SeriesOptions : ModelOptions {
  /// A column of dates or times, which must increase. It labels the rows of the output.
  std::string index;
  /// How many autocorrelations of the residuals are shown and tested.
  int ljung_box_lags = 10;
};

/// y[t] = x[t]'beta + u[t], with u[t] = sum phi[j] u[t-j] + scale eps[t].
struct ArOptions : SeriesOptions {
  std::string family = "normal";
  int ar = 1;
};

/// The same mean, with innovations sqrt(h[t]) z[t], where z has mean 0 and variance 1 and
///
///   h[t] = omega + sum (arch[i] + gjr[i] 1(e[t-i] < 0)) e[t-i]^2 + sum garch[j] h[t-j].
struct GarchOptions : SeriesOptions {
  std::string family = "normal";
  /// The number of lagged squares, and of lagged variances.
  std::vector<int> order{1, 1};
  bool gjr = false;
  int ar = 0;
};

/// y[t] = beta y[t-1] + f(y[t-2]) + e[t], where f is a parametric guess adjusted by a kernel.
struct PartiallyLinearOptions : SeriesOptions {
  std::string family = "skewnormal";
  /// "independent", or "ar1" for e[t] = rho e[t-1] + v[t].
  std::string innovations = "independent";
  /// "constant", "linear", "poly(k)", "exp", "expar", or an expression in x and any parameters.
  std::string guess = "linear";
  NamedNumbers guess_start;
  /// "additive", "multiplicative" or "none".
  std::string adjust = "additive";
  /// Unset: by cross-validation.
  std::optional<double> bandwidth;
  int linear_lag = 1;
  int curve_lag = 2;
  /// "newton", or "em" for skew-normal innovations with no penalty on the slant.
  std::string algorithm = "newton";
};

Options options_of(ArOptions& options);
Options options_of(GarchOptions& options);
Options options_of(PartiallyLinearOptions& options);

/// The columns that any of these models would read, of those available.
std::vector<std::string> columns_for(const std::string& formula, const SeriesOptions& options,
                                     std::span<const std::string> available);

/// Each throws InputError for invalid input. Non-convergence is reported in `Result::status()`.
Result ar_regression(const Table& data, const std::string& formula, const ArOptions& options = {});
Result garch(const Table& data, const std::string& formula, const GarchOptions& options = {});
/// `series` is a column or an expression.
Result partially_linear_ar(const Table& data, const std::string& series,
                           const PartiallyLinearOptions& options = {});

/// For each row that has a term in the likelihood: its row number, its index if there is one, and
/// observed, mean, volatility and standardised. The mean and volatility are those given the past.
Table fitted_series(const Result& result);

struct RiskOptions {
  /// Probabilities: below 1/2 for the lower tail, and above it for the upper.
  std::vector<double> levels{0.01, 0.05};
  /// By default 1, or the number of future rows.
  std::optional<int> horizon;
  /// Steps after the first are simulated. By default 100,000 paths, and fewer beyond 100 steps.
  std::optional<int> paths;
  std::uint64_t seed = 0;
  Execution execution;
};

Options options_of(RiskOptions& options);

/// A row for each step and level: step, level, mean, volatility, var and es of that step's value,
/// and total_var and total_es of the sum up to it. All are signed as the series is.
///
/// `future` has a row for each step, and is needed only by a formula with regressors.
Table risk(const Result& result, const Table& future = {}, const RiskOptions& options = {});

}  // namespace skewfit
