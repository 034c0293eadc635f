#include "report/escape.hpp"

#include <algorithm>
#include <initializer_list>

#include "report/text.hpp"

namespace skewfit {
namespace {

using Replacements = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// `backslash_escaped` lists the characters that are escaped with a backslash.
std::string escape_text(std::string_view raw, std::string_view backslash_escaped,
                        Replacements replacements) {
  const std::string text = replace_invalid_utf8(printable(raw));
  std::string out;
  for (std::string_view rest = text; !rest.empty();) {
    const auto* found = std::ranges::find_if(
        replacements, [&](const auto& replacement) { return rest.starts_with(replacement.first); });
    if (found != replacements.end()) {
      out += found->second;
      rest.remove_prefix(found->first.size());
      continue;
    }
    if (backslash_escaped.find(rest.front()) != std::string_view::npos) out += '\\';
    out += rest.front();
    rest.remove_prefix(1);
  }
  return out;
}

}  // namespace

std::string escape_xml(std::string_view text) {
  return escape_text(text, "",
                     {{"&", "&amp;"},
                      {"<", "&lt;"},
                      {">", "&gt;"},
                      {"\"", "&quot;"},
                      {"'", "&#39;"},
                      {"\uFFFE", "\uFFFD"},  // XML allows neither of these
                      {"\uFFFF", "\uFFFD"}});
}

std::string escape_markdown(std::string_view text) {
  return escape_text(
      text, "\\`*_[]|~$^@",
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"://", "\\://"}, {"www.", "www\\."}});
}

// A bracket or a star that starts a row would be read as part of the line break before it.
std::string escape_latex(std::string_view text) {
  return escape_text(text, "#$%&_{}",
                     {{"\\", "\\textbackslash{}"},
                      {"~", "\\textasciitilde{}"},
                      {"^", "\\textasciicircum{}"},
                      {"<", "\\textless{}"},
                      {">", "\\textgreater{}"},
                      {"|", "\\textbar{}"},
                      {"`", "\\textasciigrave{}"},
                      {"[", "{[}"},
                      {"*", "{*}"},
                      {"--", "-{}-{}"},
                      {"\uFFFD", "?"}});
}

}  // namespace skewfit
