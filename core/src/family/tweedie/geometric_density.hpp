#pragma once

#include "family/tweedie/geometric_profile.hpp"
#include "family/tweedie/parameters.hpp"

namespace skewfit::tweedie {

/// The geometric Tweedie log density for p > 1, and those derivatives that `order` asks for. A
/// dispersion of 0 gives the exponential distribution.
void compute_derivatives(const GeometricProfile& profile, bool use_table, DerivativeOrder order,
                         ConstSpan y, const Parameters& parameters, Tile& out);

}  // namespace skewfit::tweedie
