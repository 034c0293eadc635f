#include "base/unicode.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace skewfit {
namespace {

std::string map_text(std::string_view text, int options) {
  utf8proc_uint8_t* buffer = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &buffer, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(buffer, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  return size < 0 ? std::string(text) : std::string(buffer, buffer + size);
}

constexpr int form_c = UTF8PROC_STABLE | UTF8PROC_COMPOSE;

}  // namespace

std::string normalise_unicode(std::string_view text) {
  return is_ascii(text) ? std::string(text) : map_text(text, form_c);
}

std::string fold_case(std::string_view text) {
  if (!is_ascii(text)) return map_text(text, form_c | UTF8PROC_CASEFOLD);
  std::string folded(text);
  for (char& c : folded) {
    if ('A' <= c && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return folded;
}

bool are_equivalent(std::string_view a, std::string_view b) {
  if (a == b) return true;
  return !(is_ascii(a) && is_ascii(b)) && normalise_unicode(a) == normalise_unicode(b);
}

}  // namespace skewfit
