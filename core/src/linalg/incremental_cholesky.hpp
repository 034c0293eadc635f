#pragma once

#include <cstddef>
#include <vector>

#include "base/numbers.hpp"
#include "skewfit/matrix.hpp"

namespace skewfit {

/// The Cholesky factor of a principal submatrix that grows by one variable at a time.
///
/// The caller sees each pivot before it accepts the variable. Skipping the variables with a
/// negligible pivot reveals the rank of a semidefinite matrix, and a basis of its null space.
class IncrementalCholesky {
 public:
  /// Reads the leading square block of `matrix`, which must be symmetric and outlive this object.
  explicit IncrementalCholesky(const Matrix& matrix) : matrix_(matrix) {}

  /// Makes `variable` the candidate, and returns its Schur complement given the accepted variables.
  /// For a Gram matrix that is its residual sum of squares.
  double compute_pivot(std::size_t variable);
  /// Appends the candidate to the factor. Its pivot must be positive.
  void accept_candidate();

  /// The candidate's row of the factor, without the diagonal. For a Gram matrix: its coordinates in
  /// the Gram-Schmidt basis of the accepted variables.
  ConstSpan get_projections() const { return projections_; }
  /// The vector v that minimises v'Av if the candidate's entry is 1 and only the accepted variables
  /// are free. The minimum is the pivot.
  Vector compute_pivot_direction() const;
  /// Solves the system of the accepted variables. The other entries of the solution are 0.
  Vector solve_system(ConstSpan right_side) const;

 private:
  Vector solve_lower(ConstSpan right_side) const;
  Vector solve_upper(Vector right_side) const;

  const Matrix& matrix_;
  std::vector<std::size_t> accepted_;
  std::vector<Vector> factor_rows_;
  std::size_t candidate_ = 0;
  Vector projections_;
  double pivot_ = 0;
};

}  // namespace skewfit
