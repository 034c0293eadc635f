#include "family/tweedie/geometric_tails.hpp"

#include <algorithm>
#include <cmath>

#include "family/tweedie/jump_tails.hpp"
#include "family/tweedie/logit.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/geometric_tails.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/tweedie/mixture-inl.hpp"
#include "family/tweedie/tilt-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

using tweedie::GeometricProfile;
using tweedie::logit_of;
using tweedie::logit_of_jumps;

constexpr double tail_depth = 41;  // sums are truncated at a relative term size of exp(-tail_depth)

// (expm1(x) - x) / x^2 for |x| < 1/2
SKEWFIT_INLINE Lanes second_exp_ratio(const Lanes& x) {
  static constexpr auto series = tweedie::divided_difference_series<14>(0);
  return polynomial(x, series);
}

// log(expm1(x) / x), with all its digits near 0 and without overflow.
SKEWFIT_NOINLINE Lanes log_expm1_ratio(const Lanes& x) {
  return select(abs(x) < 0.5, log1p(x * second_exp_ratio(x)),
                max(x, 0) + log(-expm1(-abs(x)) / abs(x)));
}

// What an exponential of rate z / y adds to the lower tail beyond its Laplace transform at 1 / y,
// over z: P(2, z) / (z (1 + z)).
SKEWFIT_INLINE Lanes lower_remainder(const Lanes& z) {
  const Lanes e = exp(-z);
  return select(z < 0.5, e * z * second_exp_ratio(z), (1 - e) / z - e) / (1 + z);
}

// Intermediate values for one row.
template <class T>
struct Row {
  T log_t;
  T u;
  T c;
  T log_scale;        // log((p - 1) psi / |c|), which multiplies the sums
  T log_pole_weight;  // these two only where c > 0
  T pole_exponent;
  T log_transform;  // log E exp(-Y / y)
};

Row<Lanes> prepare_rows(const Lanes& l, const Lanes& log_psi, double power) {
  const Lanes log_unit = log_psi + std::log(power - 1);
  const Lanes log_t = l - log_unit;
  const Tilt<Lanes> tilt = compute_tilt(log_psi, exp(l), log_t, Lanes(power));
  const Lanes shift = softplus(-log_t);
  const Lanes log_exponent = select(log_t > 40, -l, log(shift) - log_unit) +
                             log_expm1_ratio(shift * ((power - 2) / (power - 1)));
  return {.log_t = log_t,
          .u = tilt.log_rho + log_t,
          .c = tilt.c,
          .log_scale = log_unit - tilt.log_c,
          .log_pole_weight = tilt.log_rho / (power - 1) + log_expm1_ratio(tilt.log_c) -
                             log_expm1_ratio(tilt.log_rho),
          .pole_exponent = tilt.pole_exponent,
          .log_transform = -softplus(log_exponent)};
}

double log_sum(double a, double b) {
  const double top = std::max(a, b);
  return top == -infinity ? top : top + std::log1p(std::exp(-std::abs(a - b)));
}

double log_upper_tail(const Row<double>& row, const MixingWeight<Lanes>& weight) {
  const double s = weight.s();
  const double breakpoint = std::min(row.log_t, 0.0);
  const double low = std::max({breakpoint - tail_depth / (1 - s),
                               std::min(row.u, breakpoint) - tail_depth / (1 + s),
                               std::min(row.u, 0.0) - tail_depth / s});
  const double shift = s * std::max({row.u, low - row.u, 0.0});
  const double log_size = std::max(row.log_t, 0.0);
  const double least = std::exp(-log_size);
  const Lanes sum =
      sum_over_v(low, weight.max_v, weight.step(), [&](const Lanes& v) SKEWFIT_INLINE_LAMBDA {
        return weight(v - row.u, shift - exp(v)) / (least + exp(breakpoint - v));
      });
  const double mixture =
      row.log_scale - log_size - shift + std::log(reduce_sum(sum)) - std::exp(row.log_t);
  return row.c > 0 ? log_sum(mixture, row.log_pole_weight - row.pole_exponent) : mixture;
}

// The lower tail is the Laplace transform plus a remainder whose terms are all positive.
double log_lower_tail(const Row<double>& row, const MixingWeight<Lanes>& weight) {
  const double s = weight.s();
  const double low = std::max(std::min(row.u, 0.0) - tail_depth / (1 + s),
                              std::min(-tail_depth / (2 - s), -(tail_depth + row.log_t) / (1 - s)));
  const double shift = s * std::abs(row.u);
  const double t = std::exp(row.log_t);
  const Lanes sum = sum_over_v(low, 4 + tail_depth / (1 + s), weight.step(),
                               [&](const Lanes& v) SKEWFIT_INLINE_LAMBDA {
                                 return weight(v - row.u, shift + v) * lower_remainder(t + exp(v));
                               });
  double rest = row.log_scale - shift + std::log(reduce_sum(sum));
  if (row.c > 0) {
    const double pole = row.pole_exponent * first_lane(lower_remainder(row.pole_exponent));
    rest = log_sum(rest, row.log_pole_weight + std::log(pole));
  }
  return log_sum(row.log_transform, rest);
}

double logit_of_mixture(const Row<double>& row, const MixingWeight<Lanes>& weight) {
  // The lower tail is from 1 to e times the transform.
  constexpr double log_small_transform = -2;
  return row.log_transform < log_small_transform ? logit_of(log_lower_tail(row, weight))
                                                 : -logit_of(log_upper_tail(row, weight));
}

void geometric_logits(const GeometricProfile& profile, ConstSpan l, ConstSpan log_psi,
                      MutableSpan out) {
  const double power = profile.power();
  const double shape = (2 - power) / (power - 1);
  const MixingWeight<Lanes> for_positive_c(power, true);
  const MixingWeight<Lanes> for_negative_c(power, false);
  for (std::size_t start = 0; start < l.size(); start += Lanes::size) {
    const Row<Lanes> lanes = prepare_rows(load(l, start), load(log_psi, start), power);
    for (std::size_t j = 0; j < Lanes::size && start + j < l.size(); ++j) {
      const auto at = [j](const Lanes& x) SKEWFIT_INLINE_LAMBDA { return to_array(x)[j]; };
      const Row<double> row{at(lanes.log_t),
                            at(lanes.u),
                            at(lanes.c),
                            at(lanes.log_scale),
                            at(lanes.log_pole_weight),
                            at(lanes.pole_exponent),
                            at(lanes.log_transform)};
      const std::size_t i = start + j;
      if (row.c > 0 && row.u >= profile.pole_threshold()) {
        // Where pole_exponent underflows near y = 0, the distribution is exponential.
        out[i] = l[i] < -700 && row.pole_exponent < 1e-300
                     ? l[i]
                     : -logit_of(row.log_pole_weight - row.pole_exponent);
      } else if (profile.uses_jump_series()) {
        out[i] = logit_of_jumps({.count = tweedie::CountDistribution::geometric,
                                 .log_mean_count = -log_psi[i] - std::log(2 - power),
                                 .shape = shape,
                                 .log_t = row.log_t,
                                 .log_peak = row.u - std::log(shape)},
                                l[i] < 0);
      } else {
        out[i] = logit_of_mixture(row, row.c > 0 ? for_positive_c : for_negative_c);
      }
    }
  }
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(geometric_logits);

void tweedie::compute_cdf_logits(const GeometricProfile& profile, ConstSpan l, ConstSpan log_psi,
                                 MutableSpan out) {
  SKEWFIT_DISPATCH(geometric_logits)(profile, l, log_psi, out);
}

}  // namespace skewfit
#endif
