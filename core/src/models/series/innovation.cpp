#include "models/series/innovation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr double min_tail_index = 2.05;
// First derivatives are then good to about 1e-9, and second ones to 1e-6.
constexpr double difference_step = 3e-5;

using Pair = std::array<double, 2>;

Pair compute_mean_and_log_sd(const Family& family, ParameterVector point) {
  point[0] = 0;
  point[1] = 1;
  const Moments moments = family.moments(point);
  return {moments.mean, 0.5 * std::log(moments.variance)};
}

}  // namespace

LocationTerms::LocationTerms(const Family& family, const ParameterVector& distribution,
                             ConstSpan values)
    : scores(values.size()) {
  const auto kernel = family.make_kernel(
      {.shared = distribution, .row_count = values.size(), .needs_derivatives = true});
  Tile tile;
  for (std::size_t first = 0; first < values.size(); first += tile_rows) {
    const std::size_t count = std::min(tile_rows, values.size() - first);
    kernel->compute_derivatives(values.subspan(first, count), {}, tile);
    loglik += arrays::sum(tile.value.first(count));
    curvature -= arrays::sum(tile.hessian[0].first(count));
    std::ranges::copy(tile.gradient[0].first(count), scores.data() + first);
  }
}

Standardisation standardise(const Family& family, ParameterVector shapes,
                            std::bitset<max_parameter_count> free_shapes) {
  const FamilyInfo& info = family.info();
  const Pair here = compute_mean_and_log_sd(family, shapes);
  Standardisation result{{here[0]}, {here[1]}};
  if (!result.exists()) return result;

  // A reciprocal cannot step below 0, so there the differences are taken a little further in.
  std::vector<std::size_t> axes;
  ParameterVector centre{};
  ParameterVector inset{};
  ParameterVector step{};
  for (std::size_t k = first_shape; k < info.size(); ++k) {
    if (!free_shapes[k]) continue;
    axes.push_back(k);
    const Coordinate coordinate = info.parameters[k].coordinate;
    const double x = to_coordinate(coordinate, shapes[k]);
    step[k] = difference_step * std::max(1.0, std::abs(x));
    inset[k] = coordinate == Coordinate::reciprocal ? std::max(0.0, step[k] - x) : 0;
    centre[k] = x + inset[k];
  }
  const auto at = [&](double sign, std::initializer_list<std::size_t> moved) {
    ParameterVector x = centre;
    for (const std::size_t k : moved) x[k] += sign * step[k];
    for (const std::size_t k : axes) {
      shapes[k] = from_coordinate(info.parameters[k].coordinate, x[k]);
    }
    return compute_mean_and_log_sd(family, shapes);
  };
  const Pair middle = inset == ParameterVector{} ? here : at(0, {});

  const std::array functions{&result.mean, &result.log_sd};
  std::array<Pair, max_parameter_count> second_derivative{};
  for (const std::size_t k : axes) {
    const Pair up = at(1, {k});
    const Pair down = at(-1, {k});
    for (std::size_t f = 0; f < 2; ++f) {
      second_derivative[k][f] = up[f] + down[f] - 2 * middle[f];
      functions[f]->gradient[k] = (up[f] - down[f]) / (2 * step[k]);
      functions[f]->hessian[packed_index(k, k)] = second_derivative[k][f] / square(step[k]);
    }
    for (const std::size_t j : axes) {
      if (j == k) break;
      const Pair out = at(1, {k, j});
      const Pair back = at(-1, {k, j});
      for (std::size_t f = 0; f < 2; ++f) {
        const double cross =
            out[f] + back[f] - 2 * middle[f] - second_derivative[k][f] - second_derivative[j][f];
        functions[f]->hessian[packed_index(k, j)] = cross / (2 * step[k] * step[j]);
      }
    }
  }
  for (ShapeFunction* function : functions) {
    for (const std::size_t k : axes) {
      for (const std::size_t j : axes) {
        function->gradient[k] -= function->hessian[packed_index(k, j)] * inset[j];
      }
    }
  }
  return result;
}

ParameterVector make_standardised_distribution(const Family& family, ParameterVector shapes) {
  const auto [mean, log_sd] = compute_mean_and_log_sd(family, shapes);
  shapes[1] = std::exp(-log_sd);
  shapes[0] = -mean * shapes[1];
  return shapes;
}

// The integral of 2 x P(z < -x), by the trapezoid rule in s, where x = exp(pi / 2 sinh(s)).
double compute_downside_variance(const Family& family, const ParameterVector& distribution) {
  constexpr double spacing = 1.0 / 28;
  constexpr double half_pi = std::numbers::pi / 2;
  const auto node = [](std::size_t i) { return -3 + spacing * static_cast<double>(i); };
  TileBuffer z;
  TileBuffer lower;
  TileBuffer upper;
  for (std::size_t i = 0; i < tile_rows; ++i) z[i] = -std::exp(half_pi * std::sinh(node(i)));
  family.make_kernel({.shared = distribution, .row_count = tile_rows})
      ->log_tails(z, {}, {lower, upper});
  double sum = 0;
  for (std::size_t i = 0; i < tile_rows; ++i) {
    sum += std::exp(lower[i] + 2 * std::log(-z[i])) * std::cosh(node(i));
  }
  return 2 * half_pi * spacing * sum;
}

std::vector<SearchConstraint> make_finite_variance_constraints(const FamilyInfo& family) {
  constexpr std::string_view meaning =
      "the tail index is at its lower bound of 2.05, which keeps the variance finite";
  if (family.name == "gtl") {
    return {{{0, 0, -1, 1}, 1 / min_tail_index, meaning},
            {{0, 0, -1, -1}, 1 / min_tail_index, meaning}};
  }
  if (family.parameters.back().coordinate != Coordinate::reciprocal) return {};
  // The tail index is df, or power * tail.
  SearchConstraint limit{.description = meaning};
  limit.weights[family.size() - 1] = min_tail_index;
  if (const auto power = family.find(ParameterRole::peak_power)) {
    limit.weights[*power] = -1;
  } else {
    limit.upper_bound = 1;
  }
  return {limit};
}

}  // namespace skewfit
