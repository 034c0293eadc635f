#pragma once

#include <cstddef>

#include "base/numbers.hpp"
#include "skewfit/matrix.hpp"

namespace skewfit {

/// A symmetric matrix [A C'; C D] whose last block D is diagonal.
///
/// This is the structure of the Hessian of a model with one high-cardinality factor: each row has
/// one level, so cross derivatives between levels are 0. A is the dense block, of order
/// `dense_size`. The diagonal block D may be empty.
struct BlockArrowheadMatrix {
  BlockArrowheadMatrix() = default;
  BlockArrowheadMatrix(std::size_t dense_size, std::size_t diagonal_size)
      : dense_columns(dense_size + diagonal_size, dense_size), diagonal(diagonal_size) {}

  std::size_t get_dense_size() const { return dense_columns.columns(); }
  std::size_t size() const { return dense_columns.rows(); }

  Matrix dense_columns;  ///< A above C.
  Vector diagonal;       ///< D.
};

/// The Schur complement of the diagonal block D. Its cost is linear in the size of D.
class SchurComplement {
 public:
  /// `diagonal` replaces `arrowhead.diagonal`. The solution is 0 for a variable whose entry is 0.
  SchurComplement(const BlockArrowheadMatrix& arrowhead, ConstSpan diagonal);

  /// A - C' D^-1 C
  const Matrix& get_matrix() const { return matrix_; }
  /// D^-1 C, the multipliers of the block elimination.
  const Matrix& get_multipliers() const { return multipliers_; }
  const Vector& get_inverse_diagonal() const { return inverse_diagonal_; }

  /// The right-hand side of the reduced system, b_A - C' D^-1 b_D.
  Vector reduce_right_side(ConstSpan b) const;
  /// The full solution, by back substitution from the solution for the dense block.
  Vector back_substitute(Vector dense_solution, ConstSpan b) const;

 private:
  Matrix matrix_;
  Matrix multipliers_;
  Vector inverse_diagonal_;
};

}  // namespace skewfit
