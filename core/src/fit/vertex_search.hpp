#pragma once

#include <vector>

#include "fit/search_result.hpp"

namespace skewfit {

/// Improves `search_result` by exchanging pivot rows, starting from the first few of `optima`.
///
/// With a cusp, every vertex of a regression is at or next to a local maximum. This is a best-first
/// search over adjacent vertices. It is repeated at the minimum peak power, where a fit through a
/// chance cluster or tied rows may be higher.
void search_vertices(const OptimizationProblem& optimization,
                     const std::vector<LocalOptimum>& optima, SearchResult& search_result);

}  // namespace skewfit
