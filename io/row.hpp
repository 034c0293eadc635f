#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace skewfit::io {

struct Cell {
  enum class Kind {
    written,     ///< as a person or a program wrote it: a number, a word or nothing
    number,      ///< a workbook's own number, which always has a decimal point
    uncomputed,  ///< a workbook's formula whose value was never saved
    date_1900,   ///< a workbook's number with a date format, in the 1900 date system
    date_1904,   ///< the same in the 1904 date system
  };

  std::string_view text;  ///< trimmed
  Kind kind = Kind::written;

  bool is_serial_date() const { return kind == Kind::date_1900 || kind == Kind::date_1904; }
};

/// A line of text or a worksheet row. The producer owns the cells' memory.
struct Row {
  std::size_t line = 0;  ///< counted from 1, as an editor or a spreadsheet shows it
  std::span<const Cell> cells;

  /// The first cell that is not empty; empty if the row is blank.
  std::string_view get_first_text() const {
    for (const Cell& cell : cells) {
      if (!cell.text.empty()) return cell.text;
    }
    return {};
  }

  /// The number of cells, without the empty ones at the end.
  std::size_t get_extent() const {
    std::size_t size = cells.size();
    while (size > 0 && cells[size - 1].text.empty()) --size;
    return size;
  }
};

}  // namespace skewfit::io
