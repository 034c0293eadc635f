#pragma once

#include <string>

#include "io/options.hpp"
#include "skewfit/error.hpp"
#include "skewfit/table.hpp"

namespace skewfit::io {

/// Reads delimited text (plain or gzipped; "-" is standard input), or an Excel, Stata, SPSS or SAS
/// file, as its extension says. docs/files.md lists the forms that are understood.
///
/// Only the columns that `choose` returns are parsed and kept; without it, all that have a name.
/// A chosen name may differ in letter case from the file's, and the table has it as it was chosen.
/// Throws InputError with the file, the line or column, and the option that resolves the error.
Table read_table(const std::string& path, const ReadOptions& options = {},
                 const ChooseColumns& choose = {});

}  // namespace skewfit::io
