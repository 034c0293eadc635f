#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "fit/fit.hpp"
#include "skewfit/matrix.hpp"

namespace skewfit {

/// The covariances of a fit's estimates.
///
/// With a very wide factor the whole matrix would not fit in memory. Then only the other estimates
/// have complete rows, which is all that standard errors and predictions need.
struct Covariance {
  static constexpr std::size_t max_complete_rows = 1500;
  static constexpr std::int32_t no_row = -1;

  Covariance() = default;
  explicit Covariance(Matrix complete);

  bool empty() const { return variances.empty(); }
  /// 0 for an estimate that is treated as fixed. NaN if the covariance is unknown.
  double operator()(std::size_t i, std::size_t j) const;
  /// The covariance of estimate i / get_unit(i) with estimate j / get_unit(j).
  double get_scaled(std::size_t i, std::size_t j) const;
  double get_unit(std::size_t i) const { return units.empty() ? 1 : units[i]; }
  /// Accurate even if the variance underflows or overflows.
  double get_std_error(std::size_t i) const;

  /// Adds `factor` times another covariance that was computed from the same slopes. Where its
  /// variance is NaN, this one stays as it is.
  void add(double factor, const Covariance& other);
  /// Multiplies each estimate's standard error by its factor, and keeps the correlations.
  void scale_errors(ConstSpan factors);

  /// For each estimate, the power of 2 by which it is divided in `variances` and `rows`, which
  /// keeps them in range for a predictor of magnitude 1e170. Empty: 1 for every estimate.
  Vector units;
  Vector variances;
  std::vector<std::int32_t> row_indices;  ///< Each estimate's index in `rows`, or `no_row`.
  Matrix rows;
};

/// One term of the weight with which the scores of two rows are multiplied in a sandwich.
struct Dependence {
  double factor = 1;
  /// Rows in the same group have weight 1.
  Array<std::int32_t> group;
  std::size_t groups = 0;
  /// Without groups, rows that are j apart have Bartlett's weight 1 - j / (lags + 1).
  std::size_t lags = 0;
};

/// The inverse of the information.
Covariance compute_model_covariance(const CovarianceInputs& fit);

/// A^-1 B A^-1, where A is the bread and B sums the products of the rows' scores.
Covariance compute_sandwich_covariance(const CovarianceInputs& fit,
                                       const std::vector<Dependence>& dependence);

/// The scores and inverse bread of a sandwich, in terms of the estimates that have a standard error
/// instead of the optimisation variables.
struct SandwichParts {
  std::vector<std::size_t> estimates;
  Matrix scores;  ///< A row for each row, not multiplied by its count.
  Matrix inverse_bread;
  Array<double> counts;
};

SandwichParts compute_sandwich_parts(const CovarianceInputs& fit);

}  // namespace skewfit
