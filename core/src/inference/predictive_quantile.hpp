#pragma once

#include "base/numbers.hpp"
#include "skewfit/distribution.hpp"

namespace skewfit {

/// A normal error with mean 0 that is added to each row's Y or, if it is relative, to log Y.
struct EstimationError {
  Vector sd;
  bool is_relative = false;
};

/// For each row, the quantile of Y plus the estimation error with probability p < 1/2 in `tail`.
///
/// Returns the quantile of Y itself where that is an atom or the error's sd is NaN.
Vector compute_predictive_quantiles(const Distribution& distributions, const EstimationError& error,
                                    double p, Tail tail, const Execution& execution);

}  // namespace skewfit
