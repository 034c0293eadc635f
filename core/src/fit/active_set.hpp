#pragma once

#include <optional>

#include "fit/optimization_problem.hpp"

namespace skewfit {

/// An approximation of a large regression near x on an active set of rows (after Portnoy and
/// Koenker 1997).
///
/// Only rows near the mode can cross it, so only they are kept. The sum over the others is smooth,
/// and is replaced by a QuadraticSurrogate. Unset if the active set would exceed a quarter of the
/// rows.
std::optional<OptimizationProblem> make_active_set_problem(const OptimizationProblem& optimization,
                                                           ConstSpan x,
                                                           EvaluationSettings settings);

}  // namespace skewfit
