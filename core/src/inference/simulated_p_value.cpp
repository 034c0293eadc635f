#include "inference/simulated_p_value.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>

namespace skewfit {
namespace {

// Discrete statistics tie exactly, up to this relative rounding error.
constexpr double tie_tolerance = 1e-9;

// The tail is fitted to the largest tenth of the null values, but to no fewer than this many.
constexpr std::size_t min_tail_count = 8;

}  // namespace

SimulatedPValue compute_monte_carlo_p_value(double statistic, ConstSpan null_values) {
  const double threshold =
      std::min(statistic * (1 - tie_tolerance), statistic * (1 + tie_tolerance));
  const std::size_t count =
      std::ranges::count_if(null_values, [](double x) { return !std::isnan(x); });
  const auto exceedance_count =
      std::ranges::count_if(null_values, [=](double x) { return x >= threshold; });
  if (count == 0 || std::isnan(statistic)) return {.replicate_count = count};
  return {static_cast<double>(1 + exceedance_count) / static_cast<double>(1 + count), count};
}

// Values are measured from the median, so that the result is invariant to location (Araujo Santos,
// Fraga Alves and Gomes 2006). Under a Pareto tail, the k log excesses over the (k + 1)-th largest
// value are independent exponentials with sum s. So is the log excess e of a new maximum over the
// old one, and P(e > x) = (1 + x / s)^-k, which includes the error of Hill's estimate s / k.
SimulatedPValue extrapolate_p_value(double statistic, ConstSpan null_values) {
  SimulatedPValue result = compute_monte_carlo_p_value(statistic, null_values);
  Vector sorted;
  std::ranges::copy_if(null_values, std::back_inserter(sorted),
                       [](double x) { return !std::isnan(x); });
  std::ranges::sort(sorted, std::greater{});
  const std::size_t tail_count = std::max(sorted.size() / 10, min_tail_count);
  if (sorted.size() < 4 * tail_count || !(statistic > sorted[0])) return result;

  const double median = sorted[sorted.size() / 2];
  const auto compute_log_excess = [=](double x, double base) {
    return std::log((x - median) / (base - median));
  };
  double excess_sum = 0;
  for (std::size_t i = 0; i < tail_count; ++i) {
    excess_sum += compute_log_excess(sorted[i], sorted[tail_count]);
  }
  if (!(excess_sum > 0) || std::isinf(excess_sum)) return result;
  result.p_value *= std::pow(1 + compute_log_excess(statistic, sorted[0]) / excess_sum,
                             -static_cast<double>(tail_count));
  result.is_extrapolated = true;
  return result;
}

}  // namespace skewfit
