#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "skewfit/error.hpp"

namespace skewfit {

/// Throws an InputError. Messages start in lower case and end without a full stop.
template <class... Args>
[[noreturn]] void throw_input_error(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

/// "unknown family 'gtll'; did you mean 'gtl'?", or the list of choices if none is similar.
std::string format_unknown_name(std::string_view kind, std::string_view name,
                                std::span<const std::string> known);

/// The index of `name` in `known`. Throws InputError with `format_unknown_name` if it is absent.
std::size_t require_name_index(std::string_view kind, std::string_view name,
                               std::span<const std::string> known);

/// "'a', 'b' and 'c'", truncated after 24 names.
std::string format_quoted_list(std::span<const std::string> names);

}  // namespace skewfit
