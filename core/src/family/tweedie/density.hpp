#pragma once

#include "family/tweedie/correction.hpp"
#include "family/tweedie/parameters.hpp"

// The Tweedie density for p > 1, as the saddle-point density times a correction:
//
//   log f = -G - (log(2 pi) + z) / 2 - log(y) + h(z),   and   log P(Y = 0) = -1 / (b psi).

namespace skewfit::tweedie {

/// The log density, and those derivatives that `order` asks for.
void compute_derivatives(const SaddlePointCorrection& correction, bool use_table,
                         DerivativeOrder order, ConstSpan y, const Parameters& parameters,
                         Tile& out);

}  // namespace skewfit::tweedie
