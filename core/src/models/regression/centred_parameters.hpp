#pragma once

#include "inference/covariance.hpp"

namespace skewfit {

/// The mean, sd and skewness of a skew-normal fit with delta-method standard errors, in the columns
/// name, estimate and std_error. Unlike the direct parameters, these stay regular as slant -> 0.
///
/// `loc` is the index of the location or intercept. The scale and slant are the last two estimates.
Table compute_centred_parameters(const Fit& fit, std::size_t loc, const Covariance& covariance);

}  // namespace skewfit
