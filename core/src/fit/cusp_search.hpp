#pragma once

#include <vector>

#include "fit/optimization_problem.hpp"

namespace skewfit {

/// The best fits to a sample with loc at a data value and peak power <= 1: a few within `margin` of
/// the best, if they exceed `cutoff`. The other parameters start from `seed`. The final solve drops
/// the bound on the power.
///
/// At such a power every value is a local maximum, so this is a branch and bound. Each row's log
/// density is convex in the location on either side of the row. So for locations between two
/// values, moving the rows between them onto the peak gives a bound that is highest at one end.
std::vector<LocalOptimum> search_cusps(const OptimizationProblem& optimization, Vector seed,
                                       double cutoff, double margin);

}  // namespace skewfit
