#include "support/errors.hpp"

#include "skewfit/error.hpp"

namespace skewfit::test {

std::string get_input_error_message(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace skewfit::test
