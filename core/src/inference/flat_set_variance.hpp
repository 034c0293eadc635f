#pragma once

#include "inference/covariance.hpp"

namespace skewfit {

/// Adds d d' / 3 to the covariance for each d in `linear.flat_directions`: the mean square of a
/// uniform distribution on the flat set. A 95% Wald interval then covers that set.
void add_flat_set_variance(const CovarianceInputs& linear, Covariance& covariance);

}  // namespace skewfit
