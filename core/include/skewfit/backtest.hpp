#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skewfit/series.hpp"

namespace skewfit {

/// One-step forecasts of risk, each from a GARCH fit to earlier rows alone.
struct BacktestOptions : GarchOptions {
  /// The rows that each fit uses. If `expanding`, it uses all earlier rows, and at least as many.
  int window = 1000;
  bool expanding = false;
  /// How many of the last rows are forecast. Unset: all after the first window.
  std::optional<int> days;
  /// The number of rows between refits. The conditional variance is updated on every row.
  int refit_every = 1;
  /// Probabilities: below 1/2 for the lower tail, and above it for the upper.
  std::vector<double> levels{0.01, 0.05};
};

/// Omits the standard-error and diagnostic options, which a backtest does not use.
Options options_of(BacktestOptions& options);

struct Backtest {
  /// For each day: row, the index if there is one, status, observed, mean, volatility, probability
  /// (of a value at most that observed), and for each level var_L, es_L and breach_L.
  Table days;
  /// For each level: level, days, expected and breaches; and the statistic and p-value of the tests
  /// kupiec, independence, conditional and shortfall.
  Table tests;
  std::vector<std::string> warnings;
};

Backtest backtest(const Table& data, const std::string& formula,
                  const BacktestOptions& options = {});

/// The breaches and the p-values, as plain text.
std::string summary(const Backtest& result);

/// The forecasts of part `part` of `parts`, counted from 0. A part may be empty.
Table backtest_part(const Table& data, const std::string& formula, const BacktestOptions& options,
                    std::size_t part, std::size_t parts);
/// Concatenates all parts, in order. The result is bitwise identical to that of `backtest`.
Backtest merge_backtest(std::span<const Table> parts, const BacktestOptions& options);

}  // namespace skewfit
