#pragma once

#include "family/tweedie/correction.hpp"

namespace skewfit::tweedie {

/// The logit of the Tweedie CDF for p > 1, at finite l. It needs no adaptive integral.
void compute_cdf_logits(const SaddlePointCorrection& correction, ConstSpan l, ConstSpan log_psi,
                        MutableSpan out);

}  // namespace skewfit::tweedie
