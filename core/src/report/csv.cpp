#include <fmt/compile.h>

#include <cmath>
#include <iterator>

#include "base/string_utils.hpp"
#include "skewfit/dates.hpp"
#include "skewfit/output.hpp"
#include "skewfit/report.hpp"

namespace skewfit {
namespace {

constexpr std::size_t no_position = std::string_view::npos;
constexpr std::string_view no_break_space = "\u00A0";

// A spreadsheet evaluates text that starts with =, +, - or @ as a formula, unless it is a negative
// number.
bool is_spreadsheet_formula(std::string_view text) {
  text = trim_whitespace(text);
  if (text.size() < 2 || std::string_view("=+-@").find(text.front()) == no_position) return false;
  const std::optional<double> number = parse_double(text);
  return !number || !std::isfinite(*number);
}

void append_text(std::string& out, std::string_view text) {
  // Semicolons and tabs are quoted too: some spreadsheets split on them.
  const bool is_quoted = text.find_first_of(",;\t\"\r\n") != no_position ||
                         trim_whitespace(text) != text || text.starts_with(no_break_space) ||
                         text.ends_with(no_break_space);
  if (is_quoted) out += '"';
  if (is_spreadsheet_formula(text)) out += '\'';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  if (is_quoted) out += '"';
}

void append_number(std::string& out, double value) {
  if (std::isinf(value)) {
    out += value > 0 ? "Inf" : "-Inf";
    return;
  }
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), value);
}

void append_cell(std::string& out, const Column& column, std::size_t row) {
  switch (column.kind()) {
    case Column::Kind::numeric:
      return append_number(out, column.values()[row]);
    case Column::Kind::logical:
      return append_text(out, column.values()[row] != 0 ? "TRUE" : "FALSE");
    case Column::Kind::factor:
      return append_text(out, column.levels()[column.codes()[row]]);
    case Column::Kind::date:
      return append_text(out, format_date(column, row));
  }
}

}  // namespace

void for_each_csv_line(const Table& table, const std::function<void(const std::string&)>& write) {
  const std::size_t width = table.columns().size();
  std::string line;
  for (std::size_t j = 0; j < width; ++j) {
    append_text(line, table.names()[j]);
    line += j + 1 < width ? ',' : '\n';
  }
  write(line);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    line.clear();
    for (std::size_t j = 0; j < width; ++j) {
      const Column& column = table.columns()[j];
      if (!column.is_missing(row)) {
        append_cell(line, column, row);
      } else if (width == 1) {
        line += "NA";
      }
      line += j + 1 < width ? ',' : '\n';
    }
    write(line);
  }
}

std::string to_csv(const Table& table) {
  std::string text;
  for_each_csv_line(table, [&](const std::string& line) { text += line; });
  return text;
}

}  // namespace skewfit
