#pragma once

#include <cstddef>
#include <vector>

#include "optimize/objective.hpp"

namespace skewfit {

/// The step that maximises the local quadratic model, subject to the active constraints.
struct NewtonStep {
  Vector direction;
  /// gradient' direction: the squared Newton decrement, or twice the predicted increase.
  double directional_derivative = 0;
  /// The indices of the constraints that the step treats as equalities.
  std::vector<std::size_t> active_constraints;
  /// True if the negative Hessian was positive definite, and was not modified or damped.
  bool is_exact = false;
  /// True if the objective is convex along `min_curvature_direction`.
  bool is_saddle = false;
  /// The eigenvector of the negative Hessian's lowest eigenvalue. Empty unless that is zero or
  /// negative.
  Vector min_curvature_direction;
};

NewtonStep compute_newton_step(const Derivatives& derivatives, ConstSpan x,
                               const FeasibleRegion& region);

/// The largest multiple of `direction` that satisfies the constraints and `max_step`.
double compute_max_step_size(ConstSpan direction, const Derivatives& derivatives, ConstSpan x,
                             const FeasibleRegion& region);

}  // namespace skewfit
