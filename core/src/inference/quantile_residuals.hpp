#pragma once

#include <cstdint>

#include "inference/estimator.hpp"

namespace skewfit {

/// The normal quantile of each row's fitted CDF (Dunn and Smyth 1996), which is standard normal
/// under the model. For an atom or a censored row the CDF value is drawn uniformly from the
/// interval that it covers. A truncated row uses its truncated distribution.
Vector compute_randomized_quantile_residuals(const Outcomes& outcomes, std::uint64_t seed);

}  // namespace skewfit
