#pragma once

#include "model/linear_predictor_model.hpp"

// Weighted quantile regression as a linear programme (Portnoy and Koenker 1997).

namespace skewfit {

/// The loss of row i with residual r is positive_cost[i] * r if r > 0, else negative_cost[i] * -r.
/// Costs are above 0, and include the row's count.
struct CheckLoss {
  Vector positive_cost;
  Vector negative_cost;
};

/// Returns the coefficients b that minimise the total loss of residuals - X b, where X holds the
/// columns of `design` and its offset is ignored. If the minimum is a set, b is near its centre.
///
/// The typical magnitude of the residuals at the minimum must be of order 1; they are then accurate
/// to about 1e-10. Only the sign of a residual matters, so outliers may be of any magnitude. The
/// solver is fastest if b is near 0.
Vector solve_quantile_regression(Predictor design, ConstSpan residuals, const CheckLoss& loss,
                                 const Execution& execution);

}  // namespace skewfit
