#pragma once

#include <vector>

#include "inference/covariance.hpp"
#include "models/iv/first_stage.hpp"

namespace skewfit {

/// The sufficient statistics of tests that are valid for weak instruments.
///
/// Z holds k orthonormal instruments. V holds the structural residual u and then the endogenous
/// columns X. The included exogenous terms are partialled out of both. If the coefficients of X
/// differ from their estimates by d, then Z'V b has mean 0 for b = (1, -d).
struct InstrumentMoments {
  std::size_t get_instrument_count() const { return sums.rows(); }

  /// The covariance of Z'V a with Z'V b.
  Matrix compute_covariance(ConstSpan a, ConstSpan b) const;

  Matrix sums;  ///< Z'V
  /// The sandwich estimate of the covariance of Z'V, stacked by columns. It is not centered, which
  /// imposes the null hypothesis, as in the S statistic of Stock and Wright (2000).
  Matrix covariance;
  Matrix column_products;  ///< V'V
  /// The number of independent terms in the sums: rows, or clusters.
  double unit_count = 0;
  /// What remains of that number after the included terms.
  double residual_df = 0;
};

/// Afterwards, plain inner products of such columns are the weighted ones. `weights` may be empty.
void multiply_by_root_weights(ConstSpan weights, MutableSpan column);

/// `columns` becomes V. `instruments` must span the excluded instruments, and may be collinear with
/// each other and with the `included` terms. `weights` may be empty.
InstrumentMoments compute_instrument_moments(const FirstStage& included,
                                             std::vector<Vector> columns,
                                             std::vector<Vector> instruments, ConstSpan weights,
                                             std::vector<Dependence> dependence);

}  // namespace skewfit
