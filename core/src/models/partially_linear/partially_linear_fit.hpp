#pragma once

#include "fit/fit.hpp"
#include "models/partially_linear/partially_linear_problem.hpp"

namespace skewfit {

/// A fitted partially linear autoregression.
struct PartiallyLinearFit {
  /// Its estimates are beta, rho if the model has one, the scale and the shapes.
  Fit fit;
  Grid grid;
  Vector curve;
  Vector theta;  ///< Those of the parametric start that is nearest to the curve.
};

/// Chooses the bandwidth and an initial rho by cross-validation, maximises the likelihood of the
/// partial residuals, and updates the curve by one scoring step. Time and memory are linear in the
/// row count.
PartiallyLinearFit fit_partially_linear(const PartiallyLinearProblem& problem, ConstSpan y);

/// The distribution with this scale and these shapes that has mean 0 or, if it has no mean, median
/// 0.
ParameterVector make_centred_distribution(const Family& family, ConstSpan scale_and_shapes);

}  // namespace skewfit
