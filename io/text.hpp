#pragma once

#include <string>
#include <string_view>

namespace skewfit::io {

inline constexpr std::size_t no_position = std::string_view::npos;

constexpr bool is_digit(char c) { return '0' <= c && c <= '9'; }

/// Without the spaces, tabs, line ends and no-break spaces at either end.
std::string_view trim(std::string_view text);

/// Changes ASCII letters only, whatever the locale.
std::string to_lower_case(std::string_view text);

/// Case-insensitive comparison of `text` with `word`, which must be lower case.
bool equals_ignoring_case(std::string_view text, std::string_view word);

/// The start of a UTF-8 cell, on one line and free of control characters, for a message.
std::string make_excerpt(std::string_view text);

/// Inserts `hint` at the end of the first line of `message`. Later lines may hold a formula and a
/// caret.
std::string append_hint(std::string message, std::string_view hint);

}  // namespace skewfit::io
