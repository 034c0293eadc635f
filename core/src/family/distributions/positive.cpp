#include "family/distributions/positive.hpp"

#include <array>
#include <cmath>

#include "family/quadrature.hpp"

namespace skewfit {
namespace {

// E (Y / mean - 1)^k for k = 2, 3 and 4.
using CentralMoments = std::array<double, 3>;

CentralMoments integrate(const QuadratureRule& nodes, double mean) {
  CentralMoments sums{};
  for (std::size_t i = 0; i < nodes.y.size(); ++i) {
    const double deviation = (nodes.y[i] - mean) / mean;
    double term = nodes.weight[i] * deviation;
    for (double& sum : sums) sum += term *= deviation;
  }
  return sums;
}

}  // namespace

Moments compute_moments_from_raw(const Family& family, const ParameterVector& point,
                                 const std::function<double(int)>& log_moment) {
  const double log_mean = log_moment(1);
  const double mean = point[family.info().primary_parameter()] * std::exp(log_mean);
  if (log_mean == infinity) return {.mean = infinity};

  const auto excess = [&](int k) { return std::expm1(log_moment(k) - k * log_mean); };
  const double e2 = excess(2);
  const double e3 = excess(3);
  const double e4 = excess(4);
  if (e2 == infinity) return {.mean = mean, .variance = infinity};

  // For a small coefficient of variation the raw moments cancel, and quadrature is accurate.
  const auto [m2, m3, m4] =
      e2 < 1e-3 && e4 < 1
          ? integrate(make_quadrature_rule(family, point), mean)
          : CentralMoments{e2, e3 - 3 * e2, e4 == infinity ? e4 : e4 - 4 * e3 + 6 * e2};
  return {mean, square(mean) * m2, m3 / std::pow(m2, 1.5), m4 / square(m2) - 3};
}

}  // namespace skewfit
