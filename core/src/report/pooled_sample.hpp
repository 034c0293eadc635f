#pragma once

#include "inference/estimator.hpp"
#include "report/ordered_sample.hpp"

// Transforms rows with different distributions to a common one, for pooled diagnostics.

namespace skewfit {

/// Values that are identically distributed under the model.
struct PooledSample {
  std::string label;  ///< The axis label of the values.
  OrderedSample sample;
  /// By name. The first is the model's own, and any others are rivals for the same values.
  std::vector<std::pair<std::string, Distribution>> distributions;
};

/// The rows with y > 0 and their conditional distributions, if there is an atom at zero. The
/// randomised residual of a zero is uninformative, so many zeros would mask a poor fit.
std::optional<Outcomes> select_positive_outcomes(const Outcomes& outcomes);

/// The quantile residuals, with the standard normal as their reference distribution.
PooledSample pool_residuals(const Outcomes& outcomes, std::uint64_t seed);

/// The response if all rows have one distribution, and its errors if their distributions differ
/// only in location or scale. Unset otherwise, and if the response is censored or truncated.
std::optional<PooledSample> pool_response(const Outcomes& outcomes, const std::string& response);

}  // namespace skewfit
