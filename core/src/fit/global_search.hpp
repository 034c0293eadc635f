#pragma once

#include <optional>

#include "fit/search_result.hpp"

namespace skewfit {

/// The highest non-degenerate maximum in the feasible region, by multistart and the cusp and vertex
/// searches that apply.
SearchResult find_global_optimum(const OptimizationProblem& optimization);

/// The maximum reached from the solution of a similar problem. Unset unless it is regular.
std::optional<SearchResult> search_from_warm_start(const OptimizationProblem& optimization,
                                                   Vector start);

}  // namespace skewfit
