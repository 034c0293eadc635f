#pragma once

#include <cstddef>
#include <string_view>

#include "base/input_error.hpp"

namespace skewfit {

/// Returns `value`. Throws InputError, naming `option`, unless min_value <= value <= max_value.
inline std::size_t check_count(std::string_view option, int value, int min_value, int max_value) {
  if (value < min_value || value > max_value) {
    throw_input_error("{} is {}, but must be from {} to {}", option, value, min_value, max_value);
  }
  return static_cast<std::size_t>(value);
}

}  // namespace skewfit
