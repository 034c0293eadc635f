#include "numeric/gauss_hermite.hpp"

#include <cmath>
#include <utility>

namespace skewfit {
namespace {

// The orthonormal Hermite polynomial of the given degree.
double hermite(std::size_t degree, double x) {
  double previous = 0;
  double value = 1;
  for (std::size_t k = 0; k < degree; ++k) {
    previous = std::exchange(value, (x * value - std::sqrt(k) * previous) / std::sqrt(k + 1));
  }
  return value;
}

}  // namespace

std::vector<QuadraturePoint> make_gauss_hermite_rule(std::size_t node_count) {
  constexpr double grid_step = 0.125;  // narrower than any gap between roots
  const auto n = static_cast<double>(node_count);
  std::vector<QuadraturePoint> points;
  for (int i = 0; points.size() < node_count; ++i) {
    if ((hermite(node_count, i * grid_step) > 0) == (hermite(node_count, (i + 1) * grid_step) > 0))
      continue;
    double x = (i + 0.5) * grid_step;
    for (int step = 0; step < 6; ++step)
      x -= hermite(node_count, x) / (std::sqrt(n) * hermite(node_count - 1, x));
    const double weight = 1 / (n * std::pow(hermite(node_count - 1, x), 2));
    points.push_back({-x, weight});
    points.push_back({x, weight});
  }
  return points;
}

}  // namespace skewfit
