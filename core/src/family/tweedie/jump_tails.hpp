#pragma once

#include "family/tweedie/expansion.hpp"

namespace skewfit::tweedie {

/// A compound sum of gamma jumps with unit scale, and the point t > 0 at which to evaluate its CDF.
struct Jumps {
  CountDistribution count;
  double log_mean_count;
  double shape;
  double log_t;
  double log_peak;  ///< Of the number of jumps that is likeliest to add up to t.
};

/// The logit of P(sum <= t), by summing incomplete gamma functions outwards from the peak.
/// `below_mean` tells which tail to try first.
double logit_of_jumps(const Jumps& jumps, bool below_mean);

}  // namespace skewfit::tweedie
