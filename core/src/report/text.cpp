#include "report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "skewfit/dates.hpp"
#include "skewfit/report.hpp"

namespace skewfit {
namespace {

constexpr std::size_t line_width = 88;

}  // namespace

// UTF-8 continuation bytes are not counted.
std::size_t count_utf8_characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
}

std::string format_number(double x) {
  if (std::isnan(x)) return "";
  // Six digits would print a value of a million or more in scientific notation.
  const bool is_in_full = (x == std::round(x) || std::abs(x) >= 1e5) && std::abs(x) < 1e15;
  return is_in_full ? fmt::format("{:.0f}", x) : fmt::format("{:.6g}", x);
}

std::string format_p_value(double p) {
  if (std::isnan(p)) return "";
  return p < 1e-16 ? "<1e-16" : fmt::format("{:.3g}", p);
}

std::string printable(std::string_view text) {
  std::string escaped_text;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    escaped_text +=
        byte < 0x20 || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return escaped_text;
}

std::string wrap_text(std::string_view label, std::string_view sentence) {
  const std::string words = printable(sentence);
  std::string text(label);
  std::size_t used = label.size();
  for (std::size_t start = 0; start < words.size();) {
    const std::size_t end = std::min(words.find(' ', start), words.size());
    const std::string_view word = std::string_view(words).substr(start, end - start);
    if (used > label.size() && used + 1 + count_utf8_characters(word) > line_width) {
      text += '\n' + std::string(label.size(), ' ');
      used = label.size();
    } else if (start > 0) {
      text += ' ';
      ++used;
    }
    text += word;
    used += count_utf8_characters(word);
    start = end + 1;
  }
  return text + '\n';
}

std::string align_columns(const std::vector<std::vector<std::string>>& rows,
                          const std::vector<bool>& is_text) {
  std::vector<std::size_t> widths(is_text.size());
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j)
      widths[j] = std::max(widths[j], count_utf8_characters(row[j]));
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      const std::string padding(widths[j] - count_utf8_characters(row[j]), ' ');
      text += (j > 0 ? "  " : "") + (is_text[j] ? row[j] + padding : padding + row[j]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

Cells make_cells(const Table& table) {
  std::vector<std::vector<std::string>> rows(table.rows() + 1);
  std::vector<bool> is_text;
  for (std::size_t j = 0; j < table.names().size(); ++j) {
    const std::string& name = table.names()[j];
    const Column& column = table.columns()[j];
    is_text.push_back(column.is_factor() || column.is_date());
    rows[0].push_back(printable(name));
    for (std::size_t i = 0; i < table.rows(); ++i) {
      std::string& cell = rows[i + 1].emplace_back();
      if (column.is_missing(i)) continue;
      if (column.is_factor()) {
        cell = printable(column.levels()[column.codes()[i]]);
      } else if (column.is_date()) {
        cell = format_date(column, i);
      } else if (column.kind() == Column::Kind::logical) {
        cell = column.values()[i] != 0 ? "yes" : "no";
      } else {
        cell = name.ends_with("p_value") ? format_p_value(column.values()[i])
                                         : format_number(column.values()[i]);
      }
    }
  }
  return {std::move(rows), std::move(is_text)};
}

std::string to_text(const Table& table) {
  const Cells cells = make_cells(table);
  return align_columns(cells.rows, cells.is_text);
}

}  // namespace skewfit
