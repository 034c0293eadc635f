#pragma once

#include "fit/search_result.hpp"

// The algorithms of the source papers, for comparison. They are slower than the default search and
// may stop before the maximum. Only the location may have a formula.

namespace skewfit {

/// The iterative reweighting algorithm for the epsilon-skew families. The skew equation is solved
/// exactly at each pass, because the published update diverges.
SearchResult fit_by_reweighting(const OptimizationProblem& optimization);

/// EM for the skew-normal, with its half-normal part as the missing data. It cannot cross a slant
/// of 0, so it starts on the side of `sign`.
SearchResult fit_by_em(const OptimizationProblem& optimization, double sign);

}  // namespace skewfit
