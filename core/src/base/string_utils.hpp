#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace skewfit {

/// Removes leading and trailing spaces, tabs and line ends.
constexpr std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view whitespace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

/// Parses all of `text` as a number. Returns nullopt on failure.
inline std::optional<double> parse_double(std::string_view text) {
  double x = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, x);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return x;
}

}  // namespace skewfit
