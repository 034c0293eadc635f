// What every family must pass. The distributions that are tried come from each parameter's role and
// from tests/reference, so a new family needs no edit here.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "family/quadrature.hpp"
#include "simd/targets.hpp"
#include "support/distributions.hpp"
#include "support/errors.hpp"

namespace skewfit {
namespace {

using test::compute_relative_error;
using test::density;
using test::probability;
using test::quantile;
using test::tail_mean;

constexpr std::array both_tails{Tail::lower, Tail::upper};
constexpr std::size_t ordinary_count = 4;

// Values at which a distribution is smooth and has four moments.
std::array<double, ordinary_count> ordinary_values(const ParameterInfo& parameter, bool second) {
  switch (parameter.role) {
    case ParameterRole::location:
      return {0.7, -2, 0, 1.5};
    case ParameterRole::scale:
    case ParameterRole::dispersion:
      return {1.3, 0.4, 0.8, 0.15};
    case ParameterRole::mean:
      return {2, 0.7, 5, 1};
    case ParameterRole::skew:
      return {-0.45, 0.3, 0, 0.7};
    case ParameterRole::peak_power:
      return {1.6, 2.7, 2, 1.2};
    case ParameterRole::slant:
      return {2, -0.8, 9, -4};
    case ParameterRole::variance_power:
      return {1.3, 1.8, 3, 2.4};
    case ParameterRole::shape:
      break;
  }
  if (parameter.domain.low == 0) {
    return second ? std::array{0.8, 2.0, 4.0, 1.0} : std::array{7.0, 12.0, 40.0, 9.0};
  }
  return second ? std::array{0.04, -0.1, 0.0, 0.02} : std::array{-0.08, 0.1, 0.0, 0.15};
}

class EveryFamily : public testing::TestWithParam<std::string> {
 protected:
  // Looked up each time, because a Family belongs to one CPU target.
  static const Family& family() { return find_family(GetParam()); }
  static const FamilyInfo& info() { return family().info(); }

  static Distribution law_at(const ParameterVector& point) {
    Distribution::Parameters parameters;
    for (std::size_t k = 0; k < info().size(); ++k) {
      parameters[std::string(info().parameters[k].name)] = {point[k]};
    }
    return {GetParam(), parameters};
  }

  static std::string name_of(const ParameterVector& point) {
    std::string name = fmt::format("{} on {}:", GetParam(), get_current_target());
    for (std::size_t k = 0; k < info().size(); ++k) {
      name += fmt::format(" {}={}", info().parameters[k].name, point[k]);
    }
    return name;
  }

  static std::vector<ParameterVector> ordinary_points() {
    std::vector<ParameterVector> points(ordinary_count);
    for (std::size_t k = 0; k < info().size(); ++k) {
      const auto values =
          ordinary_values(info().parameters[k], k != info().find(ParameterRole::shape));
      for (std::size_t i = 0; i < ordinary_count; ++i) points[i][k] = values[i];
    }
    return points;
  }

  // Also the closed ends of each domain, where a family turns into another, and the reference
  // distributions, which are extreme. These are centred, so that rounding does not hide faults.
  static std::vector<ParameterVector> all_points() {
    std::vector<ParameterVector> points = ordinary_points();
    for (std::size_t k = 0; k < info().size(); ++k) {
      const ParameterInfo& parameter = info().parameters[k];
      Vector ends;
      if (parameter.domain.includes_low) ends.push_back(parameter.domain.low);
      if (parameter.domain.includes_high) ends.push_back(parameter.domain.high);
      if (parameter.role == ParameterRole::variance_power) ends = Vector{0, 1, 2};
      for (const double end : ends) {
        points.push_back(points[0]);
        points.back()[k] = end;
      }
    }
    for (const test::ReferenceRow& row : test::load_reference_rows(family())) {
      if (std::ranges::find(points, row.point) == points.end()) points.push_back(row.point);
    }
    for (ParameterVector& point : points) {
      if (info().equivariance == Equivariance::location_scale) point[0] = 0;
    }
    return points;
  }

  static Vector spread_of_values(const ParameterVector& point) {
    Vector y{1e-3, 0.1, 0.31, 0.62, 0.9, 0.999};
    law_at(point).quantile(y, Tail::lower, Scale::plain, y);
    return y;
  }

