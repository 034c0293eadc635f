// Functions on lanes against long double, and jets against differences, on every CPU target.

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>

#include "base/random.hpp"
#include "simd/targets.hpp"

#define SKEWFIT_DISPATCHED_FILE "simd/elementary_test.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "numeric/gamma-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

// x shares its batch with ordinary values, as it would in a column.
std::array<double, 6> elementary_values(double x) {
  const Lanes v = select(first_lanes_mask(1), x, 0.5);
  return {first_lane(exp(v)),   first_lane(expm1(v)),     first_lane(log(v)),
          first_lane(log1p(v)), first_lane(log1m_exp(v)), first_lane(softplus(v))};
}

double residual_of(double c, double a, double b) { return first_lane(product_residual(c, a, b)); }

// A formula with every primitive in it: the value, then the gradient, then the packed Hessian.
std::array<double, 6> jet_of_formula(double at_x, double at_y) {
  const auto x = variable<0>(at_x);
  const auto y = variable<1>(at_y);
  const auto f = softplus(x * y) / sqrt(1 + square(x)) + expm1_ratio(x - y) * log1p_ratio(y * y) -
                 log_add_exp(x, -y) * log1p(exp(x)) + log_normal_cdf(4 * x * y) * expm1(-y) +
                 log_gamma_ratio(abs(x) + 1, y) + log_gamma(10 * y) / log(2 + y);
  return {first_lane(f.value),         first_lane(first<0>(f)),     first_lane(first<1>(f)),
          first_lane(second<0, 0>(f)), first_lane(second<1, 0>(f)), first_lane(second<1, 1>(f))};
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(elementary_values);
SKEWFIT_EXPORT(residual_of);
SKEWFIT_EXPORT(jet_of_formula);

namespace {

double units_in_last_place(double got, long double truth) {
  const auto rounded = static_cast<double>(truth);
  if (got == rounded || (std::isnan(got) && std::isnan(rounded))) return 0;
  const double unit = std::nextafter(std::abs(rounded), infinity) - std::abs(rounded);
  return static_cast<double>(std::abs(got - truth) / unit);
}

void check_elementary(double x) {
  const long double v = x;
  const std::array truths{std::exp(v),
                          std::expm1(v),
                          std::log(v),
                          std::log1p(v),
                          v > -1 ? std::log(-std::expm1(v)) : std::log1p(-std::exp(v)),
                          v > 50 ? v : std::log1p(std::exp(v))};
  const auto values = SKEWFIT_DISPATCH(elementary_values)(x);
  for (std::size_t i = 0; i < values.size(); ++i) {
    // The last two are made of two of the others.
    ASSERT_LE(units_in_last_place(values[i], truths[i]), i < 4 ? 2 : 4)
        << get_current_target() << ", function " << i << " at " << x;
  }
}

TEST(Elementary, FunctionsAreAccurateAtEveryMagnitude) {
  for_each_target([] {
    RandomStream stream({.seed = 1}, 0);
    for (int i = 0; i < 10000 && !HasFailure(); ++i) {
      const double sign = i % 2 == 0 ? 1 : -1;
      check_elementary(sign * 3 * stream.draw_uniform());
      check_elementary(sign * 750 * stream.draw_uniform());
      check_elementary(sign * std::exp(1454 * stream.draw_uniform() - 745));
    }
  });
}

TEST(Elementary, FunctionsHandleEdgeCases) {
  using Limits = std::numeric_limits<double>;
  for_each_target([] {
    for (const double x : {0.0, Limits::denorm_min(), Limits::min(), 1 - epsilon / 2, 1.0, 709.78,
                           709.79, 745.1, 745.2, 1e10, Limits::max(), infinity, not_a_number}) {
      check_elementary(x);
      check_elementary(-x);
    }
  });
}

TEST(Elementary, ProductResidualRecoversDivisionRoundingError) {
  for_each_target([] {
    RandomStream stream({.seed = 2}, 0);
    for (int i = 0; i < 1000; ++i) {
      const double c = 1 + stream.draw_uniform();
      const double b = 1 + stream.draw_uniform();
      EXPECT_NEAR(SKEWFIT_DISPATCH(residual_of)(c, c / b, b), std::fma(-c / b, b, c), 1e-22);
    }
  });
}

TEST(Jets, DerivativesMatchFiniteDifferences) {
  for_each_target([] {
    const auto f = SKEWFIT_DISPATCH(jet_of_formula);
    RandomStream stream({.seed = 3}, 0);
    for (int i = 0; i < 300; ++i) {
      constexpr double step = 1e-6;
      const double x = 10 * stream.draw_uniform() - 5;
      const double y = 0.05 + 2 * stream.draw_uniform();
      const auto along_x = [&](int k) { return f(x + step, y)[k] - f(x - step, y)[k]; };
      const auto along_y = [&](int k) { return f(x, y + step)[k] - f(x, y - step)[k]; };
      const std::array changes{along_x(0), along_y(0), along_x(1), along_y(1), along_y(2)};
      const auto jet = f(x, y);
      for (std::size_t k = 0; k < changes.size(); ++k) {
        // Rounding in the differences is about epsilon / step times a value of up to 1000.
        EXPECT_NEAR(jet[k + 1], changes[k] / (2 * step), 1e-6 * (1 + std::abs(jet[k + 1])))
            << get_current_target() << ", entry " << k << " at " << x << ", " << y;
      }
    }
  });
}

}  // namespace
}  // namespace skewfit
#endif
