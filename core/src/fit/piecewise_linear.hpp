#pragma once

#include <optional>

#include "fit/optimization_problem.hpp"

// At a peak power of 1 with exponential tails, the log-likelihood is piecewise linear in the
// location. Given the scale and the skew, its maximum is that of a quantile regression.

namespace skewfit {

/// True if that holds, and the optimal location does not depend on the other parameters that
/// `settings` leaves free, so that one linear programme gives the global maximum.
bool is_linear_programme(const OptimizationProblem& optimization, EvaluationSettings settings);

/// That maximum, from any `start`. Unset if the other parameters do not converge.
std::optional<LocalOptimum> solve_linear_programme(const OptimizationProblem& optimization,
                                                   Vector start, SolverStage stage);

/// If the log-likelihood is piecewise linear, alternates the linear programme for the location with
/// Newton's method for the other parameters, until the location is optimal given those.
void refine_piecewise_linear(const OptimizationProblem& optimization, LocalOptimum& optimum);

}  // namespace skewfit
