#pragma once

#include <string>
#include <string_view>

#include "io/options.hpp"
#include "skewfit/table.hpp"

namespace skewfit::io {

/// Whether a lower-case extension, such as ".dta", is Stata's, SPSS's or SAS's.
bool is_stat_file(std::string_view extension);

/// `read_table` for those files. A variable keeps its value labels, and is a date if its display
/// format shows one. Each program's missing values are missing.
Table read_stat_file(const std::string& path, std::string_view extension,
                     const ReadOptions& options, const ChooseColumns& choose);

}  // namespace skewfit::io
