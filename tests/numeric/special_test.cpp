// The scalar special functions, and through them the lane versions, against Boost.Math in long
// double. The far tails are checked by the families' reference values.

#include "numeric/special.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>

#include "base/numbers.hpp"
#include "numeric/draws.hpp"
#include "simd/targets.hpp"

namespace skewfit {
namespace {

namespace math = boost::math;

void expect_close(double got, long double truth, double floor = 0) {
  const auto rounded = static_cast<double>(truth);
  EXPECT_NEAR(got, rounded, 1e-12 * std::max(floor, std::abs(rounded))) << get_current_target();
}

double log_uniform(RandomStream& stream, double low, double high) {
  return low * std::pow(high / low, stream.draw_uniform());
}

void for_random_cases(const std::function<void(RandomStream&)>& check) {
  for_each_target([&] {
    for (std::uint64_t row = 0; row < 300; ++row) {
      RandomStream stream({.seed = 1}, row);
      SCOPED_TRACE(row);
      check(stream);
    }
  });
}

// Either tail, from 1e-12 to 1/2.
double random_probability(RandomStream& stream) {
  const double tail = log_uniform(stream, 1e-12, 0.5);
  return stream.draw_uniform() < 0.5 ? tail : 1 - tail;
}

TEST(Special, GammaFunctions) {
  for_random_cases([](RandomStream& stream) {
    const long double x = log_uniform(stream, 1e-4, 1e6);
    expect_close(log_gamma(x), math::lgamma(x), 0.01);
    expect_close(digamma(x), math::digamma(x), 0.01);
    expect_close(trigamma(x), math::trigamma(x));

    const long double a = log_uniform(stream, 1e-3, 10);
    const long double q = 1.0L / static_cast<double>(1 / x);
    expect_close(log_gamma_ratio(a, 1 / x),
                 -std::log(math::tgamma_delta_ratio(q, a) * std::pow(q, a)), a / 10);
  });
  EXPECT_EQ(log_gamma_ratio(2.5, 0), 0);
  expect_close(trigamma_remainder(1e10), 1e-30L / 6);
}

TEST(Special, NormalDistribution) {
  for_random_cases([](RandomStream& stream) {
    const double p = log_uniform(stream, 1e-300, 1);
    for (const long double level : {p, stream.draw_uniform()}) {
      const double x = normal_quantile(level);
      expect_close(x, -std::sqrt(2.0L) * math::erfc_inv(2 * level), 0.01);
      expect_close(normal_cdf(x), level);
    }
  });
}

TEST(Special, ChiSquareDistribution) {
  for_random_cases([](RandomStream& stream) {
    const long double df = log_uniform(stream, 0.2, 1e5);
    const long double p = random_probability(stream);
    const double x = chi_square_quantile(p, df);
    expect_close(x, 2 * math::gamma_p_inv(df / 2, p));
    expect_close(chi_square_upper_tail(x, df), math::gamma_q(df / 2, x / 2.0L));
  });
}

TEST(Special, StudentQuantiles) {
  for_random_cases([](RandomStream& stream) {
    const double df = log_uniform(stream, 0.2, 1e6);
    const double p = random_probability(stream);
    expect_close(student_quantile(p, df),
                 quantile(math::students_t_distribution<long double>(df), p), 0.01);
    expect_close(student_quantile(p, infinity), normal_quantile(p), 0.01);
  });
}

TEST(Special, EndpointsAndMedians) {
  EXPECT_EQ(normal_quantile(0), -infinity);
  EXPECT_EQ(normal_quantile(0.5), 0);
  EXPECT_EQ(normal_quantile(1), infinity);
  EXPECT_EQ(student_quantile(0, 3), -infinity);
  EXPECT_EQ(student_quantile(0.5, 3), 0);
  EXPECT_EQ(student_quantile(0.5, 0.3), 0);
  EXPECT_EQ(chi_square_quantile(0, 3), 0);
  EXPECT_EQ(chi_square_quantile(1, 3), infinity);
  EXPECT_EQ(chi_square_upper_tail(-1e-9, 3), 1);
  EXPECT_EQ(chi_square_upper_tail(infinity, 3), 0);
  for (const double result :
       {normal_quantile(not_a_number), student_quantile(not_a_number, 3),
        student_quantile(0.9, not_a_number), chi_square_quantile(not_a_number, 3),
        chi_square_quantile(0.9, not_a_number), chi_square_upper_tail(not_a_number, 3)}) {
    EXPECT_TRUE(std::isnan(result)) << result;
  }
}

// `level` turns a draw into its value of the CDF.
void expect_uniform(const std::function<double(RandomStream&)>& level) {
  constexpr std::size_t count = 20000;
  Vector levels;
  for (std::size_t row = 0; row < count; ++row) {
    RandomStream stream({.seed = 2}, row);
    levels.push_back(level(stream));
  }
  std::ranges::sort(levels);
  double distance = 0;
  for (std::size_t i = 0; i < count; ++i) {
    distance = std::max(distance, std::abs(levels[i] - (static_cast<double>(i) + 0.5) / count));
  }
  EXPECT_LT(distance * std::sqrt(count), 1.95);  // Kolmogorov's 0.1% point
}

TEST(Draws, FollowTheirDistributions) {
  expect_uniform([](RandomStream& stream) { return normal_cdf(draw_normal(stream)); });
  expect_uniform([](RandomStream& stream) { return -std::expm1(-draw_exponential(stream)); });
  for (const double shape : {0.2, 1.0, 7.5, 1e12}) {
    SCOPED_TRACE(shape);
    expect_uniform([&](RandomStream& stream) {
      return chi_square_upper_tail(2 * draw_gamma(stream, shape), 2 * shape);
    });
  }
  // At so small a shape the CDF is x^shape, to within the shape.
  expect_uniform(
      [](RandomStream& stream) { return std::exp(1e-6 * draw_log_gamma(stream, 1e-6)); });
}

}  // namespace
}  // namespace skewfit
