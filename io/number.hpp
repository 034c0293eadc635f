#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "io/text.hpp"

namespace skewfit::io {

/// A missing value in a column of numbers.
inline constexpr double missing_number = std::numeric_limits<double>::quiet_NaN();

/// Parses an unformatted floating-point number with the mark `decimal`: "-1.5e3", "Inf", "NaN".
bool parse_float(std::string_view text, char decimal, double& value);

/// Fast path for unsigned integers, since counts, codes and zeros make up much of most files.
inline bool parse_digits(std::string_view text, double& value) {
  constexpr std::size_t exact_digits = 15;
  if (text.empty() || text.size() > exact_digits) return false;
  std::int64_t whole = 0;
  for (const char c : text) {
    if (!is_digit(c)) return false;
    whole = 10 * whole + (c - '0');
  }
  value = static_cast<double>(whole);
  return true;
}

struct Number {
  double value = 0;
  std::string_view unit;  ///< "%", a currency sign, or empty
};

/// Parses a number that may be formatted: "+2", "1 234,5", "($1,200.00)", "7%" (0.07) or "$ -" (0).
/// Digit groups must be valid, so "1,23" is rejected if `decimal` is '.'.
std::optional<Number> parse_number(std::string_view text, char decimal);

/// Whether `parse_number` accepts the text with either decimal mark.
bool is_number(std::string_view text);

/// The decimal mark, if the text is a number with only one of the two: "1,5" but not "1,500".
std::optional<char> infer_decimal_mark(std::string_view text);

/// Whether `text` is a single dash, which may denote zero (in accounting) or a missing value.
bool is_dash(std::string_view text);

/// Whether the text marks a missing value in any column.
bool is_missing(std::string_view text);

/// Whether `text` marks a missing value in a numeric column. Also accepts "-" and "None", which are
/// levels in a text column.
bool is_missing_number(std::string_view text);

}  // namespace skewfit::io
