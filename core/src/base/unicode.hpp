#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// Canonical equivalence of text (Unicode Standard Annex 15). Text that is not valid UTF-8 is left
// as it is.
namespace skewfit {

inline bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

/// `text` in normalisation form C.
std::string normalise_unicode(std::string_view text);

/// `text` in normalisation form C, with its letter case folded.
std::string fold_case(std::string_view text);

/// Whether `a` and `b` have the same normalisation form C.
bool are_equivalent(std::string_view a, std::string_view b);

}  // namespace skewfit
