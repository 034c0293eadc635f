// Laws that two families share, and values that are known from elsewhere.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "family/quadrature.hpp"
#include "support/distributions.hpp"

namespace skewfit {
namespace {

using std::numbers::sqrt2;
using test::compute_relative_error;
using test::density;
using test::probability;
using test::quantile;

// Values are in the family's order.
Distribution distribution(std::string_view family, const Vector& values) {
  Distribution::Parameters parameters;
  for (std::size_t k = 0; k < values.size(); ++k) {
    parameters[std::string(find_family(family).info().parameters[k].name)] = {values[k]};
  }
  return {family, parameters};
}

void expect_same(const Distribution& a, const Distribution& b) {
  SCOPED_TRACE(fmt::format("{} and {}", a.family(), b.family()));
  for (const Tail tail : {Tail::lower, Tail::upper}) {
    for (const double p : {1e-40, 1e-4, 0.3}) {
      const double y = quantile(a, p, tail);
      EXPECT_LE(compute_relative_error(quantile(b, p, tail), y), 1e-11) << p;
      EXPECT_LE(compute_relative_error(density(b, y, Scale::log), density(a, y, Scale::log)), 1e-12)
          << y;
      EXPECT_LE(compute_relative_error(probability(b, y, tail, Scale::log), std::log(p)), 1e-11)
          << y;
      EXPECT_LE(compute_relative_error(test::tail_mean(b, p, tail), test::tail_mean(a, p, tail)),
                1e-10)
          << p;
    }
  }
  for (const std::string& name : Distribution::property_names()) {
    if (name == "variation_index") continue;  // infinite or huge where the mean is 0
    EXPECT_LE(compute_relative_error(b.property(name)[0], a.property(name)[0]), 1e-10) << name;
  }
}

TEST(SpecialCases, OfTheNormalDistribution) {
  const Distribution normal = distribution("normal", {1, 2});
  expect_same(normal, distribution("t", {1, 2, infinity}));
  expect_same(normal, distribution("ep", {1, 2, 2}));
  expect_same(normal, distribution("esn", {1, 2, 0}));
  expect_same(normal, distribution("skewnormal", {1, 2, 0}));
  expect_same(normal, distribution("tweedie", {1, 4, 0}));
}

TEST(SpecialCases, OfTheLaplaceAndLogisticDistributions) {
  const Distribution laplace = distribution("laplace", {0, 2});
  expect_same(laplace, distribution("ep", {0, 2, 1}));
  expect_same(laplace, distribution("esl", {0, sqrt2, 0}));
  expect_same(laplace, distribution("geotweedie", {0, 8, 0}));
  expect_same(distribution("logistic", {1, 2}), distribution("gtl", {1, 2, 0, 0}));
}

TEST(SpecialCases, OfTheEpsilonSkewDistributions) {
  expect_same(distribution("esn", {1, 2, -0.4}), distribution("esep", {1, 2, -0.4, 2}));
  expect_same(distribution("esl", {1, 2, 0.6}), distribution("esep", {1, 2, 0.6, 1}));
  expect_same(distribution("est", {1, 2, 0.3, 5}), distribution("esgt", {1, 2, 0.3, 2, 2.5}));
  expect_same(distribution("esep", {1, 2, 0.3, 1.5}),
              distribution("esgt", {1, 2, 0.3, 1.5, infinity}));
  expect_same(distribution("gt", {1, sqrt2, 3, 2}), distribution("esgt", {1, 1, 0, 3, 2}));
  for (const double df : {0.7, 1.5, 3.5, 9.0}) {
    expect_same(distribution("t", {1, 2, df}), distribution("est", {1, 2, 0, df}));
    expect_same(distribution("t", {1, 2, df}), distribution("gt", {1, 2 * sqrt2, 2, df / 2}));
  }
}

TEST(SpecialCases, OfThePositiveDistributions) {
  expect_same(distribution("gamma", {1, 3}), distribution("weibull", {1, 3}));
  expect_same(distribution("gamma", {4, 0.75}), distribution("tweedie", {3, 0.25, 2}));
  expect_same(distribution("gamma", {0.5, 2}), distribution("geotweedie", {1, 1, 3}));
}

TEST(FarTails, GtlSurvivalIsAccurateInFarTail) {
  const Distribution tukey = distribution("gtl", {0, 1, -0.5, 0});
  EXPECT_NEAR(probability(tukey, 1e4, Tail::upper), 3.99840047984e-8, 1e-19);
  EXPECT_NEAR(probability(tukey, 1e10, Tail::upper), 3.9999999984e-20, 1e-30);
}

TEST(FarTails, SkewNormalThinTailAvoidsCancellation) {
  const Distribution slanted = distribution("skewnormal", {0, 1, 1});
  EXPECT_NEAR(probability(slanted, -10, Tail::lower), 5.80621601098e-47, 1e-58);
  EXPECT_NEAR(probability(slanted, -30, Tail::lower, Scale::log), -908.642487913, 1e-9);
}

TEST(FarTails, SkewNormalQuantilesAndDrawsAreFinite) {
  const Distribution slanted = distribution("skewnormal", {0, 1, -3});
  EXPECT_NEAR(quantile(slanted, 1e-5, Tail::upper), 1.14103512644, 1e-11);
  const auto is_finite = [](double y) { return std::isfinite(y); };

  Vector y;
  for (int t = -3000; t <= 300; ++t) y.push_back(1 / (1 + std::exp(-0.1 * t)));
  slanted.quantile(y, Tail::lower, Scale::plain, y);
  EXPECT_TRUE(std::ranges::all_of(y, is_finite));
  EXPECT_TRUE(std::ranges::adjacent_find(y, std::greater_equal()) == y.end());

  Vector draws(1'000'000);
  slanted.sample(1, draws);
  EXPECT_TRUE(std::ranges::all_of(draws, is_finite));
}

TEST(FarTails, StudentTAvoidsCancellationAtLargeDf) {
  EXPECT_NEAR(density(distribution("t", {0, 1, 1e15}), 2, Scale::log), -2.91893853320467, 1e-14);
  EXPECT_NEAR(density(distribution("t", {0, 1, infinity}), 2, Scale::log), -2.91893853320467,
              1e-14);
}

TEST(FarTails, StudentTTailMeanIsAccurateNearOneDf) {
  // E(T; T > q) = f(q) (df + q^2) / (df - 1)
  for (const double df : {1.001, 1.1, 4.0}) {
    const Distribution t = distribution("t", {0, 1, df});
    const double q = quantile(t, 0.025, Tail::upper);
    EXPECT_LE(compute_relative_error(test::tail_mean(t, 0.025, Tail::upper),
                                     density(t, q) * (df + q * q) / (df - 1) / 0.025),
              1e-10)
        << df;
  }
}

// Laws so extreme that much of their mass lies below the smallest double.
TEST(Entropy, IsAccurateWhereValuesUnderflow) {
  // From 50-digit arithmetic.
  EXPECT_LE(compute_relative_error(distribution("gamma", {0.001, 1}).property("entropy")[0],
                                   -992.6668174744946),
            1e-12);
  EXPECT_LE(compute_relative_error(distribution("weibull", {0.005, 1}).property("entropy")[0],
                                   -108.567599948857),
            1e-12);
  EXPECT_LE(compute_relative_error(distribution("burr3", {3, 1e-4, 1}).property("entropy")[0],
                                   -3324.2213859415087),
            1e-12);
}

TEST(Entropy, DivergesForTheGeometricGamma) {
  const Distribution spiked = distribution("geotweedie", {1, 1, 2});
  EXPECT_EQ(spiked.property("entropy")[0], -infinity);
  EXPECT_EQ(spiked.information()(2, 2), infinity);
}

TEST(Quadrature, IncludesMassWhereValuesUnderflow) {
  const Distribution gamma = distribution("gamma", {0.001, 1000});
  const Distribution tweedie = distribution("tweedie", {1, 1000, 2});
  EXPECT_LE(compute_relative_error(tweedie.property("entropy")[0], gamma.property("entropy")[0]),
            1e-9);
  const Family& family = find_family("gamma");
  EXPECT_NEAR(integrate_information(family, {0.001, 1})(0, 0), family.information({0.001, 1})(0, 0),
              1e-9);
}

void expect_information(const Distribution& distribution,
                        const std::vector<Vector>& lower_triangle) {
  const Matrix information = distribution.information();
  for (std::size_t i = 0; i < information.rows(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      EXPECT_NEAR(information(i, j), lower_triangle[i][j], 1e-6) << i << ", " << j;
      EXPECT_DOUBLE_EQ(information(j, i), information(i, j));
    }
  }
}

// These have no closed form, so the covariance of the scores is set against the mean curvature.
TEST(Information, OfTweedieDistributionsIsMinusTheExpectedHessian) {
  for (const char* name : {"tweedie", "geotweedie"}) {
    const Family& family = find_family(name);
    for (const ParameterVector& point :
         {ParameterVector{2, 1.3, 1.05}, {0.7, 4, 1.5}, {5, 0.1, 1.8}, {1, 0.5, 3.5}}) {
      const auto kernel = family.make_kernel({.shared = point, .needs_derivatives = true});
      const Vector curvature = compute_expectations(
          family, point, packed_size(3), [&](ConstSpan y, std::span<TileBuffer> out) {
            Tile tile;
            kernel->compute_derivatives(y, {}, tile);
            std::copy_n(tile.hessian.begin(), out.size(), out.begin());
          });
      const Matrix information = family.information(point);
      for (std::size_t k = 0; k < curvature.size(); ++k) {
        const std::size_t i = packed_row(k);
        const std::size_t j = packed_column(k);
        EXPECT_NEAR(information(i, j), -curvature[k],
                    1e-9 * std::sqrt(information(i, i) * information(j, j)))
            << name << " at power " << point[2] << ", entry " << i << ", " << j;
      }
    }
  }
}

TEST(Information, OfTheEpsilonSkewDistributions) {
  expect_information(distribution("esep", {0, 1, -0.5, 1.5}),
                     {{0.989182}, {0, 1.5}, {-1.566570, 0, 3.333333}, {0, -0.787844, 0, 0.519416}});
  expect_information(distribution("esgt", {0, 1, -0.5, 1.5, 2}),
                     {{0.793154},
                      {0, 0.818182},
                      {-1.079877, 0, 2.424242},
                      {0, -0.482592, 0, 0.467791},
                      {0, -0.102273, 0, 0.116213, 0.031968}});
}

}  // namespace
}  // namespace skewfit
