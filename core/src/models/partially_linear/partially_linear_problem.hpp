#pragma once

#include <optional>

#include "fit/regression_problem.hpp"
#include "models/partially_linear/lagged_series.hpp"
#include "models/partially_linear/parametric_start.hpp"

namespace skewfit {

/// How the kernel step changes the parametric start.
enum class Adjustment { additive, multiplicative, none };

/// A partially linear autoregression, already validated. See lagged_series.hpp.
struct PartiallyLinearProblem {
  const Family* family;
  ParametricStart parametric_start;
  PartiallyLinearLags lags;
  Adjustment adjustment = Adjustment::additive;
  Algorithm algorithm = Algorithm::newton;

  /// NaN unless it is given.
  double bandwidth = not_a_number;
  double beta = not_a_number;
  double rho = not_a_number;
  ParameterVector fixed = RegressionProblem::nothing_fixed;

  Execution execution;
};

}  // namespace skewfit
