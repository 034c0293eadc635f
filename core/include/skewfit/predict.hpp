#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skewfit/distribution.hpp"
#include "skewfit/options.hpp"
#include "skewfit/result.hpp"

namespace skewfit {

/// What to predict besides the centre. Each option adds columns.
struct PredictOptions {
  std::vector<double> quantiles;
  /// "confidence" for the centre, "prediction" for a new value, or "plugin" for a new value as if
  /// the estimates were exact.
  std::string interval;
  double level = 0.95;
  /// Tail probabilities at which to add the conditional mean of the lower or upper tail.
  std::vector<double> lower_tail_means;
  std::vector<double> upper_tail_means;
  bool zero_probability = false;
  int draws = 0;
  /// With a selection equation: add the choice's probability, and the means given each choice.
  /// With instruments: predict given them, and not as if the terms were set from outside.
  bool conditional = false;
  /// For a time series: how many steps ahead.
  std::optional<int> horizon;
  std::uint64_t seed = 0;
  Execution execution;
};

Options options_of(PredictOptions& options);

/// The columns of new data that `predict` would read, of those available.
std::vector<std::string> columns_for(const Result& result, std::span<const std::string> available);

/// A row for each row of `data`, with NaN where a value that it needs is missing. The first column
/// is the centre: it is named "mean" or, if the fitted distribution has no mean, "median".
Table predict(const Result& result, const Table& data, const PredictOptions& options = {});

/// The same for the rows that were fitted or, for a time series, the steps after them.
Table predict(const Result& result, const PredictOptions& options = {});

/// The fitted distribution of the response on each row of `data`. A plain sample needs no rows.
Distribution fitted_law(const Result& result, const Table& data = {});

}  // namespace skewfit
