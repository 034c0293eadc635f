#pragma once

#include "base/numbers.hpp"
#include "skewfit/matrix.hpp"

namespace skewfit {

struct Eigendecomposition {
  Vector values;   ///< In ascending order.
  Matrix vectors;  ///< Row i is the unit eigenvector of values[i].
};

Eigendecomposition decompose_symmetric(const Matrix& symmetric);

/// The inverse W of the Cholesky factor of a positive semidefinite matrix S, so that W S W' = I.
/// The row of a variable that is a linear combination of the earlier ones is 0.
Matrix compute_whitening(const Matrix& semidefinite);

}  // namespace skewfit
