#include "family/quadrature.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The sums of weight * g_k and of weight * |g_k|.
struct Sums {
  Vector value;
  Vector size;
};

Sums compute_weighted_sums(const QuadratureRule& nodes, std::span<TileBuffer> g,
                           const Integrand& integrand) {
  Sums sums{Vector(g.size()), Vector(g.size())};
  for (std::size_t start = 0; start < nodes.y.size(); start += tile_rows) {
    const std::size_t row_count = std::min(tile_rows, nodes.y.size() - start);
    const ConstSpan weight = ConstSpan(nodes.weight).subspan(start, row_count);
    integrand(ConstSpan(nodes.y).subspan(start, row_count), g);
    for (std::size_t k = 0; k < g.size(); ++k) {
      sums.value[k] += arrays::dot(weight, g[k].first(row_count));
      for (double& term : g[k].first(row_count)) term = std::abs(term);
      sums.size[k] += arrays::dot(weight, g[k].first(row_count));
    }
  }
  return sums;
}

struct Problem {
  Interval range;
  double log_p = 0;
  std::size_t count = 1;
  double tolerance = 1e-10;
};

struct Integrals {
  Vector values;
  std::size_t levels_used = 0;
};

Integrals integrate(const QuadratureGrid& distribution, const Problem& problem,
                    const Integrand& integrand) {
  std::vector<TileBuffer> g(problem.count);
  Vector fixed = compute_weighted_sums(distribution.make_fixed_nodes(problem.range, problem.log_p),
                                       g, integrand)
                     .value;
  Sums total{Vector(problem.count), Vector(problem.count)};
  std::size_t level = 0;
  for (bool converged = false; !converged && level < QuadratureGrid::level_count; ++level) {
    const Sums added = compute_weighted_sums(
        distribution.make_level_nodes(level, problem.range, problem.log_p), g, integrand);
    converged = level > 0;
    for (std::size_t k = 0; k < problem.count; ++k) {
      const double change = added.value[k] - total.value[k] / 2;
      total.value[k] += change;
      total.size[k] = added.size[k] + total.size[k] / 2;
      if (std::abs(change) > problem.tolerance * (total.size[k] + std::abs(fixed[k]))) {
        converged = false;
      }
    }
  }
  arrays::add_multiple(1, total.value, fixed);
  return {std::move(fixed), level};
}

Interval get_integration_range(const QuadratureGrid& distribution) {
  return {distribution.find_tail_cutoff(Tail::lower), distribution.find_tail_cutoff(Tail::upper)};
}

// The second integral is the total mass, so that the convergence test covers it too.
Integrals integrate_log_density(const QuadratureGrid& distribution, Interval range) {
  return integrate(distribution, {.range = range, .count = 2},
                   [&](ConstSpan y, std::span<TileBuffer> out) {
                     distribution.kernel().log_density(y, {}, out[0].first(y.size()));
                     std::ranges::fill(out[1].first(y.size()), 1);
                   });
}

struct TailCutoff {
  double y;
  double remainder_integral;  // what E(Y; Y beyond y) / e^log_p adds to the nodes
};

// The cutoff for integrating y over a tail: where the remainder is negligible, or where the tail is
// a pure power, whose index |y| f(y) / P(beyond y) gives the remainder in closed form. For an index
// near 1 the remainder dominates.
TailCutoff find_mean_cutoff(const QuadratureGrid& distribution, double tail_boundary, double log_p,
                            Tail tail) {
  TailCutoff last{distribution.find_tail_cutoff(tail, log_p), 0};
  if (distribution.is_bounded(tail) || distribution.atoms().kind == Atoms::Kind::lattice)
    return last;
  double last_log_index = not_a_number;
  for (int doublings = 0; doublings < 6; ++doublings) {
    const double y = doublings == 0
                         ? last.y
                         : distribution.find_tail_cutoff(
                               tail, log_p, std::ldexp(QuadratureGrid::tail_depth, doublings));
    const double log_tail_mass = distribution.log_tail(y, tail);
    const double log_y = std::log(std::abs(y));
    const double log_index = log_y + distribution.log_density(y) - log_tail_mass;
    if (std::abs(log_index - last_log_index) < 1e-10) break;
    const double not_lumped = std::abs(y) == QuadratureGrid::max_y ? 0 : 1;
    const double at_cut = std::copysign(std::exp(log_y + log_tail_mass - log_p), y);
    last = {y, log_index > 0 ? at_cut * (not_lumped + 1 / std::expm1(log_index)) : 0};
    last_log_index = log_index;
    if (std::abs(at_cut) < square(epsilon) * std::abs(tail_boundary)) break;
  }
  return last;
}

