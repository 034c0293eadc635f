#pragma once

#include <vector>

#include "fit/start_generator.hpp"

namespace skewfit {

/// Multistart: the distinct local maxima, best first. Uses few starts if the sample is large and
/// the first optimum is regular, and all starts on a small sample.
std::vector<LocalOptimum> run_multistart(const OptimizationProblem& optimization,
                                         const StartGenerator& starts);

/// True if the solver converged with no active constraint and no recession direction.
bool is_interior_optimum(const OptimizationProblem& optimization, const LocalOptimum& optimum);
/// True for an interior optimum at which the family reports no warning and each tail parameter is
/// at least 1.5.
bool is_regular_optimum(const OptimizationProblem& optimization, const LocalOptimum& optimum);

}  // namespace skewfit
