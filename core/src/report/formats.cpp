#include "report/formats.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/input_error.hpp"
#include "report/escape.hpp"

namespace skewfit {
namespace {

std::string format_markdown(Cells cells) {
  std::vector<std::string> rule;
  rule.reserve(cells.is_text.size());
  for (const bool is_text : cells.is_text) rule.emplace_back(is_text ? ":--" : "--:");
  for (auto& row : cells.rows) std::ranges::transform(row, row.begin(), escape_markdown);
  cells.rows.insert(cells.rows.begin() + 1, rule);
  std::string text;
  for (const auto& row : cells.rows) text += fmt::format("| {} |\n", fmt::join(row, " | "));
  return text;
}

std::string format_latex(Cells cells) {
  std::string text = "\\begin{tabular}{";
  for (const bool is_text : cells.is_text) text += is_text ? 'l' : 'r';
  text += "}\n\\hline\n";
  for (std::size_t i = 0; i < cells.rows.size(); ++i) {
    std::vector<std::string>& row = cells.rows[i];
    for (std::size_t j = 0; j < row.size(); ++j) {
      row[j] = escape_latex(row[j]);
      if (i > 0 && !cells.is_text[j] && row[j].starts_with('-')) row[j].replace(0, 1, "$-$");
    }
    text += fmt::format("{} \\\\\n{}", fmt::join(row, " & "), i == 0 ? "\\hline\n" : "");
  }
  return text + "\\hline\n\\end{tabular}\n";
}

}  // namespace

std::string format_cells(const Cells& cells, TableFormat format) {
  if (format == TableFormat::markdown) return format_markdown(cells);
  return format == TableFormat::latex ? format_latex(cells)
                                      : align_columns(cells.rows, cells.is_text);
}

TableFormat table_format(std::string_view name) {
  const std::vector<std::string> names{"text", "csv", "markdown", "latex"};
  return static_cast<TableFormat>(require_name_index("format", name, names));
}

std::string formatted(const Table& table, TableFormat format) {
  return format == TableFormat::csv ? to_csv(table) : format_cells(make_cells(table), format);
}

}  // namespace skewfit
