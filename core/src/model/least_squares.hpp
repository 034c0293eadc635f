#pragma once

#include "model/linear_predictor_model.hpp"

namespace skewfit {

/// X'WX as the curvature and X'W(y - offset) as the gradient, for a model with one predictor.
/// W holds the counts times `weight`. An empty `y` is 0, and an empty `weight` is 1.
Derivatives compute_normal_equations(const LinearPredictorModel& model, ConstSpan y = {},
                                     ConstSpan weight = {});

/// The variables that minimise the weighted sum of (y - index)^2.
Vector solve_least_squares(const LinearPredictorModel& model, ConstSpan y, ConstSpan weight = {});

}  // namespace skewfit
