#pragma once

#include "fit/optimization_problem.hpp"
#include "fit/visited_point_cache.hpp"

// Continuation methods for optima at which Newton's method fails: at a cusp of the density, or at a
// one-sided limit (|skew| = 1).

namespace skewfit {

struct ContinuationOptions {
  bool is_warm_start = false;  ///< The start is already near the maximum.
  /// The run may stop with Termination::cutoff once its optimum is known to be below `cutoff`, or
  /// when it reaches a point in `visited_points`.
  double cutoff = -infinity;
  VisitedPointCache* visited_points = nullptr;
};

/// The local maximum reached from `start`.
LocalOptimum run_continuation(const OptimizationProblem& optimization, Vector start,
                              EvaluationSettings settings,
                              const ContinuationOptions& continuation = {});

/// The best one-sided limit near `start`: the skew is `side`, -1 or 1, and all residuals have one
/// sign.
LocalOptimum fit_one_sided_limit(const OptimizationProblem& optimization, Vector start,
                                 EvaluationSettings settings, double side,
                                 const ContinuationOptions& continuation = {});

/// Optimises the other parameters with the location fixed. The result is a one-sided limit if the
/// skew is free and all residuals have one sign.
LocalOptimum optimise_at_vertex(const OptimizationProblem& optimization, Vector start,
                                EvaluationSettings settings, double cutoff = -infinity);

/// Clamps a free skew to |skew| <= 1 - skew_margin, so that residuals of both signs have positive
/// density.
Vector clamp_skew_to_interior(const OptimizationProblem& optimization, Vector x,
                              EvaluationSettings settings);

}  // namespace skewfit
