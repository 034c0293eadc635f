#pragma once

#include "fit/fit.hpp"
#include "fit/search_result.hpp"

namespace skewfit {

/// Sets the status of `fit`, with warnings that explain any status but "converged". `fit` must have
/// its estimates and their gradients; the gradient of an estimate without a standard error is
/// cleared. `loglik_shift` converts a log-likelihood from working units to data units.
void diagnose_convergence(const OptimizationProblem& optimization,
                          const SearchResult& search_result, double loglik_shift, Fit& fit);

}  // namespace skewfit
