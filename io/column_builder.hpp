#pragma once

#include <optional>
#include <string>

#include "io/levels.hpp"
#include "io/number_column.hpp"
#include "io/options.hpp"
#include "io/row.hpp"
#include "io/selection.hpp"

namespace skewfit::io {

/// Infers in one pass whether a column is numeric, logical, date or text.
///
/// A column is text if it has more non-numeric than numeric cells, and at least as many distinct
/// non-numeric as numeric values. Otherwise a non-numeric cell is an error, because reading a
/// numeric column as a factor would silently fit the wrong model.
class ColumnBuilder {
 public:
  ColumnBuilder(const SelectedColumn& column, DecimalMark decimal, const ReadOptions& options);

  const std::string& name() const { return column_.name; }
  std::size_t get_position() const { return column_.position; }

  void add(const Cell& cell, std::size_t line) {
    if (cell.is_serial_date() && !column_.is_text) return add_serial_date(cell, line);
    if (leading_number_count_ < type_inference_count) return add_before_type_is_known(cell, line);
    if (!numbers_->add(cell, line)) throw_cell_error(cell, line);
  }

  Column finish() &&;

 private:
  static constexpr std::size_t type_inference_count = 1000;

  void add_serial_date(const Cell& cell, std::size_t line);
  void add_before_type_is_known(const Cell& cell, std::size_t line);
  [[noreturn]] void throw_cell_error(const Cell& cell, std::size_t line) const;
  [[noreturn]] void throw_non_numeric_error(std::string_view text, std::size_t line) const;
  void convert_to_text(std::string_view word, std::size_t line);
  void check_is_text() const;

  SelectedColumn column_;
  std::optional<NumberColumn> numbers_;  // until the first non-numeric cell
  LevelCoder level_coder_;
  DateOrder date_order_;
  std::vector<double> serial_dates_;  // by row, up to the last date cell; NaN for other cells

  // The cells before the first non-numeric cell, each terminated by a line feed. They are kept in
  // case the column is text, where "01" and "1" are different levels. After `type_inference_count`
  // numbers the column's type is fixed as numeric.
  std::string leading_cells_;
  std::size_t leading_number_count_ = 0;

  std::string first_non_numeric_;
  std::size_t first_non_numeric_line_ = 0;
};

}  // namespace skewfit::io
