#pragma once

#include "skewfit/options.hpp"
#include "values.hpp"

namespace skewfit::r {

/// NULL leaves the default.
void set_option(const Option& option, SEXP given);
/// The same for each element of a named list.
void set_options(const Options& options, SEXP given);

/// A struct of options from a named list.
template <class Struct>
Struct read_options(SEXP given) {
  Struct options;
  set_options(options_of(options), given);
  return options;
}

/// One value, read as an option of that name and type would be.
template <class T>
T read_value(std::string_view name, SEXP given) {
  T value{};
  set_option({name, &value, ""}, given);
  return value;
}

}  // namespace skewfit::r
