#pragma once

#include <string_view>

namespace skewfit::io {

/// Throws InputError, naming the format and how to convert it, if `prefix` is the start of a file
/// in a known binary format.
void check_text_signature(std::string_view prefix);

}  // namespace skewfit::io
