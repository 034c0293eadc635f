#pragma once

#include "skewfit/compare.hpp"
#include "study/ranking.hpp"

namespace skewfit {

/// Ranks fits to the same rows, with a reason for each unranked one. At least one of `fits` must
/// have a result.
Comparison rank_fits(std::vector<NamedFit> fits, const CompareOptions& options);

}  // namespace skewfit
