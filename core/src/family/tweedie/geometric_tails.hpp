#pragma once

#include "family/tweedie/geometric_profile.hpp"

namespace skewfit::tweedie {

/// The logit of the geometric Tweedie CDF for p > 1, at finite l. psi may be 0.
void compute_cdf_logits(const GeometricProfile& profile, ConstSpan l, ConstSpan log_psi,
                        MutableSpan out);

}  // namespace skewfit::tweedie
