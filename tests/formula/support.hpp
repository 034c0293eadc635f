#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formula/design_spec.hpp"

namespace skewfit::test {

inline Column to_text_column(const std::vector<std::string>& cells) { return Column::text(cells); }

inline DesignSpec make_design_spec(std::string_view formula, const Table& rows,
                                   ConstSpan counts = {}) {
  return DesignSpec::from_data(Formula::parse(formula, rows.names()), rows, counts);
}

/// The columns of a design matrix, written out in full.
inline std::vector<Vector> to_dense_columns(const Design& design) {
  std::vector<Vector> columns(design.names.size(), Vector(design.row_count));
  for (const DesignBlock& block : design.blocks) {
    for (std::size_t row = 0; row < design.row_count; ++row) {
      if (block.get_code(row) == DesignBlock::no_column) continue;
      columns.at(block.columns.at(block.get_code(row)))[row] += block.get_value(row);
    }
  }
  return columns;
}

}  // namespace skewfit::test
