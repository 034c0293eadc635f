#include "family/tweedie/geometric_profile.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/geometric_profile.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/tweedie/mixture-inl.hpp"
#include "numeric/gamma-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

using tweedie::DerivativeOrder;
using tweedie::Expansion;
using tweedie::GeometricProfile;

void store_coefficients(double power, GeometricProfile::Coefficients& coefficients) {
  const auto p = variable<0>(power);
  const auto s = abs(p - 2) / (p - 1);
  for (std::size_t i = 0; i < coefficients.size(); i += Lanes::size) {
    const Lanes n = lane_indices() + static_cast<double>(i + 1);
    const auto term = n * square(s) * exp(-log_factorial(n * s));
    const LaneArray value = to_array(term.value);
    const LaneArray slope = to_array(first<0>(term));
    const LaneArray curvature = to_array(second<0, 0>(term));
    for (std::size_t j = 0; j < Lanes::size; ++j) {
      coefficients[i + j] = {.value = value[j], .p = slope[j], .pp = curvature[j]};
    }
  }
}

// The log of tau M less its pole, which is the integral of k(v - u) exp(v - e^v).
template <class U, class P>
Expansion log_mixture(const U& u, const P& p, bool positive_c) {
  const MixingWeight<P> weight(p, positive_c);
  const double at = first_lane(value_of(u));
  const double shift = weight.s() * std::max(at, 0.0);
  const auto sum = sum_over_v(
      -43 / (1 + weight.s()), weight.max_v, weight.step(),
      [&](const Lanes& v) SKEWFIT_INLINE_LAMBDA { return weight(v - u, v - exp(v) + shift); });
  const auto of = [](const auto& entry)
                      SKEWFIT_INLINE_LAMBDA { return reduce_sum(as_lanes(entry)); };
  // With the pole this is log(tau + exp(-tau) sum), in which u enters the second term twice.
  const double tau = positive_c ? std::exp(at) : 0;
  const double scale = positive_c ? std::exp(-tau - shift) : 1;
  const double mass = of(value_of(sum));
  const double mass_x = of(first<0>(sum)) - tau * mass;
  const double mass_xx = of(second<0, 0>(sum)) - tau * (of(first<0>(sum)) + mass_x + mass);
  const double whole = tau + scale * mass;

  Expansion f{.value = std::log(whole) - (positive_c ? 0 : shift),
              .x = (tau + scale * mass_x) / whole,
              .p = scale * of(first<1>(sum)) / whole};
  f.xx = (tau + scale * mass_xx) / whole - square(f.x);
  f.xp = scale * of(second<1, 0>(sum) - tau * as_lanes(first<1>(sum))) / whole - f.x * f.p;
  f.pp = scale * of(second<1, 1>(sum)) / whole - square(f.p);
  return f;
}

Expansion mixture_profile(double u, double power, bool positive_c, DerivativeOrder order) {
  if (order == DerivativeOrder::value) return log_mixture(Lanes(u), Lanes(power), positive_c);
  if (order == DerivativeOrder::dispersion)
    return log_mixture(variable<0>(u), Lanes(power), positive_c);
  return log_mixture(variable<0>(u), variable<1>(power), positive_c);
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(store_coefficients);
SKEWFIT_EXPORT(mixture_profile);

namespace tweedie {
namespace {

// Jumps with shape > 4 make the density oscillate. Returns the decay rate of the oscillation in
// tau.
double compute_oscillation_decay(double shape) {
  return shape > 4 ? 2 * square(std::sin(std::numbers::pi / shape)) : 1;
}

double compute_u(double w) {
  constexpr double compression_scale = GeometricProfile::compression_scale;
  return w < 0 ? -compression_scale * std::expm1(-w / compression_scale) : w;
}

double jump_shape(double power) { return (2 - power) / (power - 1); }

}  // namespace

GeometricProfile::GeometricProfile(double power)
    : power_(power),
      pole_threshold_(std::log((40 + std::log(std::max(1.0, jump_shape(power)))) /
                               compute_oscillation_decay(jump_shape(power)))),
      for_positive_c_(
          [this](double w, DerivativeOrder order) { return at_positive_c(compute_u(w), order); },
          power),
      for_negative_c_(
          [power](double w, DerivativeOrder order) {
            return SKEWFIT_DISPATCH(mixture_profile)(compute_u(w), power, false, order);
          },
          power) {
  if (power <= 1.5) {
    series_.emplace(CountDistribution::geometric, power);
  } else {
    SKEWFIT_DISPATCH(store_coefficients)(power, coefficients_);
  }
}

Expansion GeometricProfile::at_positive_c(double u, DerivativeOrder order) const {
  if (u >= pole_threshold_) return {.value = u, .x = 1};
  if (!series_) return SKEWFIT_DISPATCH(mixture_profile)(u, power_, true, order);
  // The sum peaks at n* = tau / a.
  const double c = 1 / (power_ - 1);
  const double d = 1 / (2 - power_);
  return substitute(series_->log_sum(u - std::log(jump_shape(power_)), order), 1, c + d,
                    d * d - c * c);
}

}  // namespace tweedie
}  // namespace skewfit
#endif
