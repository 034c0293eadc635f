#pragma once

#include <span>
#include <string>
#include <string_view>

#include "skewfit/options.hpp"

// How each kind of option is written on the command line.

namespace skewfit::cli {

/// How the help text shows an option's value.
struct ValueForm {
  std::string_view placeholder;
  bool is_repeatable = false;
  std::string default_text;
};

ValueForm get_value_form(const Option::Field& field);

/// Sets a field from the texts given for it, one for each time that the option was named. A list is
/// split at the commas outside brackets and quotes. Messages call the option `name`.
void assign_field(const Option::Field& field, std::string_view name,
                  std::span<const std::string> texts);

}  // namespace skewfit::cli
