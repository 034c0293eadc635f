#pragma once

#include <cstddef>

#include "base/numbers.hpp"

namespace skewfit {

/// The p-value of a statistic that is large under the alternative, from its simulated null values.
struct SimulatedPValue {
  double p_value = not_a_number;
  /// The null values that are not NaN.
  std::size_t replicate_count = 0;
  bool is_extrapolated = false;
};

/// (1 + b) / (1 + m), where b of the m null values are at least as large as `statistic`. This holds
/// its level for any m (Barnard 1963; Hope 1968). NaN if `statistic` is, or if m is 0.
SimulatedPValue compute_monte_carlo_p_value(double statistic, ConstSpan null_values);

/// The same, but not bounded below by 1 / (1 + m): beyond the largest null value it follows a
/// Pareto tail that is fitted to the largest ones (Hill 1975; Weissman 1978). The level is exact
/// for a Pareto tail, and conservative for a lighter one such as that of a chi-square distribution.
SimulatedPValue extrapolate_p_value(double statistic, ConstSpan null_values);

}  // namespace skewfit
