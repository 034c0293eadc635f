#pragma once

#include <cstddef>
#include <vector>

#include "linalg/block_arrowhead_matrix.hpp"
#include "linalg/linear_algebra.hpp"

namespace skewfit {

/// The value and the first two derivatives of a function at one point.
struct Derivatives {
  double value = -infinity;
  Vector gradient;
  BlockArrowheadMatrix negative_hessian;  ///< Minus the Hessian.
  /// The unit of step length for each variable, such as the scale for a location. Empty: 1.
  Vector variable_scales;

  double get_variable_scale(std::size_t variable) const {
    return variable_scales.empty() ? 1 : variable_scales[variable];
  }
};

/// A function to maximise. Where it is not defined, its value is minus infinity or NaN.
class Objective {
 public:
  virtual ~Objective() = default;

  virtual double compute_value(ConstSpan x) = 0;
  /// Overwrites `derivatives`, reusing its storage.
  virtual void compute_derivatives(ConstSpan x, Derivatives& derivatives) = 0;
};

/// The inequality coefficients' x <= bound, on variables of the dense block.
struct LinearConstraint {
  SparseVector coefficients;
  double bound = 0;

  double compute_slack(ConstSpan x) const { return bound - evaluate(coefficients, x); }
};

/// The constraints of an optimisation.
struct FeasibleRegion {
  std::vector<LinearConstraint> constraints;
  std::vector<std::size_t> fixed_indices;  ///< Fixed variables of the dense block.
  /// For each variable, the maximum step in units of `variable_scales`. Empty: no limit.
  Vector max_step;
};

}  // namespace skewfit
