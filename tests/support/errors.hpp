#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

namespace skewfit::test {

/// The message of the InputError that `action` throws, or "no error".
std::string get_input_error_message(const std::function<void()>& action);

}  // namespace skewfit::test

/// Expects `call` to throw an InputError whose message contains `words`.
#define EXPECT_INPUT_ERROR(call, words)              \
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, words, \
                      ::skewfit::test::get_input_error_message([&] { call; }))
