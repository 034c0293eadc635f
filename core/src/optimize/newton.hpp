#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "optimize/objective.hpp"

namespace skewfit {

struct NewtonOptions {
  /// Stop once the squared Newton decrement is below this. That last step is still taken.
  double tolerance = 1e-12;
  /// Changes in the objective below this are treated as rounding error.
  double rounding_tolerance = 1e-14;
  int max_iterations = 300;
  /// Stop as soon as the quadratic model predicts a maximum well below this.
  double cutoff_value = -infinity;
  /// Stop as soon as the value is above this.
  double target_value = infinity;
};

enum class Termination {
  converged,        ///< A local maximum, possibly constrained or with a recession direction.
  stalled,          ///< The line search failed at a non-stationary point.
  iteration_limit,  ///< Not converged after `max_iterations`.
  cutoff,           ///< See NewtonOptions::cutoff_value.
  target_reached,   ///< See NewtonOptions::target_value.
  undefined,        ///< The function has no finite value and derivatives at the start.
};

struct SolverResult {
  Vector x;
  Derivatives derivatives;
  Termination termination = Termination::undefined;
  int iteration_count = 0;
  /// The squared Newton decrement at the last step: twice the increase that the quadratic model
  /// predicts.
  double decrement = infinity;
  /// The indices of the active constraints.
  std::vector<std::size_t> active_constraints;
  /// Empty at a strict maximum. Otherwise a direction in which the objective is flat or approaches
  /// its supremum at infinity. Its maximum norm is 1 in units of `variable_scales`.
  Vector recession_direction;
};

/// Newton's method with a line search, for variables of order 1 and a start inside the region.
///
/// Positive eigenvalues of the Hessian are negated, and a saddle point is escaped along the
/// eigenvector of the largest. The line search rejects points where the objective is undefined.
SolverResult maximise_by_newton(Objective& objective, Vector start, const FeasibleRegion& region,
                                const NewtonOptions& options = {});

}  // namespace skewfit
