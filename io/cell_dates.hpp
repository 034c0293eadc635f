#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/levels.hpp"
#include "io/row.hpp"
#include "skewfit/dates.hpp"

// Dates in text files and workbooks.
namespace skewfit::io {

/// A workbook's serial date in ISO 8601. Unset if the date system of `kind` has no such day.
std::optional<std::string> format_serial_date(double serial, Cell::Kind kind);

/// The column of `words`: dates if every cell is a date or is missing, and otherwise text.
///
/// Throws InputError, naming the line, if most cells are dates and some cell is not: such a column
/// would otherwise be fitted as a factor with one level for each date.
Column finish_text_or_dates(const LevelCoder& words, DateOrder order);

}  // namespace skewfit::io
