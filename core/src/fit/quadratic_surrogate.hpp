#pragma once

#include "optimize/objective.hpp"

namespace skewfit {

/// The second-order Taylor expansion of the log-likelihood of the rows outside the active set.
struct QuadraticSurrogate {
  Vector expansion_point;
  Derivatives local;
  double observations = 0;
  /// The largest step in any variable. Beyond it the value is minus infinity.
  double trust_radius = infinity;

  double compute_value(ConstSpan x) const;
  void add_derivatives(ConstSpan x, Derivatives& sums) const;
};

}  // namespace skewfit
