#include "io/table_builder.hpp"

#include <algorithm>
#include <array>

#include "base/input_error.hpp"
#include "io/layout.hpp"
#include "io/number.hpp"
#include "io/text.hpp"

namespace skewfit::io {
namespace {

// "total" for "Total", "TOTAL:" or "Total (30 rows)"; empty if `label` is not a summary label.
std::string_view match_total_label(std::string_view label) {
  static constexpr std::array<std::string_view, 8> words = {
      "total", "totals", "grand total", "subtotal", "sub-total", "sum", "average", "mean"};
  if (is_digit(label.front())) return {};
  for (const std::string_view word : words) {
    if (label.size() < word.size() || (label.front() | ' ') != word.front()) continue;
    if (!equals_ignoring_case(label.substr(0, word.size()), word)) continue;
    const std::string_view rest = trim(label.substr(word.size()));
    if (rest.empty() || rest == ":" || rest.starts_with('(')) return word;
  }
  return {};
}

bool has_number(const Row& row) {
  return std::ranges::any_of(row.cells, [](const Cell& cell) { return is_number(cell.text); });
}

// An integer in the first row may be a header: pandas names a single column 0, and a year is a
// common name.
void report_ambiguous_header(const Sample& sample, const TableLayout& layout,
                             const ReadOptions& options) {
  if (layout.has_header || options.header || !options.on_note) return;
  const Row& row = sample.rows()[layout.first_data_index];
  if (!std::ranges::all_of(row.get_first_text(), is_digit)) return;
  options.on_note(
      fmt::format("Line {} ('{}') was read as data. Use --header if it is the column's name, or "
                  "--no-header to confirm that it is data.",
                  row.line, make_excerpt(row.get_first_text())));
}

// An error hint that gives the header's line. Empty if the header is unambiguous.
std::string describe_header_source(const Sample& sample, const TableLayout& layout) {
  if (layout.first_data_index == 0) return " (the file has no header)";
  const std::size_t line = sample.rows()[layout.first_data_index - 1].line;
  if (line == 1 && layout.names.size() > 1) return {};
  return fmt::format(" (line {} is the header unless --skip or --separator says otherwise)", line);
}

}  // namespace

void TableBuilder::add(const Row& row) {
  if (!sample_) return add_data(row);
  sample_->add(row);
  if (sample_->is_full()) initialise_columns();
}

void TableBuilder::initialise_columns() {
  const TableLayout layout = find_layout(*sample_, separator_, options_);
  width_ = named_width_ = layout.names.size();
  while (named_width_ > 0 && layout.names[named_width_ - 1].empty()) --named_width_;
  is_one_column_ = std::ranges::count(layout.names, "") + 1 == std::ssize(layout.names) &&
                   (named_width_ == 1 || !separator_);

  const std::vector<SelectedColumn> selected =
      select_columns(layout.names, options_, choose_, describe_header_source(*sample_, layout));
  const DecimalMark decimal{layout.decimal, separator_ != ';'};
  columns_.reserve(selected.size());
  for (const SelectedColumn& column : selected) columns_.emplace_back(column, decimal, options_);
  report_ambiguous_header(*sample_, layout, options_);

  for (const Sample::Entry& row : std::span(sample_->rows()).subspan(layout.first_data_index)) {
    blank_count_ = row.preceding_blank_count;
    add_data(row);
  }
  sample_.reset();
}

void TableBuilder::add_data(const Row& row) {
  const std::string_view first_text = row.get_first_text();
  if (first_text.empty()) {
    ++blank_count_;
    return;
  }
  const bool fits = has_expected_size(row);
  if (first_text.starts_with('#') && (!fits || (is_one_column_ && first_text.starts_with("# "))))
    return;
  if (!fits) {
    throw_input_error(
        "line {} has {} cell{}, but the table has {} column{}; {}, or set --separator or --skip",
        row.line, row.cells.size(), row.cells.size() == 1 ? "" : "s", named_width_,
        named_width_ == 1 ? "" : "s",
        is_number(first_text) ? "correct the line"
                              : "delete the line if it is a footnote, correct it");
  }

  // In a single column, a blank line between values is how a missing one is written.
  if (is_one_column_ && row_count_ > 0) {
    for (; blank_count_ > 0; --blank_count_) store_row({row.line - blank_count_, {}});
  }
  blank_count_ = 0;
  store_row(row);
  track_total_rows(row);
}

// A total has only other totals and footnotes below it. A label that recurs is a factor's level,
// as "Average" may be, unless it is "Subtotal".
void TableBuilder::track_total_rows(const Row& row) {
  const std::string_view word = match_total_label(row.get_first_text());
  if (word.empty()) {
    if (line_of_final_total_ && (is_one_column_ || has_number(row))) line_of_final_total_.reset();
  } else if (++totals_[word] > 1 && !word.starts_with("sub")) {
    line_of_final_total_.reset();
  } else if (!line_of_final_total_) {
    line_of_final_total_ = row.line;
  }
}

bool TableBuilder::has_expected_size(const Row& row) const {
  return !separator_ || (row.cells.size() >= named_width_ && row.get_extent() <= width_);
}

void TableBuilder::store_row(const Row& row) {
  static constexpr Cell absent;
  for (ColumnBuilder& column : columns_) {
    const std::size_t position = column.get_position();
    column.add(position < row.cells.size() ? row.cells[position] : absent, row.line);
  }
  ++row_count_;
}

Table TableBuilder::finish() && {
  if (sample_) initialise_columns();
  if (row_count_ == 0) throw_input_error("there is a header, but no rows of data");
  if (line_of_final_total_ && row_count_ > 1) {
    throw_input_error(
        "line {} is a row of totals; delete it, or change its label if it is an observation",
        *line_of_final_total_);
  }
  Table table = Table::without_columns(row_count_);
  for (ColumnBuilder& column : columns_) {
    std::string name = column.name();
    table.add(std::move(name), std::move(column).finish());
  }
  return table;
}

}  // namespace skewfit::io
