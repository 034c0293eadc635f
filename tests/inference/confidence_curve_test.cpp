#include "inference/confidence_curve.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "skewfit/error.hpp"

namespace skewfit {
namespace {

constexpr double critical_value = 1.959963984540054;

// Fieller's test of the ratio of two independent normal means with unit variances.
ConfidenceCurve tabulate_ratio_curve(double numerator, double denominator) {
  const auto run_test = [&](double ratio) {
    return std::abs(numerator - ratio * denominator) / std::hypot(1.0, ratio);
  };
  return ConfidenceCurve::tabulate(run_test, {}, 0);
}

Interval solve_fieller_quadratic(double numerator, double denominator) {
  const double a = square(denominator) - square(critical_value);
  const double b = numerator * denominator;
  const double root = std::sqrt(square(b) - a * (square(numerator) - square(critical_value)));
  return {std::min((b - root) / a, (b + root) / a), std::max((b - root) / a, (b + root) / a)};
}

TEST(ConfidenceCurve, BoundedSetMatchesFiellersInterval) {
  const ConfidenceCurve curve = tabulate_ratio_curve(3, 4);
  const Interval expected = solve_fieller_quadratic(3, 4);
  EXPECT_NEAR(curve.compute_interval(0.95).low, expected.low, 1e-3);
  EXPECT_NEAR(curve.compute_interval(0.95).high, expected.high, 1e-3);
  EXPECT_NEAR(curve.compute_p_value(0), std::erfc(3 / std::sqrt(2.0)), 1e-12);
}

TEST(ConfidenceCurve, InsignificantDenominatorGivesTwoRaysOrTheWholeLine) {
  const std::vector<Interval> rays = tabulate_ratio_curve(3, 1).compute_confidence_set(0.95);
  const Interval gap = solve_fieller_quadratic(3, 1);
  ASSERT_EQ(rays.size(), 2);
  EXPECT_EQ(rays[0].low, -infinity);
  EXPECT_NEAR(rays[0].high, gap.low, 5e-3);
  EXPECT_NEAR(rays[1].low, gap.high, 5e-3);
  EXPECT_EQ(rays[1].high, infinity);

  const std::vector<Interval> line = tabulate_ratio_curve(1, 1).compute_confidence_set(0.95);
  ASSERT_EQ(line.size(), 1);
  EXPECT_EQ(line[0].high - line[0].low, infinity);
}

TEST(ConfidenceCurve, IndependentNormalErrorsAddInQuadrature) {
  const auto wald = ConfidenceCurve::tabulate([](double x) { return std::abs(x - 1); }, {}, 0);
  const Vector std_errors(wald.get_nodes().size(), 4);
  const Interval actual =
      wald.add_independent_error(-3, std_errors, infinity).compute_interval(0.95);
  EXPECT_NEAR(actual.low, -3 - 5 * critical_value, 0.02);
  EXPECT_NEAR(actual.high, -3 + 5 * critical_value, 0.02);
}

TEST(ConfidenceCurve, RejectsInvalidNodes) {
  EXPECT_THROW(ConfidenceCurve({{1, 0}, {0, 1}}), InputError);
  EXPECT_THROW(ConfidenceCurve({{0, not_a_number}}), InputError);
}

}  // namespace
}  // namespace skewfit
