#include "io/column_builder.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "io/cell_dates.hpp"
#include "io/encoding.hpp"
#include "io/text.hpp"

namespace skewfit::io {
namespace {

using Level = LevelCoder::Level;

bool is_logical_literal(const Level& level) {
  return equals_ignoring_case(level.text, "true") || equals_ignoring_case(level.text, "false");
}

Column make_logical_column(const LevelCoder& words) {
  std::vector<double> values;
  values.reserve(words.codes().size());
  for (const std::int32_t code : words.codes()) {
    if (code == Column::missing_code) {
      values.push_back(missing_number);
    } else {
      values.push_back(equals_ignoring_case(words.levels()[code].text, "true") ? 1 : 0);
    }
  }
  return Column::logical(std::move(values));
}

// "kg" of "12.5 kg"; empty unless the text is a number and then something else.
std::string_view get_unit_suffix(std::string_view text) {
  const std::size_t end = text.find_first_not_of("0123456789+-., ");
  if (end == no_position || !is_number(trim(text.substr(0, end)))) return {};
  return text.substr(end);
}

// A few levels such as "36 months" and "60 months" are a factor; many are measurements.
bool are_measurements(const std::vector<Level>& levels) {
  constexpr std::size_t max_category_count = 12;
  if (levels.size() <= max_category_count) return false;
  const std::string_view unit = get_unit_suffix(levels.front().text);
  return !unit.empty() && std::ranges::all_of(levels, [&](const Level& level) {
    return get_unit_suffix(level.text) == unit || is_number(level.text) ||
           is_missing_number(level.text);
  });
}

}  // namespace

ColumnBuilder::ColumnBuilder(const SelectedColumn& column, DecimalMark decimal,
                             const ReadOptions& options)
    : column_(column),
      level_coder_(column.name, options.limits.levels),
      date_order_(options.date_order) {
  if (!column.is_text) numbers_.emplace(column.name, decimal, options.dash);
}

// A date cell is stored as ISO 8601 text, because the same column may also have text dates.
void ColumnBuilder::add_serial_date(const Cell& cell, std::size_t line) {
  double serial = 0;
  const std::optional<std::string> date =
      parse_float(cell.text, '.', serial) ? format_serial_date(serial, cell.kind) : std::nullopt;
  if (!date) {
    throw_input_error("line {}, column '{}': the cell has a date format, but {} is not a date",
                      line, column_.name, make_excerpt(cell.text));
  }
  if (numbers_ && leading_number_count_ > 0) {
    throw_input_error(
        "line {}, column '{}': the cell is the date {}, but the cells above it are numbers; give "
        "the whole column one format",
        line, column_.name, *date);
  }
  if (numbers_) convert_to_text(*date, line);
  serial_dates_.resize(level_coder_.codes().size(), missing_number);
  serial_dates_.push_back(serial);
  level_coder_.add(*date, line);
}

void ColumnBuilder::add_before_type_is_known(const Cell& cell, std::size_t line) {
  if (cell.kind == Cell::Kind::uncomputed) throw_cell_error(cell, line);
  if (numbers_) {
    if (numbers_->add(cell, line)) {
      (leading_cells_ += cell.text) += '\n';
      if (!is_missing_number(cell.text)) ++leading_number_count_;
      return;
    }
    convert_to_text(cell.text, line);
  }
  level_coder_.add(cell.text, line);
}

void ColumnBuilder::convert_to_text(std::string_view word, std::size_t line) {
  first_non_numeric_ = word;
  first_non_numeric_line_ = line;
  numbers_.reset();
  for (std::string_view rest = leading_cells_; !rest.empty();) {
    const std::string_view text = rest.substr(0, rest.find('\n'));
    level_coder_.add(text, line);
    rest.remove_prefix(text.size() + 1);
  }
}

void ColumnBuilder::throw_cell_error(const Cell& cell, std::size_t line) const {
  if (cell.kind != Cell::Kind::uncomputed) throw_non_numeric_error(cell.text, line);
  throw_input_error(
      "line {}, column '{}': a formula has no saved value; open the workbook in a spreadsheet "
      "program and save it",
      line, column_.name);
}

void ColumnBuilder::throw_non_numeric_error(std::string_view text, std::size_t line) const {
  require_utf8(text, line);
  if (const std::optional<char> decimal = infer_decimal_mark(text)) {
    throw_input_error(
        "line {}, column '{}': '{}' is a number only with --decimal {}, and the file is being read "
        "with the other mark; correct the cell, set --decimal, or keep the column as a factor "
        "with --text",
        line, column_.name, make_excerpt(text), *decimal);
  }
  throw_input_error(
      "line {}, column '{}': '{}' is not a number; correct or empty the cell, keep the column as "
      "a factor with --text, delete the line if it is a footnote, or set --skip if it is the "
      "header",
      line, column_.name, make_excerpt(text));
}

void ColumnBuilder::check_is_text() const {
  struct CellCounts {
    std::size_t cells = 0;
    std::size_t levels = 0;
  };
  CellCounts numbers;
  CellCounts words;
  for (const Level& level : level_coder_.levels()) {
    if (is_missing_number(level.text)) continue;
    CellCounts& counts = is_number(level.text) ? numbers : words;
    counts.cells += level.count;
    ++counts.levels;
  }
  if (numbers.cells >= words.cells || numbers.levels > words.levels ||
      are_measurements(level_coder_.levels())) {
    throw_non_numeric_error(first_non_numeric_, first_non_numeric_line_);
  }
}

Column ColumnBuilder::finish() && {
  if (numbers_) return std::move(*numbers_).finish();
  if (column_.is_text) return level_coder_.to_column();
  if (std::ranges::all_of(level_coder_.levels(), is_logical_literal))
    return make_logical_column(level_coder_);
  Column column = finish_text_or_dates(level_coder_, date_order_);
  if (!column.is_date()) check_is_text();
  if (!column.is_date() || serial_dates_.empty()) return column;
  serial_dates_.resize(column.size(), missing_number);
  return column.with_source(Column::numeric(std::move(serial_dates_)));
}

}  // namespace skewfit::io
