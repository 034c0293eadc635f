#pragma once

#include <string>
#include <vector>

#include "inference/restriction.hpp"
#include "skewfit/result.hpp"

namespace skewfit {

/// One form for a restriction such as "a = 2 * b". For a term with several coefficients, such as
/// "zone" or "ns(age, df = 4)", a form for each that says it is 0; that needs the fitted rows.
std::vector<LinearForm> parse_restrictions(const std::string& text, const Result& result);

}  // namespace skewfit
