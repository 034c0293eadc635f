#pragma once

#include <vector>

#include "fit/optimization_problem.hpp"

namespace skewfit {

/// Outlier-resistant starting points, most promising first. The parameter map must be built with a
/// resistant preliminary fit.
std::vector<Vector> make_robust_starts(const OptimizationProblem& optimization);

}  // namespace skewfit
