#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "skewfit/array.hpp"

namespace skewfit {

/// Columns of a design matrix, of which at most one is non-zero in each row.
///
/// Row i holds `values[i]` in column `columns[codes[i]]`, and zero in the block's other columns.
/// So a number has no codes, a factor has no values, their interaction has both, and the
/// intercept has neither. No dummy column is ever stored.
struct DesignBlock {
  /// The code of a row that is zero in all columns, such as one at a factor's baseline.
  static constexpr std::int32_t no_column = -1;

  Array<std::int32_t> codes;         ///< Empty: 0 on every row.
  Array<double> values;              ///< Finite. Empty: 1 on every row.
  std::vector<std::size_t> columns;  ///< For each code, its index in `Design::names`.

  std::int32_t get_code(std::size_t row) const { return codes.empty() ? 0 : codes[row]; }
  double get_value(std::size_t row) const { return values.empty() ? 1 : values[row]; }
  bool is_intercept() const { return codes.empty() && values.empty(); }
};

/// Each code c becomes new_codes[c]. Negative codes are unchanged.
inline Array<std::int32_t> remap_codes(const Array<std::int32_t>& codes,
                                       const std::vector<std::int32_t>& new_codes) {
  std::vector<std::int32_t> result(codes.begin(), codes.end());
  for (std::int32_t& code : result) code = code < 0 ? code : new_codes[code];
  return result;
}

/// The right-hand side of a formula, evaluated on some rows: eta = offset + X beta.
struct Design {
  std::size_t row_count = 0;
  std::vector<std::string> names;   ///< R's names for the columns of X, in R's order.
  std::vector<DesignBlock> blocks;  ///< Each column belongs to exactly one block.
  Array<double> offset;             ///< Finite. Empty: 0 on every row.
  /// R's `assign`: for each column, the index of its term counted from 1, or 0 for the intercept.
  /// Empty unless the design comes directly from a formula.
  std::vector<std::size_t> term_indices;
};

}  // namespace skewfit
