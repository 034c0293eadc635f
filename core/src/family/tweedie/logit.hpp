#pragma once

#include <algorithm>
#include <cmath>

namespace skewfit::tweedie {

/// log(P / (1 - P)) from log P. The logit preserves the relative accuracy of both tails.
inline double logit_of(double log_p) { return log_p - std::log(-std::expm1(std::min(log_p, 0.0))); }

}  // namespace skewfit::tweedie
