#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "skewfit/dates.hpp"

namespace skewfit::io {

/// Size limits. Reading throws InputError as soon as one is exceeded.
struct Limits {
  std::size_t columns = 50'000;
  std::size_t levels = 5'000'000;  ///< distinct values of one text column
  std::size_t cell_bytes = 1'000'000;
  std::size_t row_bytes = 64'000'000;
  std::size_t sheet_bytes = 2'000'000'000;  ///< a sheet of a workbook, unpacked
};

/// The meaning of a single dash in a numeric column.
enum class Dash { zero, missing };

/// Unset fields are inferred from the file. Error messages refer to each field as `--field`.
struct ReadOptions {
  std::optional<char> separator;    ///< ' ' stands for any run of spaces and tabs
  std::optional<char> decimal;      ///< '.' or ','
  std::optional<std::size_t> skip;  ///< lines above the table
  std::optional<bool> header;       ///< whether the table's first line names the columns
  std::string encoding;             ///< a name that iconv knows; empty is UTF-8
  std::string sheet;                ///< of a workbook or an .xpt file: a name, or an index from 1
  std::vector<std::string> text;    ///< columns that are factors even if they hold numbers
  std::optional<Dash> dash;
  DateOrder date_order = DateOrder::automatic;
  Limits limits;
  std::function<void(const std::string&)> on_note;  ///< receives notes on uncertain inferences
};

/// Given the names of a file's columns, returns those to keep.
using ChooseColumns =
    std::function<std::vector<std::string>(const std::vector<std::string>& header)>;

}  // namespace skewfit::io
