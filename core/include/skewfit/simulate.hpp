#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "skewfit/distribution.hpp"
#include "skewfit/fit.hpp"
#include "skewfit/study.hpp"

namespace skewfit {

/// The data-generating process: one distribution, or a fitted model of any kind on its own rows.
using Truth = std::variant<Distribution, Result>;

struct SimulateOptions {
  SimulateOptions() { fit.family.clear(); }

  /// The size of each sample from a distribution.
  int n = 0;
  int replicates = 1000;
  std::uint64_t seed = 0;
  /// Of the Wald intervals whose coverage is counted.
  double level = 0.95;

  /// True values that take the place of a fitted model's estimates.
  NamedNumbers truth;
  /// The reference values for bias and coverage. By default, the true values if the family is the
  /// true one.
  NamedNumbers targets;

  /// The probability that a row's response comes from `contamination_law` instead: a distribution,
  /// written like "normal(loc=10, scale=1)".
  double contamination = 0;
  std::string contamination_law;
  /// Values that take the place of the last responses in every sample.
  std::vector<double> outliers;

  /// How each sample is fitted. An empty family is the true one. A fitted model keeps its own
  /// estimator, unless this sets more than how standard errors are worked out: then it describes
  /// the whole of another estimator for the same formula.
  FitOptions fit;
  Execution execution;
};

/// The fit's options are listed with the study's; its `replicates` is named "bootstrap_replicates".
Options options_of(SimulateOptions& options);

/// A Monte Carlo study of an estimator.
///
/// The table has a row for each estimate, over the usable fits: name, truth, mean, median, bias,
/// bias_std_error, variance, mse, cramer_rao (for clean samples), coverage (among fits that gave an
/// interval), intervals (their proportion) and boundary (the proportion at a bound). The values
/// are n, replicates, boundary_share and unusable_share.
Study simulate(const Truth& truth, const SimulateOptions& options = {});

/// The same in two steps: the estimates in some replicates, then the summary of them all.
Table simulate_part(const Truth& truth, const SimulateOptions& options, Part part);
Study simulate(const Truth& truth, const SimulateOptions& options, std::span<const Table> parts);

}  // namespace skewfit
