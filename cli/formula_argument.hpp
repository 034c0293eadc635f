#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/input_error.hpp"

// A formula that may be left out when the file has just one column.
namespace skewfit::cli {

inline constexpr std::string_view formula_help =
    "'y ~ x', or a column's name. A file of one column needs none";

/// Sets an empty `formula` to the name of the file's only column. Throws InputError if there are
/// several columns.
inline const std::string& resolve_formula(std::string& formula,
                                          const std::vector<std::string>& header) {
  if (!formula.empty()) return formula;
  if (header.size() != 1) {
    throw_input_error("a formula or a column's name is needed; there are {}",
                      format_quoted_list(header));
  }
  return formula = header.front();
}

}  // namespace skewfit::cli
