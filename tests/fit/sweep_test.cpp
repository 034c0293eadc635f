// A random-start Nelder-Mead search within the same bounds must not improve on any converged fit.
//
// By default this is a quick slice. SKEWFIT_SWEEP=10 runs ten rounds at every size up to 5,000.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "family/family.hpp"
#include "skewfit/distribution.hpp"
#include "skewfit/fit.hpp"

namespace skewfit {
namespace {

// Nelder and Mead's simplex from many random starts. It shares only the density with the fit.
class BlindSearch {
 public:
  BlindSearch(const Family& family, Vector y)
      : family_(family), info_(family.info()), y_(std::move(y)) {
    std::ranges::sort(y_);
    spread_ =
        std::max(y_[y_.size() * 9 / 10] - y_[y_.size() / 10], 1e-3 * (y_.back() - y_.front()));
  }

  std::pair<double, ParameterVector> best(int starts, RandomStream& random) const {
    Vertex best{-infinity, {}};
    for (int i = 0; i < starts; ++i)
      best = std::max(best, run_nelder_mead(random_start(random), 0.3, 400));
    for (const double size : {0.1, 0.01}) best = run_nelder_mead(best.second, size, 1000);
    return {best.first, natural(best.second)};
  }

 private:
  using Vertex = std::pair<double, ParameterVector>;

  ParameterVector random_start(RandomStream& random) const {
    ParameterVector x{};
    const double value = y_[random.draw_index(y_.size())];
    const double middle = y_[y_.size() * 3 / 4];
    for (std::size_t k = 0; k < info_.size(); ++k) {
      const ParameterInfo& parameter = info_.parameters[k];
      const double u = 2 * random.draw_uniform() - 1;
      const bool is_line = info_.equivariance == Equivariance::location_scale;
      switch (parameter.role) {
        case ParameterRole::location:
          x[k] = is_line ? value / spread_ : std::log(value);
          break;
        case ParameterRole::scale:
          x[k] = 2 * u + (is_line ? std::log(spread_)
                                  : (k == info_.primary_parameter() ? std::log(middle) : 0));
          break;
        case ParameterRole::mean:
          x[k] = std::log(std::accumulate(y_.begin(), y_.end(), 0.0) / std::ssize(y_));
          break;
        case ParameterRole::variance_power:
          x[k] = y_.front() == 0 ? 1.5 + 0.45 * u : 2.5 + 1.4 * u;
          x[k - 1] = (2 - x[k]) * x[0] + 4 * random.draw_uniform() - 3;
          break;
        case ParameterRole::peak_power:
          x[k] = to_coordinate(parameter.coordinate, std::exp(1 + 2 * u));
          break;
        default:
          x[k] = parameter.role == ParameterRole::slant           ? 6 * u
                 : parameter.coordinate == Coordinate::reciprocal ? u * u
                 : parameter.coordinate == Coordinate::log        ? 2 * u
                                                                  : 0.9 * u;
      }
    }
    return x;
  }

  ParameterVector natural(const ParameterVector& x) const {
    ParameterVector point{};
    for (std::size_t k = 0; k < info_.size(); ++k) {
      const ParameterInfo& parameter = info_.parameters[k];
      point[k] = std::clamp(from_coordinate(parameter.coordinate, x[k]),
                            std::max(parameter.search_range.low, parameter.domain.low),
                            std::min(parameter.search_range.high, parameter.domain.high));
    }
    if (info_.equivariance == Equivariance::location_scale) point[0] *= spread_;
    return point;
  }

