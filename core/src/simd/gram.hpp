#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/tile.hpp"

namespace skewfit {

/// Part of a matrix stored by rows: entry (i, j) is origin[i * stride + j].
struct MatrixBlockView {
  double* origin;
  std::size_t stride;
};

/// out(i, j) += the sum over the first `row_count` rows of weight * left[i] * right[j].
///
/// If `left` and `right` are the same columns, only the lower triangle is written. The columns
/// must be finite throughout, even past `row_count`; the weight need not be.
///
/// In a regression this costs more than the density, and a portable build of Eigen has only SSE2.
void add_cross_products(std::span<const TileBuffer> left, std::span<const TileBuffer> right,
                        const TileBuffer& weight, std::size_t row_count, MatrixBlockView out);

/// out = `values` on the rows in the group `selected_group`, and 0 on the others. With no values,
/// each is 1.
void write_dummy(std::span<const std::int32_t> group, std::int32_t selected_group, ConstSpan values,
                 MutableSpan out);

/// out(group[i], j) += weight[i] * columns[j][i], for each row i whose group is not negative.
void add_grouped_sums(std::span<const TileBuffer> columns, const TileBuffer& weight,
                      std::span<const std::int32_t> group, MatrixBlockView out);

}  // namespace skewfit
