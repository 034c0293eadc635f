#include "skewfit/study.hpp"

#include <algorithm>
#include <cmath>

#include "report/text.hpp"
#include "skewfit/report.hpp"

namespace skewfit {
namespace {

bool is_blank(const Column& column) {
  if (column.is_factor()) return std::ranges::all_of(column.levels(), &std::string::empty);
  return std::ranges::all_of(column.values(), [](double x) { return std::isnan(x); });
}

const std::string& get_cell_text(const Column& column, std::size_t row) {
  return column.levels()[column.codes()[row]];
}

// The reason and message columns would widen the table, so they are listed below it by row name.
std::string format_study_table(const Table& table) {
  std::vector<std::string> shown;
  std::string sentences;
  const auto names = std::ranges::find_if(table.columns(), &Column::is_factor);
  for (const std::string& name : table.names()) {
    const Column& column = table[name];
    if (is_blank(column)) continue;
    if (name != "reason" && name != "message") {
      shown.push_back(name);
      continue;
    }
    for (std::size_t i = 0; i < table.rows(); ++i) {
      if (get_cell_text(column, i).empty()) continue;
      sentences += wrap_text("- ", get_cell_text(*names, i) + ": " + get_cell_text(column, i));
    }
  }
  return to_text(table.select(shown)) + (sentences.empty() ? "" : '\n' + sentences);
}

}  // namespace

std::string summary(const Study& study) {
  std::vector<std::vector<std::string>> values;
  for (const auto& [name, value] : study.values) {
    if (!std::isnan(value)) values.push_back({name, format_number(value)});
  }
  std::string text = wrap_text("", study.title) + '\n' + align_columns(values, {true, false});
  if (study.table.rows() > 0) text += '\n' + format_study_table(study.table);
  if (!study.notes.empty()) text += '\n';
  for (const std::string& note : study.notes) text += wrap_text("Note: ", note);
  return text;
}

}  // namespace skewfit
