#pragma once

#include <memory>

#include "fit/fit.hpp"
#include "fit/optimization_problem.hpp"

namespace skewfit {

/// The consistent, bias-corrected fit: the parameters under which the raw estimates are the
/// criterion's probability limit. `raw` is the fit at `optimum`, and `optimization` uses the
/// criterion.
Fit correct_lid_bias(const OptimizationProblem& optimization,
                     std::shared_ptr<const Criterion> criterion, LocalOptimum optimum, Fit raw);

}  // namespace skewfit
