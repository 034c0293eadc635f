#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/number.hpp"
#include "io/number_buffer.hpp"
#include "io/options.hpp"
#include "io/row.hpp"
#include "skewfit/table.hpp"

namespace skewfit::io {

/// What is known about the decimal mark before a column is read.
struct DecimalMark {
  std::optional<char> known;
  bool defaults_to_point = true;  ///< whether "1.234" is read with a decimal point by default
};

/// Builds a numeric column. If the decimal mark is unknown, the first unambiguous cell determines
/// it, also for the preceding cells.
class NumberColumn {
 public:
  NumberColumn(std::string name, DecimalMark decimal, std::optional<Dash> dash)
      : name_(std::move(name)), decimal_(decimal), dash_(dash) {}

  /// Returns false, and adds nothing, if the cell is neither a number nor missing.
  bool add(const Cell& cell, std::size_t line) {
    double value = 0;
    if (!parse_digits(cell.text, value)) return add_general(cell, line);
    values_.push_back(value);
    return true;
  }

  Column finish() &&;

 private:
  struct CellSample {
    std::size_t line = 0;
    std::string text;
  };

  bool add_general(const Cell& cell, std::size_t line);
  bool add_formatted(std::string_view text, std::size_t line);
  void record_unit(const Number& number, std::string_view text, std::size_t line);
  void record_if_rounded(double value, std::string_view text, std::size_t line);
  void set_decimal_mark(char decimal);
  void resolve_dashes();

  std::string name_;
  DecimalMark decimal_;
  std::optional<Dash> dash_;
  NumberBuffer values_;

  std::vector<std::size_t> dashes_;  // rows that are missing until the whole column has been seen
  std::size_t first_dash_line_ = 0;
  std::size_t dashes_with_unit_ = 0;

  // Row index and value with a decimal comma, for ambiguous cells such as "1.234" or "1,234".
  // `values_` holds their value with a decimal point.
  std::vector<std::pair<std::size_t, double>> decimal_comma_values_;
  std::optional<CellSample> first_ambiguous_;
  std::optional<CellSample> first_rounded_;  // an integer that a double cannot represent

  std::string_view unit_;
  CellSample first_unit_;
  std::size_t nonzero_with_unit_ = 0;
};

}  // namespace skewfit::io
