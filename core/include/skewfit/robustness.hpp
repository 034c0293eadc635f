#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "skewfit/distribution.hpp"
#include "skewfit/fit.hpp"

// Sensitivity of estimates to outliers: asymptotic, under a distribution, and empirical, on the
// fitted rows.

namespace skewfit {

/// The asymptotic properties of an estimator under one distribution.
///
/// Its influence function is n times the change in the estimates when a value y joins n others. The
/// score is the function of y whose sum the estimates make zero. Both are in the natural
/// parameters.
struct Robustness {
  std::string estimator;
  /// The supremum of the norm of the influence function. Infinite if it is unbounded.
  double gross_error_sensitivity = 0;
  /// The same in the Fisher information norm, which is invariant to units.
  double standardised_sensitivity = 0;
  /// The asymptotic breakdown point, or NaN if it is not known.
  double breakdown_point = 0;
  /// The assumptions of `breakdown_point`.
  std::string breakdown_note;
  /// A row for each estimated parameter: parameter, value, limit (what the estimate tends to),
  /// variance (times n), efficiency (against maximum likelihood, once any bias is corrected),
  /// sensitivity, and redescends (whether far values cease to count, in both tails).
  Table parameters;
  /// y, and for each parameter score_<name> and influence_<name>.
  Table functions;
};

struct RobustnessOptions : CriterionOptions {
  /// Parameters that are not estimated.
  std::vector<std::string> known;
  /// Where the functions are given. By default, across the distribution and well beyond it.
  std::vector<double> at;
};

Options options_of(RobustnessOptions& options);

Robustness robustness(const Distribution& distribution, const RobustnessOptions& options = {});
/// For the estimator of a fit to a plain sample, under the distribution that it fitted.
Robustness robustness(const Result& result, std::span<const double> at = {});

/// Everything but the functions, as plain text.
std::string summary(const Robustness& robustness);

/// row and weight, from 0 to 1, for each row that a fit used.
Table row_weights(const Result& result);

/// row, and its empirical influence on each estimate: to first order, the estimate minus the one
/// without the row. A row with a count is taken once.
Table influence(const Result& result);

struct ArtificialDataOptions {
  /// The edges between bins. By default they divide the range of the response evenly.
  std::vector<double> edges;
  /// Samples to average the order statistics over.
  int replicates = 1000;
  std::uint64_t seed = 0;
  Execution execution;
};

Options options_of(ArtificialDataOptions& options);

/// rank, observed and expected: the sorted response beside the mean of sorted samples from the fit.
Table expected_order(const Result& result, const ArtificialDataOptions& options = {});
/// above, up_to, observed and expected: the count in each bin beside its mean under the fit.
Table expected_counts(const Result& result, const ArtificialDataOptions& options = {});

struct SideBySideOptions : FitOptions {
  /// Each is a criterion followed by options or fixed parameters: "lq q=0.66 raw", "huber
  /// tuning=1.05", "ml family=t df=3", "lid q=0.01 contaminant.power=1.17". By default "ml", "lq",
  /// "lq q=0.75", "lq q=0.5" and, for the normal family, "huber".
  std::vector<std::string> estimators;
  /// Values to add to the response's column. By default twice its largest size and, if the family
  /// allows it, minus that.
  std::vector<double> outliers;
};

Options options_of(SideBySideOptions& options);

/// Fits each estimator to the data as they are, and again with outliers added. A row for each fit:
/// estimator, outliers (how many were added), status, q, aic, raic, and the estimates by name.
///
/// An added row takes its other columns from one of the rows.
Table side_by_side(const Table& data, const std::string& formula,
                   const SideBySideOptions& options = {});

}  // namespace skewfit
