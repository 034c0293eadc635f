#pragma once

#include <string_view>

#include "io/options.hpp"

namespace skewfit::io {

/// Infers the separator from `head`, the start of a file, by maximising the number of rows of equal
/// width, and then the numeric bytes in them. Returns `no_separator` for a single column.
char find_separator(std::string_view head, std::size_t skip, const ReadOptions& options);

}  // namespace skewfit::io
