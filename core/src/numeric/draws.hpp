#pragma once

#include "base/random.hpp"

// Exact draws from standard distributions, each in a bounded expected time.

namespace skewfit {

double draw_normal(RandomStream& stream);

double draw_exponential(RandomStream& stream);

/// Gamma with unit scale. With a shape below about 0.02 the draw may underflow to 0.
double draw_gamma(RandomStream& stream, double shape);

/// The logarithm of a gamma draw, which does not underflow however small the shape is.
double draw_log_gamma(RandomStream& stream, double shape);

}  // namespace skewfit