  double loglik(const ParameterVector& x) const {
    const ParameterVector point = natural(x);
    for (std::size_t k = 0; k < info_.size(); ++k) {
      if (!info_.parameters[k].domain.contains(point[k])) return -infinity;
    }
    for (const SearchConstraint& limit : info_.constraints) {
      double sum = 0;
      for (std::size_t k = 0; k < info_.size(); ++k) {
        if (limit.weights[k] == 0) continue;
        sum += limit.weights[k] * to_coordinate(info_.parameters[k].coordinate, point[k]);
      }
      if (sum > limit.upper_bound) return -infinity;
    }
    if (info_.equivariance == Equivariance::mean_dispersion && point[1] == 0) return -infinity;
    const auto kernel = family_.make_kernel({.shared = point, .row_count = y_.size()});
    double sum = 0;
    for (std::size_t first = 0; first < y_.size(); first += tile_rows) {
      TileBuffer terms;
      const std::size_t rows = std::min(tile_rows, y_.size() - first);
      kernel->log_density(ConstSpan(y_).subspan(first, rows), {}, terms.first(rows));
      sum = std::accumulate(terms.begin(), terms.begin() + rows, sum);
    }
    return sum < infinity ? sum : -infinity;
  }

  Vertex run_nelder_mead(const ParameterVector& start, double size, int steps) const {
    const std::size_t n = info_.size();
    std::vector<Vertex> simplex(n + 1, {0, start});
    for (std::size_t k = 0; k < n; ++k) simplex[k].second[k] += size;
    for (Vertex& vertex : simplex) vertex.first = loglik(vertex.second);
    const auto towards = [&](const ParameterVector& from, const ParameterVector& to, double t) {
      ParameterVector x{};
      for (std::size_t k = 0; k < n; ++k) x[k] = from[k] + t * (to[k] - from[k]);
      return Vertex{loglik(x), x};
    };
    for (int step = 0; step < steps; ++step) {
      std::ranges::sort(simplex, std::greater());
      if (!(simplex[0].first - simplex[n].first > 1e-8)) break;
      ParameterVector centre{};
      for (std::size_t i = 0; i < n * n; ++i) centre[i % n] += simplex[i / n].second[i % n] / n;
      const Vertex mirrored = towards(simplex[n].second, centre, 2);
      if (mirrored > simplex[n - 1]) {
        simplex[n] = mirrored > simplex[0]
                         ? std::max(mirrored, towards(simplex[n].second, centre, 3))
                         : mirrored;
      } else if (const Vertex inner = towards(simplex[n].second, centre, 0.5); inner > simplex[n]) {
        simplex[n] = inner;
      } else {
        for (Vertex& vertex : simplex) vertex = towards(simplex[0].second, vertex.second, 0.5);
      }
    }
    return std::ranges::max(simplex);
  }

