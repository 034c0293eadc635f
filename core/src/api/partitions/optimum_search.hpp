#pragma once

#include "fit/optimization_problem.hpp"

namespace skewfit::partitions {

/// The best local optimum of `all_rows`, the full-data log-likelihood, from starting points found
/// on `pilot`. Throws InputError if Newton's method cannot reach it because it depends on
/// individual rows: a cusp, a one-sided limit or a spike.
LocalOptimum find_best_optimum(const OptimizationProblem& pilot, Objective& all_rows);

}  // namespace skewfit::partitions
