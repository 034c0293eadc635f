#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "base/numbers.hpp"
#include "skewfit/matrix.hpp"

// Small dense problems. Only the source file includes Eigen, which is slow to compile.

namespace skewfit {

/// Pairs of an index and a weight, such as the coefficients of a linear function.
using SparseVector = std::vector<std::pair<std::size_t, double>>;

double evaluate(const SparseVector& coefficients, ConstSpan x);

Matrix product(const Matrix& a, const Matrix& b);
/// a'b
Matrix cross_product(const Matrix& a, const Matrix& b);
Vector product(const Matrix& a, ConstSpan x);
Matrix transpose(const Matrix& a);

/// Solves with a symmetric matrix, made positive definite if it is not.
///
/// The matrix is first scaled to a unit diagonal, so that the variables' units do not matter. Then
/// its eigenvalues are replaced by their absolute values, and tiny ones are raised to a floor. A
/// matrix too large for an eigendecomposition gets a multiple of the identity added instead.
class ModifiedCholeskySolver {
 public:
  explicit ModifiedCholeskySolver(Matrix symmetric);

  /// True if the matrix needed no change.
  bool is_definite() const { return min_eigenvector_.empty(); }
  /// True if it has an eigenvalue that is negative by more than rounding.
  bool is_indefinite() const { return indefinite_; }
  /// The eigenvector of its lowest eigenvalue. Empty if it is definite.
  const Vector& get_min_eigenvector() const { return min_eigenvector_; }

  Vector solve(Vector b) const;
  Matrix compute_inverse() const;

 private:
  Vector scale_;
  Matrix factor_;  // Cholesky's, or the rows v / sqrt|lambda| of the eigenvectors
  Vector min_eigenvector_;
  bool indefinite_ = false;
};

}  // namespace skewfit
