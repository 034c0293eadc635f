#pragma once

#include "fit/fit.hpp"
#include "fit/optimization_problem.hpp"

namespace skewfit {

/// Looks for maxima of the location that are as high as `x` but lie outside its Wald interval.
///
/// At a sharp peak the information is a model's expectation, which does not show that the objective
/// is constant between two distant rows (power 1), or equally high at both (below 1). Such a set of
/// maxima extends along edges of the vertex at `x`, so the objective is evaluated along each edge.
///
/// A smooth family can have separate maxima of equal height too, which are treated alike.
///
/// Each direction found is added to `fit.covariance_inputs.flat_directions`. If the set is wider
/// than the whole Wald interval, the status becomes `boundary`, with a warning. The fit must
/// already have its covariance inputs.
void detect_flat_directions(const OptimizationProblem& optimization, const Vector& x, Fit& fit);

}  // namespace skewfit
