#pragma once

#include <vector>

#include "fit/identification.hpp"
#include "inference/covariance.hpp"

namespace skewfit {

/// The inverse of an information or bread matrix with its diagonal block eliminated.
struct InformationInverse {
  /// The inverse among the moves that keep the pinned functions constant. If the matrix is not
  /// positive definite there: a generalised inverse, which leaves out `singular_directions`.
  Matrix head;
  /// The directions of zero or negative curvature, including those of the diagonal block.
  NullDirections singular_directions;

  /// Sets the variance of each estimate that changes along a singular direction to NaN. The others
  /// are the same under every generalised inverse.
  void invalidate_variances(const std::vector<SparseVector>& slopes, Covariance& covariance) const;
};

InformationInverse invert_information(const SchurComplement& schur,
                                      const std::vector<SparseVector>& pinned);

/// Names the free estimates whose variance is NaN, if there are any.
void warn_of_singular_information(const Covariance& covariance, Fit& fit);

}  // namespace skewfit
