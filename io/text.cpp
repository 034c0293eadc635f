#include "io/text.hpp"

#include <algorithm>

namespace skewfit::io {
namespace {

char to_lower(char c) { return 'A' <= c && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";
  while (!text.empty()) {
    if (is_space(text.front())) {
      text.remove_prefix(1);
    } else if (is_space(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return text;
}

std::string to_lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), to_lower);
  return lowered;
}

bool equals_ignoring_case(std::string_view text, std::string_view word) {
  return std::ranges::equal(text, word, {}, to_lower);
}

std::string make_excerpt(std::string_view text) {
  constexpr std::size_t max_length = 40;
  std::size_t end = std::min(text.size(), max_length);
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;  // finish the character
  std::string shown(text.substr(0, end));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return end < text.size() ? shown + "..." : shown;
}

std::string append_hint(std::string message, std::string_view hint) {
  return message.insert(std::min(message.find('\n'), message.size()), hint);
}

}  // namespace skewfit::io
