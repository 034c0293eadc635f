#pragma once

#include "base/random.hpp"

namespace skewfit {

/// An exact Poisson count, in a bounded expected time for any mean.
double draw_poisson(RandomStream& stream, double mean);

}  // namespace skewfit
