#pragma once

#include <vector>

#include "fit/search_result.hpp"
#include "fit/start_generator.hpp"

namespace skewfit {

/// Chooses among the local optima of a skew-normal likelihood, whose slant may run to infinity.
///
/// Returns the best finite maximum or, if there is none, the penalised fit. The result also records
/// whether the half-normal limit is higher. Starts are screened on `screening_problem`.
SearchResult apply_slant_rule(const OptimizationProblem& optimization,
                              const OptimizationProblem& screening_problem,
                              const StartGenerator& starts, std::vector<LocalOptimum> found);

}  // namespace skewfit
