#pragma once

#include "fit/fit.hpp"
#include "fit/optimization_problem.hpp"

// A bounded criterion can gain more from fitting p rows exactly, with a narrow peak or a narrow
// side, than it loses on the other rows. The Hessian then describes those p rows alone.

namespace skewfit {

/// Shifts every row's location up and down by the sampling error of a fitted value, and returns the
/// decrease of the objective divided by the decrease that `bread` predicts. That is near 1 where
/// sandwich errors are valid, and near 0 if the fit has imploded. It is 1 without an intercept,
/// and 0 if a skew or a slant leaves fewer than p rows on the short side.
double compute_curvature_ratio(const OptimizationProblem& optimization, const Vector& x,
                               const BlockArrowheadMatrix& bread);

}  // namespace skewfit
