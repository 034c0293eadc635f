#include "family/tweedie/tails.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "family/tweedie/descent.hpp"
#include "family/tweedie/jump_tails.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/tails.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/tweedie/deviance-inl.hpp"
#include "numeric/normal-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

void deviances(double power, ConstSpan l, ConstSpan log_psi, MutableSpan out) {
  const Deviance deviance(power);
  for (std::size_t i = 0; i < l.size(); i += Lanes::size) {
    const Lanes x = load(l, i);
    const auto parts =
        deviance({exp(x), expm1(x), x}, psi_from_log(load(log_psi, i)), Lanes(power));
    store(parts.g * parts.weight, out, i);
  }
}

// At power 3 the lower tail is Phi(a) + exp(2 / psi) Phi(-b), where a^2 / 2 is the deviance and
// b^2 = a^2 + 4 / psi (Shuster 1968). The logit is NaN where the upper tail is lost by subtraction.
void inverse_gaussian_logits(ConstSpan l, ConstSpan log_psi, ConstSpan deviance, MutableSpan out) {
  constexpr double min_upper_fraction = 0.03;
  for (std::size_t i = 0; i < l.size(); i += Lanes::size) {
    const Lanes g = load(deviance, i);
    const Mask left = load(l, i) < 0;
    const Lanes first = scaled_normal_tail(sqrt(2 * g));
    const Lanes second = scaled_normal_tail(sqrt(2 * g + 4 * exp(-load(log_psi, i))));
    const Lanes log_near = log(first + select(left, second, -second)) - g;
    const Lanes far = -expm1(log_near);
    const Lanes logit = log_near - log(far);
    const Lanes upper_fraction = select(left, far, 1 - second / first);
    store(select(upper_fraction > min_upper_fraction, select(left, logit, -logit), not_a_number),
          out, i);
  }
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(deviances);
SKEWFIT_EXPORT(inverse_gaussian_logits);

namespace tweedie {
namespace {

// In the bulk of the distribution the density's own terms give the lower tail, several times faster
// than incomplete gamma functions do, and the upper tail is large enough to follow by subtraction.
std::optional<double> compute_central_logit(const Series& series, const Jumps& jumps,
                                            double deviance) {
  // The terms' rounding errors grow like 1 / (p - 1), and the subtraction magnifies them.
  const double min_upper_fraction = std::clamp(0.02 / (series.power() - 1), 0.04, 0.5);
  if (jumps.log_t < -20 || jumps.log_t > 5 || std::abs(jumps.log_mean_count) > 30 || deviance > 5) {
    return std::nullopt;
  }
  const double mean_count = std::exp(jumps.log_mean_count);
  const double below = std::exp(-deviance) *
                       series.sum_below(jumps.log_peak, std::exp(jumps.log_t)) *
                       std::sqrt((2 - series.power()) / (2 * std::numbers::pi));
  const double atom = std::exp(-mean_count);
  const double rest = atom < 0.5 ? 1 - atom : -std::expm1(-mean_count);
  if (rest - below < min_upper_fraction * rest) return std::nullopt;
  return std::log((atom + below) / (rest - below));
}

}  // namespace

void compute_cdf_logits(const SaddlePointCorrection& correction, ConstSpan l, ConstSpan log_psi,
                        MutableSpan out) {
  const double power = correction.power();
  TileBuffer deviance;
  SKEWFIT_DISPATCH(deviances)(power, l, log_psi, deviance.first(l.size()));
  if (power == 3) {
    SKEWFIT_DISPATCH(inverse_gaussian_logits)(l, log_psi, deviance.first(l.size()), out);
  }
  for (std::size_t i = 0; i < l.size(); ++i) {
    if (power == 3 && std::isfinite(out[i])) continue;
    const double z = log_psi[i] + (power - 2) * l[i];
    if (deviance[i] > 1e20) {  // whatever multiplies exp(-G) is lost in rounding
      out[i] = std::copysign(deviance[i], l[i]);
    } else if (const auto& series = correction.series(); series && correction.uses_series(z)) {
      const Jumps jumps{.count = CountDistribution::poisson,
                        .log_mean_count = correction.log_peak(log_psi[i]),
                        .shape = (2 - power) / (power - 1),
                        .log_t = l[i] + correction.log_n(log_psi[i]),
                        .log_peak = correction.log_peak(z)};
      const std::optional<double> central_logit =
          compute_central_logit(*series, jumps, deviance[i]);
      out[i] = central_logit ? *central_logit : logit_of_jumps(jumps, l[i] < 0);
    } else {
      out[i] = integrate_logit(correction.contour(), correction.log_n(z), l[i], deviance[i]);
    }
  }
}

}  // namespace tweedie
}  // namespace skewfit
#endif
