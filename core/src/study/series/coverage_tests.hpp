#pragma once

#include <array>

#include "base/numbers.hpp"
#include "skewfit/estimate.hpp"

namespace skewfit {

/// Backtests of value-at-risk and expected-shortfall forecasts at the tail probability p.
///
///   kupiec        The proportion of breaches is p, by likelihood ratio (Kupiec 1995).
///   independence  A breach does not change the chance of one on the next day
///                 (Christoffersen 1998).
///   conditional   Both at once: the sum of their statistics.
///   shortfall     Breaches are as many and as deep as forecast (Du and Escanciano 2017). The
///                 statistic is positive if the risk was understated.
///
/// `breaches` is 1 on a day beyond the value at risk, 0 on another, and NaN on a day with no
/// forecast. `tails` holds each day's forecast probability of an outcome at least as far out.
///
/// The asymptotic distributions need many breaches: on 250 days at 1%, the size of Kupiec's test is
/// twice its nominal level. So if fewer than 100 are expected, the p-values are simulated, and that
/// of independence is an exact permutation p-value.
std::array<Test, 4> run_coverage_tests(ConstSpan breaches, ConstSpan tails, double p);

}  // namespace skewfit
