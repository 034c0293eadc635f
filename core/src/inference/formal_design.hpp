#pragma once

#include "inference/parameter_space.hpp"

namespace skewfit {

/// Gives each parameter with a formula a design that needs no data: terms with distinct names are
/// linearly independent columns. Models that are nested with these designs are nested on any rows,
/// but the converse fails, as for `I(a + b)` within `a + b`.
void assign_formal_designs(ParameterSpace& first, ParameterSpace& second);

}  // namespace skewfit
