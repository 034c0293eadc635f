// Number formats are specified in ECMA-376 part 1, sections 18.8.30 and 18.8.31.
#include "io/cell_styles.hpp"

#include <map>
#include <string>

#include "io/text.hpp"
#include "io/xml_archive.hpp"

namespace skewfit::io {
namespace {

bool is_builtin_date_format(unsigned id) {
  const auto is_between = [id](unsigned first, unsigned last) { return first <= id && id <= last; };
  const bool is_east_asian = is_between(27, 31) || is_between(34, 36) || is_between(50, 58);
  const bool is_thai = is_between(71, 74) || id == 77 || id == 81;
  return is_between(14, 17) || id == 22 || is_east_asian || is_thai;
}

// The format code in lower case, without literal text, padding, colours, conditions or locales.
// An elapsed time, such as "[mm]", becomes 'h'.
std::string extract_format_symbols(std::string_view code) {
  const std::string lowered = to_lower_case(code);
  std::string symbols;
  for (std::size_t i = 0; i < lowered.size(); ++i) {
    const char symbol = lowered[i];
    if (symbol == '\\' || symbol == '_' || symbol == '*') {
      ++i;
    } else if (symbol == '"' || symbol == '[') {
      const std::size_t end = lowered.find(symbol == '[' ? ']' : '"', i + 1);
      if (end == no_position) break;
      if (symbol == '[' && lowered.find_first_not_of("hms", i + 1) == end) symbols += 'h';
      i = end;
    } else {
      symbols += symbol;
    }
  }
  return symbols;
}

bool is_date_format_code(std::string_view code) {
  const std::string symbols = extract_format_symbols(code);
  const auto has_any = [&](const char* set) { return symbols.find_first_of(set) != no_position; };
  // Letters beside digit placeholders are a unit, as in "0.0 m". "ss.0" is a fraction of a second.
  if (has_any("#?") || (has_any("0") && symbols.find("s.0") == no_position)) return false;
  // 'm' is the minute in a format with hours or seconds, and otherwise the month.
  return has_any("dy") || (has_any("m") && !has_any("hs"));
}

}  // namespace

std::vector<bool> find_date_styles(pugi::xml_node style_sheet) {
  std::map<unsigned, bool> is_custom_date;
  for (const pugi::xml_node format : find_child(style_sheet, "numFmts")) {
    is_custom_date[format.attribute("numFmtId").as_uint()] =
        is_date_format_code(format.attribute("formatCode").value());
  }
  std::vector<bool> is_date_style;
  for (const pugi::xml_node style : find_child(style_sheet, "cellXfs")) {
    if (local_name(style.name()) != "xf") continue;
    const unsigned id = style.attribute("numFmtId").as_uint();
    const auto custom = is_custom_date.find(id);
    is_date_style.push_back(custom == is_custom_date.end() ? is_builtin_date_format(id)
                                                           : custom->second);
  }
  return is_date_style;
}

}  // namespace skewfit::io
