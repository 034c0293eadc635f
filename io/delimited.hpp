#pragma once

#include <string>

#include "io/options.hpp"
#include "skewfit/table.hpp"

namespace skewfit::io {

/// `read_table` for delimited text, in one pass.
Table read_delimited(const std::string& path, const ReadOptions& options,
                     const ChooseColumns& choose);

}  // namespace skewfit::io
