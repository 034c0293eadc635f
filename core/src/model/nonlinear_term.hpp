#pragma once

#include "linalg/block_arrowhead_matrix.hpp"
#include "model/predictor.hpp"

namespace skewfit {

/// A nonlinear term added to the location's linear predictor: a smooth function of that predictor's
/// variables, which are the first of the model's.
class NonlinearTerm {
 public:
  virtual ~NonlinearTerm() = default;

  /// The predictor that gives the whole location at x, and with `slopes` its derivatives too.
  virtual Predictor linearise_predictor(Predictor linear, ConstSpan x, bool slopes) const = 0;
  /// Subtracts the sum over the rows of score * the Hessian of the location.
  virtual void add_curvature(ConstSpan scores, BlockArrowheadMatrix& curvature) const = 0;
};

}  // namespace skewfit
