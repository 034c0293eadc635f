#pragma once

#include <string_view>

#include "inference/covariance.hpp"

namespace skewfit {

/// Applies induced smoothing (Brown and Wang 2005) to the model-based standard errors of the
/// location's coefficients and of the skew, if the family's fitted peak power is below 2.
///
/// Asymptotic errors divide by the slope of the expected score at the true location. At a sharp
/// peak that slope falls quickly with the distance from it, so induced smoothing averages it over
/// the sampling error of the fitted location. For a Laplace median this adds 1.6 / sqrt(n) to the
/// relative variance.
///
/// The location's coefficients are the estimates before the scale, or before a GARCH model's omega.
/// A fit with a formula for a shape is left unchanged.
void apply_induced_smoothing(std::string_view family_name, const Covariance& covariance, Fit& fit);

}  // namespace skewfit
