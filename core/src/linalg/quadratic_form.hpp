#pragma once

#include "linalg/block_arrowhead_matrix.hpp"
#include "simd/arrays.hpp"

namespace skewfit {

/// x' matrix x
inline double compute_quadratic_form(const BlockArrowheadMatrix& matrix, ConstSpan x) {
  const ConstSpan dense_part = x.first(matrix.get_dense_size());
  double sum = 0;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    if (x[i] == 0) continue;
    const double cross = arrays::dot(matrix.dense_columns.row(i), dense_part);
    sum +=
        x[i] *
        (i < dense_part.size() ? cross : 2 * cross + matrix.diagonal[i - dense_part.size()] * x[i]);
  }
  return sum;
}

}  // namespace skewfit