  static Tile derive(const ParameterVector& point, ConstSpan y) {
    Tile tile;
    family()
        .make_kernel({.shared = point, .needs_derivatives = true})
        ->compute_derivatives(y, {}, tile);
    return tile;
  }
};

// The five-point rule, whose error falls like the fourth power of the step.
constexpr std::array<std::pair<double, double>, 4> stencil{
    {{-2, 1.0 / 12}, {-1, -8.0 / 12}, {1, 8.0 / 12}, {2, -1.0 / 12}}};

TEST_P(EveryFamily, DerivativesMatchFiniteDifferences) {
  constexpr double step = 3e-5;
  for_each_target([&] {
    for (const ParameterVector& point : ordinary_points()) {
      SCOPED_TRACE(name_of(point));
      const Vector y = spread_of_values(point);
      const Tile exact = derive(point, y);
      for (std::size_t k = 0; k < info().size(); ++k) {
        const Coordinate coordinate = info().parameters[k].coordinate;
        std::vector<ParameterVector> of_gradient(y.size());
        Vector of_value(y.size());
        for (const auto& [offset, weight] : stencil) {
          ParameterVector moved = point;
          moved[k] =
              from_coordinate(coordinate, to_coordinate(coordinate, point[k]) + offset * step);
          const Tile there = derive(moved, y);
          for (std::size_t i = 0; i < y.size(); ++i) {
            of_value[i] += weight / step * there.value[i];
            for (std::size_t j = 0; j < info().size(); ++j) {
              of_gradient[i][j] += weight / step * there.gradient[j][i];
            }
          }
        }
        for (std::size_t i = 0; i < y.size(); ++i) {
          EXPECT_LE(compute_relative_error(exact.gradient[k][i], of_value[i]), 1e-8)
              << k << " at " << y[i];
          for (std::size_t j = 0; j < info().size(); ++j) {
            EXPECT_LE(
                compute_relative_error(exact.hessian[packed_index(j, k)][i], of_gradient[i][j]),
                1e-6)
                << j << ", " << k << " at " << y[i];
          }
        }
      }
    }
  });
}

// Everything that a kernel gives, for each row.
std::vector<Vector> outputs(const Family& family, const KernelPlan& plan,
                            const ParameterPointers& slots, ConstSpan y, std::size_t first_row) {
  const auto kernel = family.make_kernel(plan);
  std::vector<Vector> columns(5, Vector(y.size()));
  kernel->log_density(y, slots, columns[0]);
  kernel->log_tails(y, slots, {columns[1], columns[2]});
  kernel->quantile({Vector(y.size(), std::log(0.8)), Vector(y.size(), std::log(0.2))}, slots,
                   columns[3]);
  kernel->sample({.seed = 3}, first_row, slots, columns[4]);
  Tile tile;
  kernel->compute_derivatives(y, slots, tile);
  const auto keep = [&](const TileBuffer& strip) {
    columns.emplace_back(strip.begin(), strip.begin() + y.size());
  };
  keep(tile.value);
  for (std::size_t k = 0; k < family.info().size(); ++k) keep(tile.gradient[k]);
  for (std::size_t k = 0; k < packed_size(family.info().size()); ++k) keep(tile.hessian[k]);
  return columns;
}

TEST_P(EveryFamily, ParametersByRowAgreeWithSharedOnes) {
  constexpr std::size_t rows = 19;  // more than one batch of lanes on every target, and a remainder
  for_each_target([&] {
    const std::vector<ParameterVector> ordinary = ordinary_points();
    const Vector spread = spread_of_values(ordinary[0]);
    KernelPlan plan{.shared = ordinary[0], .row_count = 1'000'000, .needs_derivatives = true};
    std::array<Vector, max_parameter_count> columns;
    ParameterPointers slots{};
    std::vector<ParameterVector> points(rows, ordinary[0]);
    Vector y(rows);
    for (std::size_t i = 0; i < rows; ++i) y[i] = spread[1 + i % 4];
    for (std::size_t k = 0; k < info().size(); ++k) {
      if (info().parameters[k].must_be_shared) continue;
      for (std::size_t i = 0; i < rows; ++i) {
        points[i][k] = std::lerp(ordinary[0][k], ordinary[1][k], static_cast<double>(i) / 64);
        columns[k].push_back(points[i][k]);
      }
      plan.shared[k] = not_a_number;
      slots[k] = columns[k].data();
    }
    const auto together = outputs(family(), plan, slots, y, 0);
    for (std::size_t i = 0; i < rows; ++i) {
      SCOPED_TRACE(name_of(points[i]));
      const auto alone =
          outputs(family(), {.shared = points[i], .needs_derivatives = true}, {}, {&y[i], 1}, i);
      EXPECT_LE(compute_relative_error(alone[5][0], alone[0][0]), 1e-12) << "derive's value";
      for (std::size_t c = 0; c < alone.size(); ++c) {
        // A plan for many rows may use tables, whose derivatives are less exact than their values.
        EXPECT_LE(compute_relative_error(together[c][i], alone[c][0]), c <= 5 ? 1e-12 : 1e-8)
            << "output " << c;
      }
    }
  });
}

TEST_P(EveryFamily, TotalProbabilityIsOne) {
  for (const ParameterVector& point : all_points()) {
    const Vector weight = make_quadrature_rule(family(), point).weight;
    // Rounding a node to a double moves it by this share of a very narrow distribution's width.
    const Distribution distribution = law_at(point);
    const double high = quantile(distribution, 0.75, Tail::lower);
    const double width = high - quantile(distribution, 0.25, Tail::lower);
    const double rounding = std::isnormal(width) ? epsilon * std::abs(high) / width : 0;
    EXPECT_NEAR(std::accumulate(weight.begin(), weight.end(), 0.0), 1, 1e-10 + rounding)
        << name_of(point);
  }
}

TEST_P(EveryFamily, CdfIncrementsMatchDensity) {
  for (const ParameterVector& point : ordinary_points()) {
    const Distribution distribution = law_at(point);
    for (const double y : spread_of_values(point)) {
      SCOPED_TRACE(fmt::format("{} at {}", name_of(point), y));
      EXPECT_NEAR(
          probability(distribution, y, Tail::lower) + probability(distribution, y, Tail::upper), 1,
          1e-13);
      if (y == 0 && family().atoms(point).kind == Atoms::Kind::zero) {
        EXPECT_NEAR(density(distribution, y) / probability(distribution, y, Tail::lower), 1, 1e-13);
        continue;
      }
      const double step =
          1e-4 * (info().equivariance == Equivariance::location_scale ? point[1] : y);
      for (const Tail tail : both_tails) {
        double slope = 0;
        for (const auto& [offset, weight] : stencil) {
          slope += weight / step * probability(distribution, y + offset * step, tail, Scale::log);
        }
        const double expected = density(distribution, y) / probability(distribution, y, tail);
        EXPECT_NEAR(slope / expected, tail == Tail::lower ? 1 : -1, 1e-7);
      }
    }
  }
}

// The true quantile must lie within `tolerance` of the result. This form holds at atoms, at the
// ends of the support, and where the quantile overflows or underflows.
TEST_P(EveryFamily, QuantilesInvertEitherTail) {
  constexpr double largest = 1e280;  // avoids overflow when a kernel divides by a small scale
  for (const ParameterVector& point : all_points()) {
    const Distribution distribution = law_at(point);
    const double min_tolerance =
        info().equivariance == Equivariance::location_scale ? 1e-14 * point[1] : 1e-300;
    for (const Tail tail : both_tails) {
      for (const double log_p : {-1e-9, -0.6, -3.0, -25.0, -200.0, -2000.0}) {
        const double y = quantile(distribution, log_p, tail, Scale::log);
        SCOPED_TRACE(fmt::format("{}, {} log tail {} at {}", name_of(point),
                                 tail == Tail::lower ? "lower" : "upper", log_p, y));
        const double tolerance =
            (tail == Tail::lower ? 1 : -1) * (1e-11 * std::abs(y) + min_tolerance);
        const auto log_tail = [&](double x) {
          return probability(distribution, x, tail, Scale::log);
        };
        if (std::abs(y) > largest) {
          const bool in_named_tail = (y < 0) == (tail == Tail::lower);
          EXPECT_EQ(log_tail(std::copysign(largest, y)) > log_p, in_named_tail);
        } else {
          EXPECT_LE(log_tail(y - tolerance), log_p * (1 - 1e-11));
          EXPECT_GE(log_tail(y + tolerance), log_p * (1 + 1e-11));
        }
      }
    }
  }
}

TEST_P(EveryFamily, DrawsFollowTheCdf) {
  constexpr double count = 10'000;
  std::uint64_t seed = 0;
  for (const ParameterVector& point : all_points()) {
    SCOPED_TRACE(name_of(point));
    const Distribution distribution = law_at(point);
    Vector draws(static_cast<std::size_t>(count));
    distribution.sample(++seed, draws);
    const Interval support = family().support(point);
    EXPECT_TRUE(std::ranges::all_of(draws, [&](double y) { return support.contains(y); }));
    for (const double level : {0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99}) {
      // Just above the quantile, so that draws that were rounded onto it count.
      const double at = std::clamp(quantile(distribution, level, Tail::lower), -1e300, 1e300);
      const double y = at + 1e-12 * std::abs(at) + 1e-300;
      const double p = probability(distribution, y, Tail::lower);
      const auto below = std::ranges::count_if(draws, [y](double draw) { return draw <= y; });
      EXPECT_NEAR(below, count * p, 1 + 4.5 * std::sqrt(count * p * (1 - p))) << "at " << y;
    }
  }
}

TEST_P(EveryFamily, SummariesMatchQuadrature) {
  for (const ParameterVector& point : ordinary_points()) {
    SCOPED_TRACE(name_of(point));
    const Distribution distribution = law_at(point);
    const double mean = distribution.property("mean")[0];
    const double sd = distribution.property("sd")[0];
    const Vector moments =
        compute_expectations(family(), point, 4, [&](ConstSpan y, std::span<TileBuffer> out) {
          for (std::size_t k = 0; k < out.size(); ++k) {
            for (std::size_t i = 0; i < y.size(); ++i)
              out[k][i] = std::pow((y[i] - mean) / sd, k + 1);
          }
        });
    EXPECT_NEAR(moments[0], 0, 1e-10);
    EXPECT_NEAR(moments[1], 1, 1e-10);
    EXPECT_LE(compute_relative_error(distribution.property("skewness")[0], moments[2]), 1e-9);
    EXPECT_LE(compute_relative_error(distribution.property("excess_kurtosis")[0], moments[3] - 3),
              1e-9);
    EXPECT_LE(compute_relative_error(distribution.property("entropy")[0],
                                     integrate_entropy(family(), point)),
              1e-10);
    for (const Tail tail : both_tails) {
      for (const double p : {1e-9, 0.05, 0.8}) {
        EXPECT_LE(compute_relative_error(tail_mean(distribution, p, tail),
                                         integrate_tail_mean(family(), point, p, tail)),
                  1e-10)
            << p;
      }
    }
  }
}

TEST_P(EveryFamily, InformationIsTheCovarianceOfTheScores) {
  for (const ParameterVector& point : ordinary_points()) {
    const Matrix claimed = family().information(point);
    const Matrix integrated = integrate_information(family(), point);
    for (std::size_t i = 0; i < info().size(); ++i) {
      for (std::size_t j = 0; j < info().size(); ++j) {
        EXPECT_NEAR(claimed(i, j), integrated(i, j),
                    1e-9 * std::sqrt(integrated(i, i) * integrated(j, j)))
            << name_of(point) << ", entry " << i << ", " << j;
      }
    }
  }
}

TEST_P(EveryFamily, TailMeansAddUpToTheMean) {
  for (const ParameterVector& point : all_points()) {
    SCOPED_TRACE(name_of(point));
    const Distribution distribution = law_at(point);
    const double mean = distribution.property("mean")[0];
    for (const double p : {0.02, 0.75}) {
      const double lower = p * tail_mean(distribution, p, Tail::lower);
      const double upper = (1 - p) * tail_mean(distribution, 1 - p, Tail::upper);
      if (std::isfinite(mean)) {
        EXPECT_NEAR(lower + upper, mean, 1e-10 * (std::abs(lower) + std::abs(upper))) << p;
      } else {
        EXPECT_EQ(compute_relative_error(lower + upper, mean), 0) << p;
      }
    }
  }
}

TEST_P(EveryFamily, IsScaleEquivariant) {
  for (const ParameterVector& point : ordinary_points()) {
    for (const double factor : {1e-6, 1e6}) {
      ParameterVector moved = point;
      const double shift = info().equivariance == Equivariance::location_scale ? 3 * factor : 0;
      if (info().equivariance == Equivariance::log_location_scale) {
        moved[0] += std::log(factor);
      } else if (info().equivariance == Equivariance::mean_dispersion) {
        moved[0] *= factor;
        moved[1] *= std::pow(factor, 2 - point[2]);
      } else {
        moved[*info().find(ParameterRole::scale)] *= factor;
        if (info().equivariance == Equivariance::location_scale)
          moved[0] = factor * point[0] + shift;
      }
      SCOPED_TRACE(name_of(moved));
      const Distribution before = law_at(point);
      const Distribution after = law_at(moved);
      for (const double y : spread_of_values(point)) {
        const double there = factor * y + shift;
        const double jacobian = test::mass(before, y) > 0 ? 1 : factor;
        EXPECT_NEAR(density(after, there) * jacobian / density(before, y), 1, 1e-11);
        EXPECT_NEAR(probability(after, there, Tail::upper) / probability(before, y, Tail::upper), 1,
                    1e-11);
      }
      EXPECT_LE(compute_relative_error((quantile(after, 0.95, Tail::lower) - shift) / factor,
                                       quantile(before, 0.95, Tail::lower)),
                1e-11);
    }
  }
}

TEST_P(EveryFamily, InvalidParametersAreRejectedByName) {
  for (std::size_t k = 0; k < info().size(); ++k) {
    const ParameterInfo& parameter = info().parameters[k];
    const Domain& domain = parameter.domain;
    for (const double value : {not_a_number, -infinity, infinity, domain.low, domain.low - 1,
                               domain.high, domain.high + 1}) {
      if (domain.contains(value)) continue;
      ParameterVector point = ordinary_points()[0];
      point[k] = value;
      const std::string message = test::get_input_error_message([&] { law_at(point); });
      EXPECT_NE(message.find(parameter.name), std::string::npos) << message;
      EXPECT_NE(message.find(fmt::format("{}", value)), std::string::npos) << message;
    }
  }
}

TEST_P(EveryFamily, ExtremeArgumentsGiveTheirLimits) {
  constexpr double largest = std::numeric_limits<double>::max();
  const Vector y{-infinity, -largest, -1e100, -1e-300, 0, 5e-324, 1e-300, 1e100, largest, infinity};
  for (const ParameterVector& point : all_points()) {
    SCOPED_TRACE(name_of(point));
    const Distribution distribution = law_at(point);
    Vector logs(y.size());
    Vector lower(y.size());
    Vector upper(y.size());
    distribution.density(y, Scale::log, logs);
    distribution.probability(y, Tail::lower, Scale::plain, lower);
    distribution.probability(y, Tail::upper, Scale::plain, upper);
    for (std::size_t i = 0; i < y.size(); ++i) {
      EXPECT_FALSE(std::isnan(logs[i])) << "at " << y[i];
      EXPECT_NEAR(lower[i] + upper[i], 1, 1e-12) << "at " << y[i];
      // An atom and the CDF just above it come from different formulas, each with its rounding.
      EXPECT_GE(lower[i], lower[std::max<std::size_t>(i, 1) - 1] - 1e-13) << "at " << y[i];
    }
    EXPECT_EQ(logs.front(), -infinity);
    EXPECT_EQ(logs.back(), -infinity);
    EXPECT_EQ(lower.front(), 0);
    EXPECT_EQ(upper.back(), 0);

    const Interval support = family().support(point);
    EXPECT_EQ(quantile(distribution, 0, Tail::lower), support.low);
    EXPECT_EQ(quantile(distribution, 0, Tail::upper), support.high);
    EXPECT_TRUE(std::isnan(density(distribution, not_a_number)));
    EXPECT_TRUE(std::isnan(probability(distribution, not_a_number, Tail::upper)));
    EXPECT_TRUE(std::isnan(quantile(distribution, not_a_number, Tail::lower)));
  }
}

std::vector<std::string> family_names() {
  std::vector<std::string> names;
  for (const Family* family : list_families()) names.emplace_back(family->info().name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Harness, EveryFamily, testing::ValuesIn(family_names()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace skewfit
