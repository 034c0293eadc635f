#include "io/layout.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "io/encoding.hpp"
#include "io/number.hpp"
#include "io/text.hpp"

namespace skewfit::io {
namespace {

using Entry = Sample::Entry;
using Rows = std::span<const Entry>;

bool has_only_text(const Entry& row) {
  return row.number_count == 0 && std::ranges::none_of(row.cells, [](const Cell& cell) {
           return !cell.text.empty() && is_missing_number(cell.text);
         });
}

bool has_no_text(const Entry& row) {
  return std::ranges::all_of(row.cells, [](const Cell& cell) {
    return is_number(cell.text) || is_missing_number(cell.text);
  });
}

// The index of the table's first row: the first with the table's full width, which titles and notes
// seldom have.
std::size_t find_first_table_row(const Sample& sample, bool is_sheet, bool is_all_data) {
  const Rows rows = sample.rows();
  const std::size_t size = sample.get_modal_cell_count();
  const std::size_t extent = sample.get_modal_extent();
  std::size_t max_filled_count = 0;
  for (const Entry& row : rows) {
    if (row.get_extent() == extent) max_filled_count = std::max(max_filled_count, row.filled_count);
  }
  const auto spans_table = [&](const Entry& row) {
    if (is_all_data && row.number_count > 0) return true;
    const bool fits = is_sheet || row.cells.size() == size || row.get_extent() == extent;
    return fits && row.get_extent() >= extent && 2 * row.filled_count >= max_filled_count;
  };
  const auto is_comment = [&](std::size_t i) {
    return rows[i].get_first_text().starts_with('#') && i + 1 < rows.size() &&
           (rows[i + 1].get_first_text().starts_with("# ") || has_only_text(rows[i + 1]) ||
            (max_filled_count == 1 && rows[i].get_first_text().starts_with("# ")));
  };

  std::size_t top = 0;
  while (top < rows.size() && (!spans_table(rows[top]) || is_comment(top))) ++top;
  if (top == rows.size()) return 0;
  if (is_all_data) return top;

  // NumPy writes the name of a single column as a comment of one word.
  if (top > 0 && max_filled_count == 1 && rows[top].number_count > 0 &&
      rows[top].preceding_blank_count == 0) {
    const std::string_view above = rows[top - 1].get_first_text();
    if (rows[top - 1].filled_count == 1 && above.starts_with("# ") && above.rfind(' ') == 1)
      return top - 1;
  }

  // Numbers under a row of names are data, even if the names are too few or too many.
  if (top > 0 && rows[top].number_count > 0 && has_only_text(rows[top - 1]) &&
      (rows[top - 1].filled_count > 1 || max_filled_count == 2)) {
    return top - 1;
  }

  // Notes such as "Year, 2020" can be as wide as a narrow table, but a blank line separates them
  // from it.
  constexpr std::size_t max_note_rows = 20;
  for (std::size_t i = top; i + 1 < std::min(rows.size(), max_note_rows); ++i) {
    if (is_number(rows[i].get_first_text())) break;
    if (rows[i].preceding_blank_count > 0 && spans_table(rows[i]) && has_only_text(rows[i]) &&
        rows[i + 1].number_count > 0 && rows[i].get_first_text() != rows[top].get_first_text()) {
      return i;
    }
  }
  return top;
}

bool is_header(const Entry& top, std::optional<char> separator, const ReadOptions& options) {
  if (options.header) return *options.header;
  if (!has_no_text(top)) return true;
  if (top.filled_count == 1 && (top.get_extent() == 1 || !separator)) return false;
  throw_input_error(
      "line {} has numbers where the columns' names should be; use --no-header if it is data, or "
      "--header if these are the names{}",
      top.line,
      separator == ',' ? ", or --decimal , if this is one column with decimal commas" : "");
}

// R's write.table puts a row name first in each line, and nothing for it in the header.
bool has_row_names(const Entry& header, Rows data, std::optional<char> separator) {
  if (!separator || separator == ',' || data.empty()) return false;
  std::size_t position = 0;
  return std::ranges::all_of(data, [&](const Entry& row) {
    const std::string_view name = row.cells.front().text;
    return row.preceding_blank_count == 0 && row.filled_count == header.cells.size() + 1 &&
           row.filled_count == row.cells.size() &&
           (name == std::to_string(++position) || !is_number(name));
  });
}

std::vector<std::string> read_names(const Entry& header) {
  std::vector<std::string> names;
  for (const Cell& cell : header.cells) {
    require_utf8(cell.text, header.line);
    names.emplace_back(cell.text);
  }
  return names;
}

// NumPy's savetxt puts "# " before the names. In "# of claims" it is part of one.
void remove_comment_mark(std::vector<std::string>& names, std::size_t width,
                         std::optional<char> separator) {
  std::string& first = names.front();
  if (separator == ' ' && first == "#" && names.size() == width + 1) {
    names.erase(names.begin());
  } else if (separator && names.size() == width && first.starts_with("# ") &&
             !first.starts_with("# of ")) {
    first = std::string(trim(std::string_view(first).substr(2)));
  }
}

std::vector<std::string> generate_column_names(const Entry& top, std::size_t usual_extent) {
  std::vector<std::string> names(std::max(top.get_extent(), usual_extent));
  if (top.filled_count == 1 && top.get_extent() == names.size()) {
    names.back() += 'x';
    return names;
  }
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("x{}", i + 1);
  return names;
}

// Infers the file's decimal mark by majority vote of the unambiguous cells.
std::optional<char> find_decimal(Rows data) {
  std::ptrdiff_t point_vote_margin = 0;
  for (const Entry& row : data) {
    for (const Cell& cell : row.cells) {
      if (cell.kind != Cell::Kind::written) continue;
      if (const auto decimal = infer_decimal_mark(cell.text))
        point_vote_margin += decimal == '.' ? 1 : -1;
    }
  }
  if (point_vote_margin == 0) return {};
  return point_vote_margin > 0 ? '.' : ',';
}

}  // namespace

TableLayout find_layout(const Sample& sample, std::optional<char> separator,
                        const ReadOptions& options) {
  const Rows rows = sample.rows();
  if (rows.empty())
    throw_input_error("there are no data{}", options.skip ? " below the lines of --skip" : "");
  const std::size_t top =
      options.skip ? 0 : find_first_table_row(sample, !separator, !options.header.value_or(true));
  const bool has_header = is_header(rows[top], separator, options);

  TableLayout layout;
  layout.has_header = has_header;
  layout.first_data_index = has_header ? top + 1 : top;
  const Rows data = rows.subspan(layout.first_data_index);
  layout.names = has_header ? read_names(rows[top])
                            : generate_column_names(rows[top], sample.get_modal_extent());
  if (has_header) remove_comment_mark(layout.names, sample.get_modal_cell_count(), separator);
  if (has_header && has_row_names(rows[top], data, separator)) {
    layout.names.emplace(layout.names.begin());
  }
  layout.decimal = options.decimal ? options.decimal : find_decimal(data);
  return layout;
}

}  // namespace skewfit::io
