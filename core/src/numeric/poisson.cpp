#include "numeric/poisson.hpp"

#include <cmath>

#define SKEWFIT_DISPATCHED_FILE "numeric/poisson.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "numeric/incomplete-inl.hpp"
#include "numeric/normal-inl.hpp"
#include "numeric/poisson-inl.hpp"

SKEWFIT_TARGET_BEGIN

Lanes poisson_log_mass(const Lanes& count, const Magnitude& mean) {
  const Lanes n = max(count, 1);
  const Lanes log_n = log(n);
  const Lanes log_peak = -0.5 * log_n - log_root_two_pi - stirling_remainder(n);
  return select(count == 0, -mean.value, log_peak - n * compute_gamma_offset(n, log_n, mean).drop);
}

LogTails<Lanes> poisson_log_tails(const Lanes& count, const Magnitude& mean) {
  const LogTails<Lanes> wait = gamma_log_tails(count + 1, mean);
  return {wait.upper, wait.lower};
}

// Exponential search from the Cornish-Fisher approximation until the quantile is bracketed, then
// bisection.
Lanes poisson_quantile(const LogTails<Lanes>& at, const Magnitude& mean) {
  const Lanes z = normal_quantile(at);
  const Mask from_below = at.lower < at.upper;
  // A probability within rounding error of the CDF at a count must return that count.
  constexpr double tolerance = 1e-13;

  Lanes count = max(floor(mean.value + z * sqrt(mean.value) + (z * z + 2) / 6), 0);
  Lanes lower_bracket = -1;
  Lanes upper_bracket = infinity;
  Lanes stride = max(1, floor(epsilon * count));
  for (Mask active = is_finite(count); any(active); stride *= 2) {
    const LogTails<Lanes> tails = poisson_log_tails(select(active, count, 0), mean);
    const Mask reaches_target = select(from_below, at.lower * (1 + tolerance) - tails.lower,
                                       tails.upper - at.upper * (1 - tolerance)) <= 0;
    upper_bracket = select(active & reaches_target, count, upper_bracket);
    lower_bracket = select(active & !reaches_target, count, lower_bracket);
    const Lanes middle = floor(0.5 * (lower_bracket + upper_bracket));
    count = select(reaches_target, max(count - stride, middle), min(count + stride, middle));
    active = active & (count > lower_bracket) & (count < upper_bracket);
  }
  return upper_bracket;
}

namespace {

double one_log_mass(double count, double mean) {
  return first_lane(poisson_log_mass(count, {mean, std::log(mean)}));
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(one_log_mass);

namespace {

double draw_by_inversion(RandomStream& stream, double mean) {
  double count = 0;
  double mass = std::exp(-mean);
  for (double rest = stream.draw_uniform() - mass; rest > 0 && mass > 0; rest -= mass) {
    mass *= mean / ++count;
  }
  // The rounded masses can sum to less than 1; redraw if the uniform exceeds their sum.
  return mass > 0 ? count : draw_by_inversion(stream, mean);
}

// Transformed rejection with a squeeze (Hormann 1993), for a mean of at least 10.
double draw_by_rejection(RandomStream& stream, double mean) {
  const double b = 0.931 + 2.53 * std::sqrt(mean);
  const double a = -0.059 + 0.02483 * b;
  const double squeeze = 0.9277 - 3.6224 / (b - 2);
  const double hat = 1.1239 + 1.1328 / (b - 3.4);
  while (true) {
    const double u = stream.draw_uniform() - 0.5;
    const double v = stream.draw_uniform();
    const double edge = 0.5 - std::abs(u);
    const double count = std::floor((2 * a / edge + b) * u + mean + 0.43);
    if (edge >= 0.07 && v <= squeeze) return count;
    if (count < 0 || (edge < 0.013 && v > edge)) continue;
    if (std::log(v * hat / (a / square(edge) + b)) <= SKEWFIT_DISPATCH(one_log_mass)(count, mean)) {
      return count;
    }
  }
}

}  // namespace

double draw_poisson(RandomStream& stream, double mean) {
  if (mean * square(epsilon) > 1) return mean;  // the standard deviation is below one ulp
  return mean < 10 ? draw_by_inversion(stream, mean) : draw_by_rejection(stream, mean);
}

}  // namespace skewfit
#endif
