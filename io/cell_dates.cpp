#include "io/cell_dates.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "io/number.hpp"
#include "io/text.hpp"

namespace skewfit::io {
namespace {

using Level = LevelCoder::Level;

bool is_date_text(std::string_view text, DateOrder order) {
  constexpr std::size_t min_length = 6;  // "1/2/21"
  if (text.size() < min_length || std::ranges::none_of(text, is_digit)) return false;
  const Column parsed = infer_dates(Column::factor({0}, {std::string(text)}), order);
  return parsed.is_date() || parsed.has_ambiguous_dates();
}

// Whether more than half of the cells that are not missing are dates, in any order of their fields.
bool has_date_majority(const std::vector<Level>& levels) {
  std::size_t cell_count = 0;
  for (const Level& level : levels) cell_count += is_missing_number(level.text) ? 0 : level.count;
  std::size_t date_count = 0;
  std::size_t other_count = 0;
  for (const Level& level : levels) {
    if (2 * std::max(date_count, other_count) > cell_count) break;
    if (is_missing_number(level.text)) continue;
    (is_date_text(level.text, DateOrder::automatic) ? date_count : other_count) += level.count;
  }
  return 2 * date_count > cell_count;
}

// `text` with the cells that mark a missing number, such as "-" and "?", made missing.
Column clear_missing_cells(const Column& text) {
  std::vector<std::string> levels;
  std::vector<std::int32_t> new_codes;
  for (const std::string& level : text.levels()) {
    const bool is_missing = is_missing_number(level);
    new_codes.push_back(is_missing ? Column::missing_code : static_cast<int>(levels.size()));
    if (!is_missing) levels.push_back(level);
  }
  std::vector<std::int32_t> codes(text.codes().begin(), text.codes().end());
  for (std::int32_t& code : codes) code = code == Column::missing_code ? code : new_codes[code];
  return Column::factor(std::move(codes), std::move(levels));
}

[[noreturn]] void throw_invalid_dates(const LevelCoder& words, DateOrder order) {
  for (const Level& level : words.levels()) {
    if (is_missing_number(level.text) || is_date_text(level.text, order)) continue;
    const bool is_wrong_order = is_date_text(level.text, DateOrder::automatic);
    throw_input_error(
        "line {}, column '{}': '{}' is not a date{}; correct or empty the cell, or keep the column "
        "as a factor with --text",
        level.first_line, words.get_column_name(), make_excerpt(level.text),
        is_wrong_order ? " in the given --date-order" : ", but most cells there are");
  }
  throw_input_error(
      "column '{}' has dates in different orders of day, month and year; --date-order dmy or mdy "
      "finds the lines that differ, and --text keeps the column as a factor",
      words.get_column_name());
}

}  // namespace

std::optional<std::string> format_serial_date(double serial, Cell::Kind kind) {
  // Serial 0 of each system, in days since 1970-01-01, and the serial of the year 10000.
  constexpr double epoch_1900 = -25'569;
  constexpr double epoch_1904 = -24'107;
  constexpr double max_serial = 2'958'466;
  if (!(std::abs(serial) < max_serial)) return std::nullopt;
  if (kind == Cell::Kind::date_1900 && serial >= 0 && serial < 61) {
    // The 1900 system starts at serial 1, and its serial 60 is the nonexistent 1900-02-29.
    if (serial < 1 || serial >= 60) return std::nullopt;
    ++serial;
  }
  const double epoch = kind == Cell::Kind::date_1900 ? epoch_1900 : epoch_1904;
  return format_date(convert_date_counts({serial}, epoch, 1), 0);
}

Column finish_text_or_dates(const LevelCoder& words, DateOrder order) {
  const Column text = words.to_column();
  Column inferred = infer_dates(text, order);
  if (inferred.is_date() || inferred.has_ambiguous_dates() || !has_date_majority(words.levels())) {
    return inferred;
  }
  inferred = infer_dates(clear_missing_cells(text), order);
  if (inferred.is_date()) return inferred.with_source(text);
  if (!inferred.has_ambiguous_dates()) throw_invalid_dates(words, order);
  return inferred;
}

}  // namespace skewfit::io
