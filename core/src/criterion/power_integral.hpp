#pragma once

#include "criterion/criterion.hpp"

// K, the integral of f^(1 + h), which centres the Lq-likelihood.
//
// It does not depend on a location, and a scale s divides it by s^h. So one quadrature of the
// distribution with scale 1 serves every row, and gives the derivatives in the shapes too. A
// Tweedie-like distribution is its mean times one with mean 1 and dispersion * mean^(power - 2);
// where that differs between rows, K is interpolated in its logarithm. An atom adds its mass^(1 +
// h), which no scale divides.

namespace skewfit {

/// Takes K / (1 + h) from each row's term. It is undefined where K is infinite.
std::unique_ptr<Criterion> make_centring(const Family& family, double h, double log_unit);

/// The h from which on K is infinite, because the density is unbounded at 0. Infinite if there is
/// none. The Lq estimate has a finite variance only below half of it. Only shapes are read.
double compute_max_tilt(const Family& family, const ParameterVector& point);

/// True if the centred criterion uses the density of log y: when the scale of a positive
/// distribution varies by row. K is then constant. Otherwise a row with a tiny fitted scale would
/// have a large influence through its K, even with weight 0.
bool uses_log_response(const FamilyInfo& info, bool size_varies);

/// The parameter that multiplies the response: a scale, a mean, or the mean of the logarithm.
std::size_t get_scale_parameter(const FamilyInfo& info);

}  // namespace skewfit
