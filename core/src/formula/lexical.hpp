#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skewfit::notation {

constexpr bool is_digit(char c) { return '0' <= c && c <= '9'; }

/// Every byte outside ASCII counts as a letter, so that names may be in any script.
constexpr bool is_letter(char c) {
  return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') || static_cast<unsigned char>(c) >= 0x80;
}

constexpr bool is_name_character(char c) {
  return is_letter(c) || is_digit(c) || c == '.' || c == '_';
}

/// Whether R reads `name` as a name without backticks.
bool is_syntactic_name(std::string_view name);

/// `text` between two `quote` marks, with backslash escapes.
std::string quote_text(std::string_view text, char quote);

/// The character denoted by a backslash followed by `letter`, or nullopt for an invalid escape.
std::optional<char> unescape_character(char letter);

/// The shortest round-trip representation of a finite `x`, formatted as in R: 0.001, 1e-04, 10000,
/// 1e+05.
std::string format_r_number(double x);

}  // namespace skewfit::notation
