#pragma once

#include <string>
#include <string_view>

// Escaping of user-supplied text, so that it is not interpreted as markup. Control characters are
// made visible, and bytes that are not UTF-8 become U+FFFD.

namespace skewfit {

/// For HTML and SVG, as content or within quotes.
std::string escape_xml(std::string_view text);
std::string escape_markdown(std::string_view text);
std::string escape_latex(std::string_view text);

}  // namespace skewfit
