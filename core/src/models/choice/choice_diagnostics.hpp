#pragma once

#include "models/choice/choice_parameter_map.hpp"
#include "models/choice/separation.hpp"
#include "optimize/newton.hpp"

namespace skewfit {

/// The estimates at the solver's result, with their status, warnings and covariance inputs.
Fit make_choice_fit(const ChoiceParameterMap& parameter_map, const SolverResult& solver_result,
                    const Separation& separation);

}  // namespace skewfit
