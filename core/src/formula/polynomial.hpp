#pragma once

#include <cstddef>
#include <vector>

#include "base/numbers.hpp"

namespace skewfit::notation {

/// Polynomials that are orthonormal on a sample, as R's poly() makes them, by their recurrence:
///
///   q[0] = 1 / norms[0],   norms[j+1] q[j+1] = (x - centres[j]) q[j] - norms[j] q[j-1].
struct OrthogonalPolynomials {
  Vector centres;  ///< One for each degree.
  Vector norms;    ///< One for each degree from 0.

  /// `x` needs more than `degree` distinct values with positive counts. `counts` may be empty.
  static OrthogonalPolynomials from_data(ConstSpan x, ConstSpan counts, std::size_t degree);

  bool is_valid(std::size_t degree) const;
  /// q[1], q[2], ... at each x.
  std::vector<Vector> evaluate_basis(ConstSpan x) const;
};

/// x, x^2, ..., x^degree.
std::vector<Vector> compute_powers(ConstSpan x, std::size_t degree);

/// Whether more than `threshold` distinct values have a positive count.
bool has_more_distinct_values(ConstSpan x, ConstSpan counts, std::size_t threshold);

}  // namespace skewfit::notation
