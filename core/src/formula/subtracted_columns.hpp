#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skewfit {

/// The columns that a valid formula subtracts, as in "y ~ . - id". A fit reads none of their
/// values, but must find their names.
std::vector<std::string> list_subtracted_columns(std::string_view formula,
                                                 std::span<const std::string> available);

}  // namespace skewfit
