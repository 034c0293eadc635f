#include "model/predictor.hpp"

#include <algorithm>

#include "simd/arrays.hpp"
#include "simd/gram.hpp"

namespace skewfit {

void DenseColumn::fill(RowRange rows, MutableSpan out) const {
  if (is_ones()) std::ranges::fill(out, 1);
  if (!values.empty()) {
    arrays::standardise(rows.slice(values), centre, factor, out);
    // The hardware prefetcher does not detect short runs from many columns.
    const std::size_t next = rows.first + rows.count;
    for (std::size_t i = next; i < std::min(next + rows.count, values.size()); i += 8) {
      __builtin_prefetch(values.data() + i, 0, 2);
    }
  }
  if (codes.empty()) return;
  write_dummy({codes.data() + rows.first, rows.count}, code, values.empty() ? ConstSpan() : out,
              out);
}

std::size_t Predictor::size() const {
  std::size_t count = dense.size();
  for (const CodedColumns& block : coded) count += block.size;
  return count;
}

Predictor Predictor::select_rows(std::span<const std::size_t> rows) const {
  Predictor taken = *this;
  taken.offset = offset.take(rows);
  for (DenseColumn& column : taken.dense) {
    column.values = column.values.take(rows);
    column.codes = column.codes.take(rows);
  }
  for (CodedColumns& block : taken.coded) {
    block.values = block.values.take(rows);
    block.codes = block.codes.take(rows);
  }
  return taken;
}

}  // namespace skewfit
