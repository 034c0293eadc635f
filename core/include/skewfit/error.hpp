#pragma once

#include <stdexcept>

namespace skewfit {

/// Invalid input. The message names the column, row or option, and can be shown to a user.
///
/// Non-convergence does not throw: it is reported in `Result::status()`.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace skewfit
