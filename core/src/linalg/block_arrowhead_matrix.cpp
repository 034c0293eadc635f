#include "linalg/block_arrowhead_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/linear_algebra.hpp"

namespace skewfit {
namespace {

// A smaller entry counts as 0, because the square of its reciprocal would overflow.
constexpr double min_diagonal = 1e-150;

}  // namespace

SchurComplement::SchurComplement(const BlockArrowheadMatrix& arrowhead, ConstSpan diagonal)
    : matrix_(arrowhead.get_dense_size(), arrowhead.get_dense_size()),
      multipliers_(diagonal.size(), arrowhead.get_dense_size()),
      inverse_diagonal_(diagonal.size()) {
  const std::size_t dense_size = arrowhead.get_dense_size();
  std::ranges::copy(arrowhead.dense_columns.entries().first(dense_size * dense_size),
                    matrix_.entries().begin());
  if (diagonal.empty()) return;

  Matrix cross(diagonal.size(), dense_size);
  std::ranges::copy(arrowhead.dense_columns.entries().subspan(dense_size * dense_size),
                    cross.entries().begin());
  for (std::size_t level = 0; level < diagonal.size(); ++level) {
    inverse_diagonal_[level] = std::abs(diagonal[level]) < min_diagonal ? 0 : 1 / diagonal[level];
    for (std::size_t j = 0; j < dense_size; ++j) {
      multipliers_(level, j) = cross(level, j) * inverse_diagonal_[level];
    }
  }
  const Matrix update = cross_product(cross, multipliers_);
  for (std::size_t i = 0; i < dense_size * dense_size; ++i)
    matrix_.entries()[i] -= update.entries()[i];
}

Vector SchurComplement::reduce_right_side(ConstSpan b) const {
  const std::size_t dense_size = matrix_.rows();
  Vector reduced(b.begin(), b.begin() + static_cast<std::ptrdiff_t>(dense_size));
  for (std::size_t level = 0; level < multipliers_.rows(); ++level) {
    for (std::size_t j = 0; j < dense_size; ++j)
      reduced[j] -= multipliers_(level, j) * b[dense_size + level];
  }
  return reduced;
}

Vector SchurComplement::back_substitute(Vector dense_solution, ConstSpan b) const {
  if (multipliers_.rows() == 0) return dense_solution;
  const std::size_t dense_size = matrix_.rows();
  const Vector correction = product(multipliers_, dense_solution);
  for (std::size_t level = 0; level < correction.size(); ++level) {
    dense_solution.push_back(inverse_diagonal_[level] * b[dense_size + level] - correction[level]);
  }
  return dense_solution;
}

}  // namespace skewfit
