#pragma once

#include <cstddef>
#include <initializer_list>

#include "base/packed.hpp"
#include "skewfit/matrix.hpp"

namespace skewfit {

/// From its lower triangle, row by row.
inline Matrix make_symmetric_matrix(std::size_t size,
                                    std::initializer_list<double> lower_triangle) {
  Matrix matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j)
      matrix(i, j) = lower_triangle.begin()[packed_index(i, j)];
  }
  return matrix;
}

}  // namespace skewfit
