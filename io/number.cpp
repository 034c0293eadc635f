#include "io/number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "io/text.hpp"

namespace skewfit::io {
namespace {

using namespace std::string_view_literals;
using Tokens = std::span<const std::string_view>;

constexpr std::array minus_signs = {"-"sv, "\u2212"sv};
constexpr std::array units = {"%"sv, "$"sv, "€"sv, "£"sv, "¥"sv, "₹"sv};
constexpr std::array thousands_separators = {","sv, "."sv,      " "sv,      "'"sv,
                                             "’"sv, "\u00A0"sv, "\u202F"sv, "\u2009"sv};

// Removes the first of `words` that the text starts with, and returns it.
std::string_view consume_prefix(std::string_view& text, Tokens words) {
  for (const std::string_view word : words) {
    if (!text.starts_with(word)) continue;
    text.remove_prefix(word.size());
    return word;
  }
  return {};
}

std::string_view consume_suffix(std::string_view& text, Tokens words) {
  for (const std::string_view word : words) {
    if (!text.ends_with(word)) continue;
    text.remove_suffix(word.size());
    return word;
  }
  return {};
}

std::string_view consume_digits(std::string_view& text) {
  const std::string_view digits =
      text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

// Moves the integer part from `text` to `normalised`, without thousands separators. Groups have
// three digits, or two before the last group, as in Indian 12,34,567.
bool consume_integer_part(std::string_view& text, char decimal, std::string& normalised) {
  std::string_view group = consume_digits(text);
  normalised += group;
  if (text.starts_with(decimal)) return true;
  const std::string_view mark = consume_prefix(text, thousands_separators);
  if (mark.empty()) return true;
  if (group.empty() || group.size() > 3 || group.front() == '0') return false;
  do {
    group = consume_digits(text);
    if (group.size() != 3 && !(group.size() == 2 && mark == ",")) return false;
    normalised += group;
  } while (!consume_prefix(text, {&mark, 1}).empty());
  return group.size() == 3;
}

bool is_one_of(std::string_view text, Tokens words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return equals_ignoring_case(text, word); });
}

// Excel's Accounting format writes zero as "$ -" or "- €".
std::optional<Number> parse_accounting_zero(std::string_view text) {
  std::string_view unit = consume_prefix(text, units);
  if (unit.empty()) unit = consume_suffix(text, units);
  if (unit.empty() || unit == "%" || !is_dash(trim(text))) return {};
  return Number{0, unit};
}

}  // namespace

bool parse_float(std::string_view text, char decimal, double& value) {
  const char* end = text.data() + text.size();
  const auto result = fast_float::from_chars_advanced(
      text.data(), end, value,
      fast_float::parse_options(fast_float::chars_format::general, decimal));
  return result.ec == std::errc() && result.ptr == end;
}

std::optional<Number> parse_number(std::string_view text, char decimal) {
  Number number;
  if (parse_float(text, decimal, number.value)) return number;

  if (text.find('\n') != no_position) return {};
  if (const std::optional<Number> zero = parse_accounting_zero(text)) return zero;

  int signs = 0;
  bool is_negative = false;
  const auto consume_sign = [&] {
    const bool is_minus = !consume_prefix(text, minus_signs).empty();
    if (is_minus || !consume_prefix(text, std::array{"+"sv}).empty()) ++signs;
    is_negative |= is_minus;
  };
  const auto consume_accounting_sign = [&] {
    if (text.starts_with('(') && text.ends_with(')')) {
      text = text.substr(1, text.size() - 2);
    } else if (text.ends_with('-') && text.find(decimal) != no_position) {  // "2-" is a grade
      text.remove_suffix(1);
    } else {
      return;
    }
    ++signs;
    is_negative = true;
  };

  consume_accounting_sign();
  consume_sign();
  number.unit = consume_prefix(text, units);
  if (number.unit.empty()) number.unit = consume_suffix(text, units);
  consume_suffix(text, std::array{"\u202F"sv});
  text = trim(text);
  consume_accounting_sign();
  consume_sign();
  if (signs > 1 || text.starts_with('-')) return {};

  std::string normalised = is_negative ? "-" : "";
  if (!consume_integer_part(text, decimal, normalised)) return {};
  normalised += text;
  if (number.unit == "%") normalised += "e-2";  // rounds once, where dividing would round twice
  if (!parse_float(normalised, decimal, number.value)) return {};
  return number;
}

bool is_number(std::string_view text) { return parse_number(text, '.') || parse_number(text, ','); }

std::optional<char> infer_decimal_mark(std::string_view text) {
  const bool with_point = parse_number(text, '.').has_value();
  const bool with_comma = parse_number(text, ',').has_value();
  if (with_point == with_comma) return {};
  return with_point ? '.' : ',';
}

bool is_dash(std::string_view text) { return text == "-" || text == "–" || text == "—"; }

bool is_missing(std::string_view text) {
  static constexpr std::array words = {"."sv,    "n/a"sv,  "#n/a"sv,   "nan"sv, "null"sv,
                                       "<na>"sv, "n.a."sv, "#null!"sv, "\\n"sv};
  return text.empty() || text == "NA" || is_one_of(text, words);
}

bool is_missing_number(std::string_view text) {
  static constexpr std::array words = {"na"sv, "--"sv, ".."sv, "?"sv, "missing"sv};
  return is_missing(text) || is_dash(text) || text == "None" || is_one_of(text, words);
}

}  // namespace skewfit::io
