#pragma once

#include <cstddef>
#include <vector>

#include "base/numbers.hpp"

namespace skewfit::notation {

/// Natural cubic splines, in the basis of R's ns(): cubic between the knots, linear beyond the
/// boundary, and zero at the lower boundary knot.
struct NaturalSplines {
  Interval boundary;
  Vector knots;  ///< Interior. There is one more basis function than there are of these.

  /// The range of the values that have a positive count. `counts` may be empty.
  static Interval compute_range(ConstSpan x, ConstSpan counts);
  /// `quantile_count` evenly spaced quantiles (R's type 7) of the values within `boundary`, each
  /// value repeated by its count. NaN if there are no such values.
  static Vector compute_quantile_knots(ConstSpan x, ConstSpan counts, Interval boundary,
                                       std::size_t quantile_count);
  /// The quantile knots, as in R. If ties put one on the boundary or three on one value: the
  /// quantiles of the distinct values, as in mgcv, provided that those can determine the spline.
  static Vector choose_knots(ConstSpan x, ConstSpan counts, Interval boundary,
                             std::size_t knot_count);

  /// Whether the knots are in order and strictly inside a finite boundary.
  bool is_valid(std::size_t df) const;
  /// Each basis function at each x, which must be finite.
  std::vector<Vector> evaluate_basis(ConstSpan x) const;
};

}  // namespace skewfit::notation
