#pragma once

#include <string>

#include "formula/design_spec.hpp"
#include "inference/parameter_space.hpp"

namespace skewfit {

/// The specification of a parameter with a formula. `fixed_coefficients` has a value for each of
/// the DesignSpec's columns, NaN if it is free. There is no design if `rows` is empty.
ParameterSpec specify_formula(std::string name, const DesignSpec& design_spec,
                              ConstSpan fixed_coefficients, const Table& rows);

}  // namespace skewfit