  const Family& family_;
  const FamilyInfo& info_;
  Vector y_;
  double spread_;
};

// A sample from the family itself, at random shapes.
Vector draw(const FamilyInfo& info, std::size_t n, RandomStream& random) {
  Distribution::Parameters parameters;
  for (const ParameterInfo& parameter : info.parameters) {
    const double u = random.draw_uniform();
    double value = 1;
    if (parameter.role == ParameterRole::skew) value = 1.6 * u - 0.8;
    if (parameter.role == ParameterRole::slant) value = 12 * u - 6;
    if (parameter.role == ParameterRole::peak_power) value = 0.7 * std::pow(6, u);
    if (parameter.role == ParameterRole::variance_power) value = 1.2 + 1.8 * u;
    if (parameter.role == ParameterRole::shape) {
      value = parameter.coordinate == Coordinate::identity ? 0.6 * u - 0.35 : 0.8 * std::pow(10, u);
    }
    parameters.emplace(parameter.name, Vector{value});
  }
  Vector y(n);
  Distribution(info.name, parameters).sample(random.draw_bits(), y);
  return y;
}

Result fit_sample(const FamilyInfo& info, const Vector& y) {
  FitOptions options;
  options.family = info.name;
  return fit(Table().add("y", y), "y", options);
}

std::string described(const Result& result) {
  std::string text = fmt::format("{} {:.6f}", name_of(result.status()), result.loglik());
  for (const auto& [name, value] : result.parameters())
    text += fmt::format(" {}={:.5g}", name, value);
  return text;
}

void expect_no_better_fit(const Family& family, const Vector& y, RandomStream& random) {
  const FamilyInfo& info = family.info();
  const Result result = fit_sample(info, y);
  EXPECT_NE(result.status(), Status::failed) << described(result);
  // By rule, a skew-normal fit on the boundary is not the highest point.
  if (!is_usable(result.status()) ||
      (info.find(ParameterRole::slant) && result.status() != Status::converged))
    return;
  const auto [rival, at] = BlindSearch(family, y).best(y.size() > 200 ? 6 : 16, random);
  EXPECT_LE(rival, result.loglik() + 1e-5)
      << described(result)
      << fmt::format(" against {:.5g} {:.5g} {:.5g} {:.5g} {:.5g}", at[0], at[1], at[2], at[3],
                     at[4]);
}

void expect_same_in_other_units(const FamilyInfo& info, const Vector& y) {
  const Result base = fit_sample(info, y);
  const bool can_shift = info.equivariance == Equivariance::location_scale;
  const auto densities = static_cast<double>(std::ssize(y) - std::ranges::count(y, 0.0));
  for (const auto& [factor, shift] :
       {std::pair(1e-6, 0.0), {1e6, 0.0}, {1.0, can_shift ? 1e4 : 0}}) {
    Vector moved = y;
    for (double& value : moved) value = factor * value + shift;
    const Result other = fit_sample(info, moved);
    EXPECT_EQ(other.status(), base.status()) << described(base) << " but " << described(other);
    if (!is_usable(base.status())) continue;
    EXPECT_NEAR(other.loglik() + densities * std::log(factor), base.loglik(), 1e-5)
        << described(base) << " but " << described(other);
  }
}

class Sweep : public testing::TestWithParam<const Family*> {};

TEST_P(Sweep, FindsNoBetterFit) {
  const Family& family = *GetParam();
  const FamilyInfo& info = family.info();
  const char* rounds = std::getenv("SKEWFIT_SWEEP");
  const std::vector<std::size_t> sizes =
      rounds != nullptr ? std::vector<std::size_t>{20, 20, 35, 60, 150, 500, 5000}
                        : std::vector<std::size_t>{20, 60};
  for (std::size_t trial = 0; trial < sizes.size() * (rounds != nullptr ? std::stoul(rounds) : 1);
       ++trial) {
    RandomStream random({.seed = 7}, trial);
    const std::size_t n = sizes[trial % sizes.size()];
    const Vector y = draw(info, n, random);
    const auto check = [&](std::string_view kind, const Vector& values) {
      SCOPED_TRACE(fmt::format("{} trial {}, n = {}, {}", info.name, trial, n, kind));
      expect_no_better_fit(family, values, random);
      if (kind == "clean") expect_same_in_other_units(info, values);
    };
    check("clean", y);

    Vector sorted = y;
    std::ranges::sort(sorted);
    const double spread = sorted[n * 9 / 10] - sorted[n / 10];
    Vector tied = y;
    for (double& value : tied) value = std::ceil(value / spread * 10) * spread / 10;
    check("tied", tied);

    Vector contaminated = y;
    contaminated[0] = sorted.back() + 1e4 * spread;
    check("outlier", contaminated);

    // Two groups, of which the family fits at most one.
    Vector mixed = y;
    const double share = 0.1 + 0.4 * random.draw_uniform();
    const double distance = 4 * spread * random.draw_uniform();
    for (double& value : mixed)
      value = random.draw_uniform() < share ? 0.3 * value + distance : value;
    check("mixed", mixed);
  }
}

INSTANTIATE_TEST_SUITE_P(EveryFamily, Sweep, testing::ValuesIn(list_families()),
                         [](const auto& test) { return std::string(test.param->info().name); });

}  // namespace
}  // namespace skewfit