// Entropy and information do not depend on the location.
ParameterVector with_zero_location(const Family& family, ParameterVector point) {
  if (family.info().equivariance == Equivariance::location_scale) point[0] = 0;
  return point;
}

}  // namespace

Vector compute_expectations(const Family& family, const ParameterVector& point, std::size_t count,
                            const Integrand& integrand, const QuadratureOptions& options) {
  const QuadratureGrid distribution(family, point, false, options.previous);
  const Interval range{distribution.find_tail_cutoff(Tail::lower, 0, options.tail_depth),
                       distribution.find_tail_cutoff(Tail::upper, 0, options.tail_depth)};
  return integrate(distribution, {.range = range, .count = count, .tolerance = options.tolerance},
                   integrand)
      .values;
}

QuadratureRule make_quadrature_rule(const Family& family, const ParameterVector& point) {
  const QuadratureGrid distribution(family, point);
  const Interval range = get_integration_range(distribution);
  const std::size_t used = integrate_log_density(distribution, range).levels_used;
  QuadratureRule nodes = distribution.make_fixed_nodes(range, 0);
  for (std::size_t level = 0; level < used; ++level) {
    const QuadratureRule added = distribution.make_level_nodes(level, range, 0);
    const double halvings = std::ldexp(1, -static_cast<int>(used - 1 - level));
    for (std::size_t i = 0; i < added.y.size(); ++i) {
      nodes.add(added.y[i], added.weight[i] * halvings);
    }
  }
  return nodes;
}

double integrate_tail_mean(const Family& family, const ParameterVector& point, double p,
                           Tail tail) {
  const QuadratureGrid distribution(family, point);
  const double log_p = std::log(p);
  const double tail_boundary = distribution.quantile(log_p, tail);
  if (tail_boundary <= QuadratureGrid::min_y && family.support(point).low == 0) {
    return tail == Tail::lower ? 0 : family.mean(point) / p;
  }
  if (std::abs(tail_boundary) >= QuadratureGrid::max_y) return tail_boundary;

  const auto [cut, remainder_integral] = find_mean_cutoff(distribution, tail_boundary, log_p, tail);
  const Interval range =
      tail == Tail::lower ? Interval{cut, tail_boundary} : Interval{tail_boundary, cut};
  const Vector sums = integrate(distribution, {.range = range, .log_p = log_p, .count = 2},
                                [](ConstSpan y, std::span<TileBuffer> out) {
                                  std::ranges::fill(out[0].first(y.size()), 1);
                                  std::ranges::copy(y, out[1].begin());
                                })
                          .values;
  const double tail_mass = sums[0];
  const double moment = sums[1] + remainder_integral;
  // Only part of the atom at the edge belongs to the tail.
  if (distribution.atoms().kind == Atoms::Kind::lattice)
    return moment + tail_boundary * (1 - tail_mass);
  // tail_mass is 1 up to rounding, unless the whole tail lies within a few ulps.
  return tail_mass > 0 ? moment / tail_mass : tail_boundary;
}

double integrate_entropy(const Family& family, const ParameterVector& point) {
  const QuadratureGrid distribution(family, with_zero_location(family, point));
  return -integrate_log_density(distribution, get_integration_range(distribution)).values[0];
}

Matrix integrate_information(const Family& family, const ParameterVector& point) {
  const std::size_t size = family.info().size();
  const QuadratureGrid distribution(family, with_zero_location(family, point), true);
  Tile tile;
  const auto score_products = [&](ConstSpan y, std::span<TileBuffer> out) {
    distribution.kernel().compute_derivatives(y, {}, tile);
    for (std::size_t k = 0; k < out.size(); ++k) {
      arrays::multiply(tile.gradient[packed_row(k)].first(y.size()),
                       tile.gradient[packed_column(k)].first(y.size()), out[k].first(y.size()));
    }
  };
  // Some scores come from tables or finite differences, whose noise exceeds a tighter tolerance.
  const Vector packed = integrate(distribution,
                                  {.range = get_integration_range(distribution),
                                   .count = packed_size(size),
                                   .tolerance = 1e-8},
                                  score_products)
                            .values;
  Matrix information(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) information(i, j) = packed[packed_index(i, j)];
  }
  return information;
}

}  // namespace skewfit
