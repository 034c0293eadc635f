#include "formula/lexical.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace skewfit::notation {
namespace {

constexpr std::array<std::string_view, 16> reserved_words = {
    ".",    "FALSE", "Inf", "NA",       "NULL", "NaN", "TRUE",  "break",
    "else", "for",   "if",  "function", "next", "in",  "while", "repeat"};

// The escape sequence for escape_letters[i] denotes escaped_characters[i].
constexpr std::string_view escape_letters = "\\nrt\"'`";
constexpr std::string_view escaped_characters = "\\\n\r\t\"'`";

}  // namespace

bool is_syntactic_name(std::string_view name) {
  if (name.empty() || !std::ranges::all_of(name, is_name_character)) return false;
  const bool starts_as_number = name.size() > 1 && name[0] == '.' && is_digit(name[1]);
  return (is_letter(name[0]) || name[0] == '.') && !starts_as_number &&
         std::ranges::find(reserved_words, name) == reserved_words.end();
}

std::string quote_text(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) {
    if (c == quote || c == '\\' || c == '\n' || c == '\r' || c == '\t') {
      quoted += '\\';
      quoted += escape_letters[escaped_characters.find(c)];
    } else {
      quoted += c;
    }
  }
  return quoted + quote;
}

std::optional<char> unescape_character(char letter) {
  const std::size_t found = escape_letters.find(letter);
  if (found == std::string_view::npos) return std::nullopt;
  return escaped_characters[found];
}

std::string format_r_number(double x) {
  // Like R, to_chars takes the shorter of fixed and scientific notation, and fixed in a tie.
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), x).ptr};
}

}  // namespace skewfit::notation
