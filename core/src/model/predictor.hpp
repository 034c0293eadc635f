#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/numbers.hpp"
#include "skewfit/array.hpp"

namespace skewfit {

/// Consecutive rows: at most a tile of them, where a function says so.
struct RowRange {
  std::size_t first = 0;
  std::size_t count = 0;

  ConstSpan slice(ConstSpan column) const { return column.subspan(first, count); }
};

/// A column that is worked on as a whole: (value - centre) * factor, on the rows that have `code`.
struct DenseColumn {
  Array<double> values;       ///< Empty: 1 on every row.
  Array<std::int32_t> codes;  ///< Empty: every row has the code.
  std::int32_t code = 0;
  double centre = 0;
  double factor = 1;

  bool is_ones() const { return values.empty() && codes.empty(); }
  void fill(RowRange rows, MutableSpan out) const;
};

/// Columns of which each row touches at most one, with value * factor.
struct CodedColumns {
  static constexpr std::int32_t none = -1;

  Array<std::int32_t> codes;  ///< The column of each row, or `none`.
  Array<double> values;       ///< Empty: 1 on every row.
  double factor = 1;
  std::size_t size = 0;
};

/// A linear predictor in the form that a search works on:
///
///   index = base + offset * offset_factor + (its columns) . (its variables).
///
/// Its variables are numbered through the dense columns first, then through each coded block.
struct Predictor {
  std::vector<DenseColumn> dense;
  std::vector<CodedColumns> coded;
  Array<double> offset;  ///< Empty: 0 on every row.
  double offset_factor = 1;
  double base = 0;

  /// One variable, which is the index on every row.
  static Predictor constant() { return {.dense = {DenseColumn{}}}; }

  bool is_constant() const {
    return dense.size() == 1 && dense[0].is_ones() && coded.empty() && offset.empty() && base == 0;
  }
  std::size_t size() const;
  Predictor select_rows(std::span<const std::size_t> rows) const;
};

}  // namespace skewfit
