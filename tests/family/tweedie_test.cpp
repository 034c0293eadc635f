// What is special to the Tweedie and geometric Tweedie distributions: several methods and tables
// that must agree with one another, closed forms at particular powers, and extreme parameters.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "family/family.hpp"
#include "family/quadrature.hpp"
#include "simd/arrays.hpp"
#include "simd/targets.hpp"
#include "skewfit/distribution.hpp"
#include "skewfit/error.hpp"

namespace skewfit {
namespace {

constexpr std::size_t many_rows = 1'000'000;

double error(double got, double truth) {
  return got == truth ? 0 : std::abs(got - truth) / std::max(1.0, std::abs(truth));
}

std::string name_of(std::string_view family, const ParameterVector& point) {
  return testing::PrintToString(family) + testing::PrintToString(point);
}

Vector log_spaced(double low, double high, std::size_t count) {
  Vector y(count);
  for (std::size_t i = 0; i < count; ++i) {
    y[i] = std::exp(std::lerp(std::log(low), std::log(high), i / (count - 1.0)));
  }
  return y;
}

Vector log_density(std::string_view family, const ParameterVector& point, ConstSpan y,
                   std::size_t rows = 1) {
  Vector out(y.size());
  find_family(family).make_kernel({.shared = point, .row_count = rows})->log_density(y, {}, out);
  return out;
}

Tile derive(std::string_view family, const ParameterVector& point, ConstSpan y,
            std::size_t rows = 1) {
  Tile tile;
  find_family(family)
      .make_kernel({.shared = point, .row_count = rows, .needs_derivatives = true})
      ->compute_derivatives(y, {}, tile);
  return tile;
}

LogTails<Vector> log_tails(std::string_view family, const ParameterVector& point, ConstSpan y,
                           std::size_t rows = 1) {
  LogTails<Vector> tails{Vector(y.size()), Vector(y.size())};
  find_family(family)
      .make_kernel({.shared = point, .row_count = rows})
      ->log_tails(y, {}, {tails.lower, tails.upper});
  return tails;
}

Vector quantile(std::string_view family, const ParameterVector& point, const LogTails<Vector>& at) {
  Vector y(at.lower.size());
  find_family(family).make_kernel({.shared = point})->quantile({at.lower, at.upper}, {}, y);
  return y;
}

Vector sample(std::string_view family, const ParameterVector& point, std::size_t count) {
  const auto kernel = find_family(family).make_kernel({.shared = point});
  Vector y(count);
  for (std::size_t i = 0; i < count; i += tile_rows) {
    kernel->sample({.seed = 7}, i, {}, MutableSpan(y).subspan(i, std::min(tile_rows, count - i)));
  }
  return y;
}

class BothLaws : public testing::TestWithParam<std::string_view> {};
INSTANTIATE_TEST_SUITE_P(Tweedie, BothLaws, testing::Values("tweedie", "geotweedie"));

TEST_P(BothLaws, DerivativesMatchFiniteDifferences) {
  Vector y = log_spaced(0.02, 30, 20);
  y.push_back(0);
  for (const double power : {1.05, 1.3, 1.5, 1.74, 1.76, 1.95, 2.0, 2.4, 3.0, 6.0}) {
    for (const double dispersion : {0.01, 0.7, 20.0}) {
      const ParameterVector point{1.7, dispersion, power};
      SCOPED_TRACE(name_of(GetParam(), point));
      const Tile centre = derive(GetParam(), point, y);
      for (std::size_t k = 0; k < 3; ++k) {
        const double step = k == 2 ? 2e-4 * std::min(1.0, power - 1) : 1e-4;
        const auto moved = [&](double by) {
          ParameterVector other = point;
          other[k] = k == 2 ? power + by * step : point[k] * std::exp(by * step);
          return derive(GetParam(), other, y);
        };
        const std::vector tiles{moved(-2), moved(-1), moved(1), moved(2)};
        for (std::size_t i = 0; i < y.size() - (power >= 1.9 ? 1 : 0); ++i) {
          const auto slope = [&](const auto& of) {
            return (8 * (of(tiles[2]) - of(tiles[1])) - (of(tiles[3]) - of(tiles[0]))) /
                   (12 * step);
          };
          // Differences lose the value's rounding error over the step.
          const double size = std::max(1.0, std::abs(centre.value[i]));
          EXPECT_LT(error(centre.gradient[k][i], slope([&](const Tile& t) { return t.value[i]; })),
                    2e-9 * size)
              << "y " << y[i] << ", coordinate " << k;
          for (std::size_t j = 0; j < 3; ++j) {
            EXPECT_LT(error(centre.hessian[packed_index(j, k)][i],
                            slope([&](const Tile& t) { return t.gradient[j][i]; })),
                      1e-5 * size)
                << "y " << y[i] << ", coordinates " << j << " and " << k;
          }
        }
      }
    }
  }
}

TEST_P(BothLaws, TablesAgreeWithDirectSums) {
  const Vector y = log_spaced(1e-4, 300, 41);
  for_each_target([&] {
    for (const double power : {1.01, 1.1, 1.5, 1.74, 1.8, 2.0, 2.001, 3.0, 10.0}) {
      for (const double dispersion : {1e-3, 1.0, 100.0}) {
        const ParameterVector point{2, dispersion, power};
        SCOPED_TRACE(name_of(GetParam(), point));
        const Tile direct = derive(GetParam(), point, y);
        const Tile tabled = derive(GetParam(), point, y, many_rows);
        const Vector values = log_density(GetParam(), point, y, many_rows);
        const auto tails = log_tails(GetParam(), point, y);
        const auto tabled_tails = log_tails(GetParam(), point, y, many_rows);
        for (std::size_t i = 0; i < y.size(); ++i) {
          EXPECT_LT(error(tabled_tails.lower[i], tails.lower[i]), 5e-13) << y[i];
          EXPECT_LT(error(tabled_tails.upper[i], tails.upper[i]), 5e-13) << y[i];
          EXPECT_LT(error(values[i], direct.value[i]), 5e-13) << y[i];
          EXPECT_LT(error(tabled.value[i], direct.value[i]), 5e-13) << y[i];
          for (std::size_t k = 0; k < 3; ++k) {
            EXPECT_LT(error(tabled.gradient[k][i], direct.gradient[k][i]), 1e-10) << y[i];
          }
        }
      }
    }
  });
}

TEST_P(BothLaws, TablesOverTheMeanAgreeWithDirectSums) {
  const Vector mean = log_spaced(0.7, 2, 40);
  Vector y = log_spaced(0.02, 20, mean.size());
  std::ranges::rotate(y, y.begin() + 17);
  y[3] = 0;
  y[4] = 1e-200;  // outside the table
  const ParameterPointers slots{mean.data()};
  for (const double power : {1.3, 1.8, 2.5}) {
    SCOPED_TRACE(power);
    const Family& family = find_family(GetParam());
    const auto direct = family.make_kernel({.shared = {not_a_number, 1, power}});
    const auto tabled =
        family.make_kernel({.shared = {not_a_number, 1, power}, .row_count = many_rows});
    LogTails<Vector> expected{y, y};
    LogTails<Vector> got{y, y};
    direct->log_tails(y, slots, {expected.lower, expected.upper});
    tabled->log_tails(y, slots, {got.lower, got.upper});
    for (std::size_t i = 0; i < y.size(); ++i) {
      EXPECT_LT(error(got.lower[i], expected.lower[i]), 5e-13) << y[i];
      EXPECT_LT(error(got.upper[i], expected.upper[i]), 5e-13) << y[i];
    }
    Vector back(y.size() - 5);
    tabled->quantile({ConstSpan(got.lower).subspan(5), ConstSpan(got.upper).subspan(5)}, {&mean[5]},
                     back);
    for (std::size_t i = 0; i < back.size(); ++i) EXPECT_NEAR(back[i] / y[i + 5], 1, 1e-10);
  }
}

TEST_P(BothLaws, QuantilesWithVectorParametersMatchScalarParameters) {
  const Vector mean = log_spaced(0.01, 30, 600);
  for (const double power : {1.4, 2.5}) {
    const auto distribution = [&](Vector means) {
      return Distribution(GetParam(),
                          {{"mean", std::move(means)}, {"dispersion", {2.0}}, {"power", {power}}});
    };
    for (const Tail tail : {Tail::lower, Tail::upper}) {
      Vector many(mean.size());
      distribution(mean).quantile(Vector{0.2}, tail, Scale::plain, many);
      for (std::size_t i = 0; i < mean.size(); i += 13) {
        double one = 0;
        distribution({mean[i]}).quantile(Vector{0.2}, tail, Scale::plain, {&one, 1});
        EXPECT_NEAR(many[i], one, 1e-11 * one) << power << ' ' << mean[i];
      }
    }
  }
}

TEST_P(BothLaws, TablesDoNotDependOnTheOrderOfCalls) {
  const Vector y = log_spaced(1e-3, 50, 60);
  for (const double power : {1.3, 2.5}) {
    const KernelPlan first{.shared = {5, 0.1, power}, .row_count = many_rows};
    const auto used = find_family(GetParam()).make_kernel(first);
    Vector out(y.size());
    used->log_density(y, {}, out);
    const ParameterVector point{2, 0.7, power};
    const auto reusing_tables =
        find_family(GetParam())
            .make_kernel({.shared = point, .row_count = many_rows, .previous_kernel = &*used});
    for (std::size_t i = y.size(); i-- > 0;)
      reusing_tables->log_density({&y[i], 1}, {}, {&out[i], 1});
    EXPECT_EQ(out, log_density(GetParam(), point, y, many_rows));
  }
}

TEST_P(BothLaws, ExtremeParametersGiveOrderedTailsAndNoNaN) {
  Vector y = log_spaced(1e-300, 1e300, 25);
  for (const double near : {0.0, 1e-7, 0.01, 0.5, 0.999999, 1.000001, 2.0, 40.0}) y.push_back(near);
  std::ranges::sort(y);
  for (const double power : {1.001, 1.2, 1.5, 1.7, 1.999, 2.0, 2.001, 3.0, 20.0}) {
    for (const double dispersion : {1e-12, 1e-3, 1.0, 1e6}) {
      for (const double mean : {1e-30, 1.0, 1e30}) {
        const ParameterVector point{mean, dispersion, power};
        SCOPED_TRACE(name_of(GetParam(), point));
        const Vector density = log_density(GetParam(), point, y);
        const auto [lower, upper] = log_tails(GetParam(), point, y);
        for (std::size_t i = 0; i < y.size(); ++i) {
          ASSERT_LT(density[i], 800) << y[i];
          ASSERT_NEAR(std::exp(lower[i]) + std::exp(upper[i]), 1, 1e-14) << y[i];
          if (i == 0) continue;
          ASSERT_GE(lower[i] * (1 - 1e-11), lower[i - 1]) << y[i];
          ASSERT_LE(upper[i], upper[i - 1] * (1 - 1e-11)) << y[i];
        }
      }
    }
  }
}

// The density and the tails come from different sums, so each checks the other.
TEST_P(BothLaws, TailsDifferentiateToTheDensity) {
  for (const double power : {1.001, 1.04, 1.3, 1.5, 1.51, 1.74, 1.75, 1.999, 2.0, 2.5, 4.0, 20.0}) {
    for (const double dispersion : {1e-4, 0.03, 0.5, 30.0, 1e6}) {
      const ParameterVector point{1, dispersion, power};
      SCOPED_TRACE(name_of(GetParam(), point));
      for (const double y : {1e-200, 1e-20, 1e-3, 0.3, 0.98, 1.03, 4.0, 90.0, 1e7}) {
        const double log_slope = log_density(GetParam(), point, {&y, 1})[0] + std::log(y);
        const auto [lower, upper] = log_tails(GetParam(), point, {&y, 1});
        const bool left = lower[0] < upper[0];
        const double tail = left ? lower[0] : upper[0];
        const double slope = std::exp(log_slope - tail);
        if (tail < -1e4 || slope < 1e-3) continue;  // differences would have no digits
        const double h = 1e-3 * std::min({1 / slope, power - 1, 1 / power});
        const Vector around{y * std::exp(-2 * h), y * std::exp(-h), y * std::exp(h),
                            y * std::exp(2 * h)};
        const auto tails = log_tails(GetParam(), point, around);
        const Vector& t = left ? tails.lower : tails.upper;
        EXPECT_NEAR(std::abs(8 * (t[2] - t[1]) - (t[3] - t[0])) / (12 * h), slope,
                    1e-8 * slope + 5e-13 * std::max(1.0, -tail) / h)
            << y;
      }
    }
  }
}

TEST_P(BothLaws, QuantilesInvertTheTails) {
  for (const double power : {0.0, 1.001, 1.1, 1.5, 1.9, 2.0, 2.001, 3.0, 20.0}) {
    for (const double dispersion : {1e-8, 0.02, 1.0, 300.0}) {
      const ParameterVector point{1.2, dispersion, power};
      SCOPED_TRACE(name_of(GetParam(), point));
      LogTails<Vector> at;
      for (const double logit : {-600.0, -30.0, -3.0, -0.1, 0.0, 1.0, 8.0, 40.0, 600.0}) {
        at.lower.push_back(-std::log1p(std::exp(-logit)));
        at.upper.push_back(-std::log1p(std::exp(logit)));
      }
      const Vector y = quantile(GetParam(), point, at);
      const auto [lower, upper] = log_tails(GetParam(), point, y);
      for (std::size_t i = 0; i < y.size(); ++i) {
        if (power > 1 && y[i] <= std::numeric_limits<double>::min()) {
          EXPECT_GE(lower[i], at.lower[i]);
        } else {
          EXPECT_LT(error(lower[i] - upper[i], at.lower[i] - at.upper[i]), 1e-10) << y[i];
        }
      }
    }
  }
}

TEST_P(BothLaws, LatticeTailsAreSumsOfMassesAndQuantilesFindEachPoint) {
  for (const double mean : {0.003, 0.7, 9.0}) {
    const ParameterVector point{mean, 0.1, 1};
    Vector y(120);
    for (std::size_t n = 0; n < y.size(); ++n) y[n] = 0.1 * static_cast<double>(n);
    const Vector mass = log_density(GetParam(), point, y);
    const auto tails = log_tails(GetParam(), point, y);
    double sum = 0;
    for (std::size_t n = 0; n < y.size(); ++n) {
      sum += std::exp(mass[n]);
      EXPECT_LT(error(tails.lower[n], std::log(sum)), 1e-13) << mean << " " << n;
    }
    EXPECT_EQ(quantile(GetParam(), point, tails), y);
    EXPECT_EQ(log_density(GetParam(), point, Vector{0.25, -0.1}), Vector(2, -infinity));
  }
}

TEST_P(BothLaws, DrawsFollowTheTails) {
  constexpr std::size_t count = 20 * tile_rows;
  for (const double power : {0.0, 1.0, 1.05, 1.6, 2.0, 2.001, 2.3, 3.0, 20.0}) {
    for (const double dispersion : {1e-9, 0.02, 0.3, 5.0}) {
      const ParameterVector point{1.1, dispersion, power};
      Vector y = sample(GetParam(), point, count);
      std::ranges::sort(y);
      for (std::size_t i = count / 20; i < count; i += count / 10) {
        const auto share =
            static_cast<double>(std::ranges::upper_bound(y, y[i]) - y.begin()) / count;
        // Kolmogorov's distribution puts a chance of 1e-4 above 2.2.
        EXPECT_NEAR(std::exp(log_tails(GetParam(), point, {&y[i], 1}).lower[0]), share,
                    2.2 / std::sqrt(count))
            << name_of(GetParam(), point);
      }
    }
  }
}

TEST_P(BothLaws, MomentsMatchIntegralsOfTheDensity) {
  const Family& family = find_family(GetParam());
  for (const ParameterVector& point :
       {ParameterVector{-1.5, 0.8, 0}, {2, 0.5, 1}, {2, 0.6, 1.4}, {0.7, 0.4, 3.2}}) {
    SCOPED_TRACE(name_of(GetParam(), point));
    const QuadratureRule nodes = make_quadrature_rule(family, point);
    const auto central = [&](int k) {
      double sum = 0;
      for (std::size_t i = 0; i < nodes.y.size(); ++i) {
        sum += nodes.weight[i] * std::pow(nodes.y[i] - point[0], k);
      }
      return sum;
    };
    const Moments moments = family.moments(point);
    EXPECT_NEAR(central(0), 1, 1e-9);
    EXPECT_NEAR(central(1), moments.mean - point[0], 1e-9);
    EXPECT_LT(error(moments.variance, central(2)), 1e-8);
    EXPECT_LT(error(moments.skewness, central(3) / std::pow(central(2), 1.5)), 1e-8);
    EXPECT_LT(error(moments.excess_kurtosis, central(4) / square(central(2)) - 3), 1e-8);
  }
}

TEST_P(BothLaws, RejectsInvalidParameters) {
  const Family& family = find_family(GetParam());
  EXPECT_NO_THROW(family.check_parameters({-3, 1, 0}));
  for (const ParameterVector& point : {ParameterVector{1, 1, 0.5},
                                       {1, 1, -1},
                                       {1, 1, 101},
                                       {1, 1, not_a_number},
                                       {-3, 1, 1.5},
                                       {infinity, 1, 0},
                                       {1, -1, 2},
                                       {-3, 0, 0}}) {
    EXPECT_THROW(family.check_parameters(point), InputError) << name_of(GetParam(), point);
  }
}

TEST(Tweedie, RowsAmongManyZerosMatchSingleRowsExactly) {
  Vector y(100);
  for (std::size_t i = 3; i < y.size(); i += 9) y[i] = i == 12 ? -1 : 0.1 * static_cast<double>(i);
  const Vector mean = log_spaced(0.1, 9, y.size());
  const Vector dispersion = log_spaced(40, 0.5, y.size());
  const auto kernel = find_family("tweedie").make_kernel(
      {.shared = {not_a_number, not_a_number, 1.6}, .needs_derivatives = true});
  Tile all;
  Tile one;
  kernel->compute_derivatives(y, {mean.data(), dispersion.data()}, all);
  for (std::size_t i = 0; i < y.size(); ++i) {
    kernel->compute_derivatives({&y[i], 1}, {&mean[i], &dispersion[i]}, one);
    EXPECT_EQ(all.value[i], one.value[0]) << i;
    for (std::size_t j = 0; j < 3; ++j) EXPECT_EQ(all.gradient[j][i], one.gradient[j][0]) << i;
    for (std::size_t j = 0; j < 6; ++j) EXPECT_EQ(all.hessian[j][i], one.hessian[j][0]) << i;
  }
}

TEST(Tweedie, IsInverseGaussianAtPowerThree) {
  const Vector y = log_spaced(1e-250, 1e250, 101);
  for (const double dispersion : {1e-12, 1.0, 1e6}) {
    const Vector got = log_density("tweedie", {3, dispersion, 3}, y, many_rows);
    for (std::size_t i = 0; i < y.size(); ++i) {
      const double truth =
          -0.5 * (std::log(2 * std::numbers::pi * dispersion) + 3 * std::log(y[i]) +
                  (y[i] - 3) * ((y[i] - 3) / y[i]) / (9 * dispersion));
      EXPECT_LT(error(got[i], truth), 1e-12) << dispersion << " " << y[i];
    }
  }
}

TEST(GeometricTweedie, IsAGammaDistributionWhereItsTiltVanishes) {
  const Vector y = log_spaced(1e-100, 1e3, 60);
  // At (1, 1, 3) the shape is 1/2 and the scale 2.
  const Vector got = log_density("geotweedie", {1, 1, 3}, y);
  const auto tails = log_tails("geotweedie", {1, 1, 3}, y);
  for (std::size_t i = 0; i < y.size(); ++i) {
    EXPECT_LT(error(got[i], -0.5 * (std::log(2 * std::numbers::pi * y[i]) + y[i])), 1e-13) << y[i];
    EXPECT_LT(error(tails.lower[i], std::log(std::erf(std::sqrt(y[i] / 2)))), 1e-13) << y[i];
    EXPECT_LT(error(tails.upper[i], std::log(std::erfc(std::sqrt(y[i] / 2)))), 1e-13) << y[i];
  }
}

TEST(GeometricTweedie, IsExponentialWithoutDispersion) {
  const Vector y{0, 1e-200, 0.3, 5, 900};
  for (const double power : {0.0, 1.0, 1.3, 1.8, 2.0, 4.0}) {
    SCOPED_TRACE(power);
    const ParameterVector point{2, 0, power};
    const Tile tile = derive("geotweedie", point, y);
    const auto tails = log_tails("geotweedie", point, y);
    for (std::size_t i = 0; i < y.size(); ++i) {
      EXPECT_LT(error(tile.value[i], -std::numbers::ln2 - y[i] / 2), 1e-15);
      EXPECT_LT(error(tile.gradient[0][i], y[i] / 2 - 1), 1e-15);
      EXPECT_LT(error(tile.hessian[0][i], -y[i] / 2), 1e-15);
      EXPECT_LT(error(tails.lower[i], std::log(-std::expm1(-y[i] / 2))), 1e-14);
      if (i > 0) {
        EXPECT_NEAR(quantile("geotweedie", point, {{tails.lower[i]}, {tails.upper[i]}})[0] / y[i],
                    1, 1e-12);
      }
    }
    EXPECT_NEAR(arrays::sum(sample("geotweedie", point, 10'000)) / 10'000, 2, 0.08);
    EXPECT_DOUBLE_EQ(find_family("geotweedie").moments(point).excess_kurtosis, 6);
  }
}

}  // namespace
}  // namespace skewfit
