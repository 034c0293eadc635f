#pragma once

#include "models/ar_garch/garch_optimization_problem.hpp"

namespace skewfit {

/// The highest maximum found. `warm_start`, the estimates of a similar problem, is tried first, and
/// is the only start if it leads to a regular optimum.
SolverResult search_garch(const GarchOptimizationProblem& optimization, ConstSpan warm_start);

}  // namespace skewfit
