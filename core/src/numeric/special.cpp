#include "numeric/special.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#define SKEWFIT_DISPATCHED_FILE "numeric/special.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "numeric/incomplete-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

SKEWFIT_INLINE LogTails<Lanes> make_log_tails(double p) { return {std::log(p), std::log1p(-p)}; }

double one_normal_quantile(double p) { return first_lane(normal_quantile(make_log_tails(p))); }

double one_gamma_log_upper_tail(double a, double x) {
  return first_lane(gamma_log_tails(a, {x, std::log(x)}).upper);
}

double one_gamma_log_quantile(double a, double p) {
  return first_lane(gamma_log_quantile(a, make_log_tails(p)));
}

double one_beta_log_upper_tail(double a, double v, double t) {
  return first_lane(beta_log_tails(a, v, {t, std::log(t)}).upper);
}

double one_beta_log_upper_quantile(double a, double v, double p) {
  const LogTails<Lanes> at = make_log_tails(p);
  return first_lane(beta_log_quantile(a, v, {at.upper, at.lower}));
}

double one_log_gamma_ratio(double a, double v) {
  return first_lane(log_gamma_ratio(Lanes(a), Lanes(v)));
}

// The value and two derivatives.
std::array<double, 3> one_stirling_remainder(double x) {
  const auto f = stirling_remainder(variable<0>(x));
  return {first_lane(f.value), first_lane(first<0>(f)), first_lane(second<0, 0>(f))};
}

double one_log_gamma(double x) { return first_lane(log_gamma(Lanes(x))); }

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(one_normal_quantile);
SKEWFIT_EXPORT(one_gamma_log_upper_tail);
SKEWFIT_EXPORT(one_gamma_log_quantile);
SKEWFIT_EXPORT(one_beta_log_upper_tail);
SKEWFIT_EXPORT(one_beta_log_upper_quantile);
SKEWFIT_EXPORT(one_log_gamma_ratio);
SKEWFIT_EXPORT(one_stirling_remainder);
SKEWFIT_EXPORT(one_log_gamma);

double normal_cdf(double x) { return 0.5 * std::erfc(-x / std::numbers::sqrt2); }

double normal_quantile(double p) { return SKEWFIT_DISPATCH(one_normal_quantile)(p); }

double chi_square_upper_tail(double x, double df) {
  if (x <= 0) return 1;
  return std::exp(SKEWFIT_DISPATCH(one_gamma_log_upper_tail)(df / 2, x / 2));
}

double chi_square_quantile(double p, double df) {
  if (p == 1) return infinity;
  return 2 * std::exp(SKEWFIT_DISPATCH(one_gamma_log_quantile)(df / 2, p));
}

double scaled_f_upper_tail(double x, double df, double residual_df) {
  if (x <= 0) return 1;
  return std::exp(SKEWFIT_DISPATCH(one_beta_log_upper_tail)(df / 2, 2 / residual_df, x / 2));
}

// T^2 / 2 is q G(1/2) / G(q) with q = df / 2.
double student_quantile(double p, double df) {
  if (p == 0 || p == 1) return std::copysign(infinity, p - 0.5);
  const double two_sided_p = 2 * std::min(p, 1 - p);
  const double log_t = SKEWFIT_DISPATCH(one_beta_log_upper_quantile)(0.5, 2 / df, two_sided_p);
  return std::copysign(std::numbers::sqrt2 * std::exp(log_t / 2), p - 0.5);
}

// std::lgamma writes to a global variable, so threads cannot share it.
double log_gamma(double x) { return SKEWFIT_DISPATCH(one_log_gamma)(x); }

double digamma(double x) {
  return std::log(x) - 0.5 / x + SKEWFIT_DISPATCH(one_stirling_remainder)(x)[1];
}

double trigamma(double x) { return (1 + 0.5 / x) / x + trigamma_remainder(x); }

double trigamma_remainder(double x) { return SKEWFIT_DISPATCH(one_stirling_remainder)(x)[2]; }

double log_gamma_ratio(double a, double v) { return SKEWFIT_DISPATCH(one_log_gamma_ratio)(a, v); }

}  // namespace skewfit
#endif
