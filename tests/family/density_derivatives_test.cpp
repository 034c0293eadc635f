// What a fit relies on at the edges of the standard families: modes, one-sided distributions,
// limits, outliers.

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "family/family.hpp"
#include "simd/targets.hpp"

namespace skewfit {
namespace {

struct Row {
  double value;
  Vector gradient;
  Vector hessian;
};

Row derive(std::string_view name, const ParameterVector& point, double y, double smoothing = 0) {
  const Family& family = find_family(name);
  Tile tile;
  family.make_kernel({.shared = point, .needs_derivatives = true, .smoothing = smoothing})
      ->compute_derivatives({&y, 1}, {}, tile);
  Row row{tile.value[0]};
  const std::size_t size = family.info().size();
  for (std::size_t i = 0; i < size; ++i) row.gradient.push_back(tile.gradient[i][0]);
  for (std::size_t i = 0; i < packed_size(size); ++i) row.hessian.push_back(tile.hessian[i][0]);
  return row;
}

void expect_finite(const Row& row) {
  EXPECT_TRUE(std::isfinite(row.value));
  for (const double entry : row.gradient) EXPECT_TRUE(std::isfinite(entry));
  for (const double entry : row.hessian) EXPECT_TRUE(std::isfinite(entry));
}

TEST(TwoPieceDistributions, GradientAtModeIsZeroAndHessianIsNonzeroOnlyAtPowerTwo) {
  for_each_target([] {
    for (const double power : {0.5, 1.0, 1.5, 2.0, 7.0}) {
      for (const Row& row : {derive("ep", {3, 1, power}, 3), derive("esep", {3, 1, 0, power}, 3),
                             derive("esgt", {3, 1, 0, power, infinity}, 3)}) {
        expect_finite(row);
        EXPECT_NEAR(row.gradient[0], 0, 1e-90);
        EXPECT_NEAR(row.hessian[0], power == 2 ? -1 : 0, 1e-12);
      }
    }
    expect_finite(derive("laplace", {3, 1}, 3));
  });
}

TEST(TwoPieceDistributions, SmoothingRoundsThePeak) {
  const Row row = derive("laplace", {0, 1}, 0.3, 0.4);
  EXPECT_NEAR(row.value, -0.5 - std::numbers::ln2, 1e-15);
  EXPECT_NEAR(row.gradient[0], 0.6, 1e-15);
  EXPECT_NEAR(row.hessian[0], -1.28, 1e-14);
  const Row general = derive("gt", {0, 1, 1, infinity}, 0.3, 0.4);
  EXPECT_NEAR(general.value, row.value, 1e-14);
  EXPECT_NEAR(general.hessian[0], row.hessian[0], 1e-14);
}

TEST(OneSidedLimits, IncludeModeAndHaveNoMassOnOneSide) {
  const std::vector<std::pair<std::string_view, ParameterVector>> right_halves{
      {"esn", {0, 1, -1}},    {"esl", {0, 1, -1}},        {"esep", {0, 1, -1, 0.7}},
      {"est", {0, 1, -1, 3}}, {"esgt", {0, 1, -1, 3, 2}}, {"skewnormal", {0, 1, infinity}}};
  for (auto [name, point] : right_halves) {
    SCOPED_TRACE(name);
    for (const double side : {1, -1}) {
      expect_finite(derive(name, point, 0));
      expect_finite(derive(name, point, side));
      EXPECT_NEAR(derive(name, point, 0).value, derive(name, point, side * 1e-30).value, 1e-14);
      EXPECT_EQ(derive(name, point, -side * 1e-30).value, -infinity);
      EXPECT_FALSE(find_family(name).support(point).contains(-side));
      point[2] = -point[2];
    }
  }
}

// log f = log phi(z) + (z^4 - 2 z^2 - 1) / (4 df) + (z^4 / 4 - z^6 / 6) / df^2 + ...
TEST(Limits, DerivativesInOneOverDfAreExactAtTheNormalDistribution) {
  for_each_target([] {
    for (const double df : {infinity, 1e300, 1e15}) {
      const Row row = derive("t", {0, 1, df}, 2);
      EXPECT_NEAR(row.value, -2.91893853320467, 1e-14);
      EXPECT_NEAR(row.gradient[2], 1.75, 1e-12);
      EXPECT_NEAR(row.hessian[packed_index(2, 2)], 8 - 64.0 / 3, 1e-12);
      EXPECT_NEAR(find_family("t").information({0, 1, df})(2, 2), 3.5, 1e-12);
    }
  });
}

TEST(Outliers, LeaveDerivativesFiniteWhereverTheValueIs) {
  const std::vector<std::pair<std::string_view, ParameterVector>> distributions{
      {"logistic", {0, 1}},         {"t", {0, 1, infinity}},      {"est", {0, 1, 0.9, 0.5}},
      {"ep", {0, 1, 20}},           {"gt", {0, 1, 20, infinity}}, {"esgt", {0, 1, -0.5, 50, 0.01}},
      {"esgt", {0, 1, 0, 50, 1e9}}, {"skewnormal", {0, 1, -1e4}}, {"gamma", {1e9, 1}},
      {"weibull", {20, 1}},         {"burr3", {1e3, 1e-3, 1}},    {"lognormal", {0, 1e-3}}};
  for_each_target([&] {
    for (const auto& [name, point] : distributions) {
      SCOPED_TRACE(name);
      for (const double y : {1e-12, 1e12}) expect_finite(derive(name, point, y));
    }
  });
}

// The expected entries are for power and tail on their natural scales, from quadrature.
TEST(Information, MatchesQuadratureOfTheScores) {
  const Matrix esgt = find_family("esgt").information({0, 1, -0.5, 1.5, 2});
  constexpr double tail_rate = -4;  // d tail / d(1 / tail)
  const Vector got{esgt(0, 0),
                   esgt(0, 2),
                   esgt(2, 2),
                   esgt(1, 1),
                   esgt(1, 3),
                   esgt(3, 3),
                   esgt(1, 4) / tail_rate,
                   esgt(3, 4) / tail_rate,
                   esgt(4, 4) / square(tail_rate)};
  const Vector expected{0.793154, -1.079877, 2.424242, 0.818182, -0.482592,
                        0.467791, -0.102273, 0.116213, 0.031968};
  for (std::size_t i = 0; i < got.size(); ++i) EXPECT_NEAR(got[i], expected[i], 1e-6) << i;
  EXPECT_EQ(find_family("ep").information({0, 1, 0.5})(0, 0), infinity);
}

TEST(Moments, OfANarrowWeibullAreThoseOfGumbelsDistribution) {
  const Moments moments = find_family("weibull").moments({1e7, 1});
  EXPECT_NEAR(moments.variance * 1e14, square(std::numbers::pi) / 6, 1e-5);
  EXPECT_NEAR(moments.skewness, -1.139547, 1e-5);
  EXPECT_NEAR(moments.excess_kurtosis, 2.4, 1e-5);
}

TEST(Starts, LieWithinSearchBounds) {
  for (const Family* family : list_families()) {
    const FamilyInfo& info = family->info();
    if (info.equivariance == Equivariance::mean_dispersion) continue;
    for (const ResidualMoments& sketch :
         {ResidualMoments{}, ResidualMoments{1e-12, -30, 1000}, ResidualMoments{300, 30, -2}}) {
      for (const ParameterVector& start : family->get_starting_values(sketch)) {
        for (std::size_t i = 0; i < info.size(); ++i) {
          const ParameterInfo& parameter = info.parameters[i];
          if (parameter.role == ParameterRole::scale) continue;
          EXPECT_TRUE(parameter.search_range.contains(start[i]))
              << info.name << " " << parameter.name;
          EXPECT_TRUE(parameter.role != ParameterRole::slant || std::abs(start[i]) > 0.1);
        }
      }
    }
  }
}

}  // namespace
}  // namespace skewfit
