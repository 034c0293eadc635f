#pragma once

#include "models/ar_garch/ar_garch_problem.hpp"

namespace skewfit {

/// Maximum likelihood, with automatic starting values. The estimates are the design's coefficients,
/// and then the problem's parameters. `warm_start` may hold those of a similar problem.
Fit fit_garch(const ArGarchProblem& problem, ConstSpan warm_start = {});

}  // namespace skewfit
