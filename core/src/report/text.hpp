#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "skewfit/output.hpp"
#include "skewfit/table.hpp"

// Plain-text formatting for a terminal.

namespace skewfit {

/// Six significant digits, or all those before the point. NaN is empty.
std::string format_number(double x);
/// Three significant digits, or "<1e-16" below that value.
std::string format_p_value(double p);

/// The text with U+FFFD for any bytes that are not UTF-8.
std::string replace_invalid_utf8(std::string_view text);
/// The number of UTF-8 characters.
std::size_t count_utf8_characters(std::string_view text);

/// A sentence broken into lines, the first after `label` and the rest indented as far.
std::string wrap_text(std::string_view label, std::string_view sentence);

/// Rows of cells, with two spaces between columns. A column is aligned on the right unless
/// `is_text`.
std::string align_columns(const std::vector<std::vector<std::string>>& rows,
                          const std::vector<bool>& is_text);

/// A table as it is shown. The first row is the header.
struct Cells {
  std::vector<std::vector<std::string>> rows;
  std::vector<bool> is_text;
};

Cells make_cells(const Table& table);

}  // namespace skewfit
