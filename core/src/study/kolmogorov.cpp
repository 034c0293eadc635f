#include "study/kolmogorov.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/linear_algebra.hpp"

namespace skewfit {
namespace {

// Durbin's matrix H, as in Marsaglia, Tsang and Wang (2003): P(D < d) = n! / n^n (H^n)_kk.
double exact_lower_tail(double distance, int n) {
  const auto k = static_cast<std::size_t>(n * distance) + 1;
  const std::size_t m = 2 * k - 1;
  const double h = static_cast<double>(k) - n * distance;
  Matrix durbin(m, m);
  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t j = 0; j < std::min(m, i + 2); ++j) {
      const auto steps = static_cast<double>(i + 1 - j);
      double entry = 1;
      if (j == 0) entry -= std::pow(h, steps);
      if (i == m - 1) entry -= std::pow(h, steps);
      if (j == 0 && i == m - 1) entry += std::pow(std::max(0.0, 2 * h - 1), steps);
      durbin(i, j) = entry / std::tgamma(steps + 1);
    }
  }
  Vector column(m);
  column[k - 1] = 1;
  for (int step = 1; step <= n; ++step) {
    column = product(durbin, column);
    for (double& entry : column) entry *= static_cast<double>(step) / n;
  }
  return column[k - 1];
}

double limiting_upper_tail(double x) {
  if (x < 0.15) return 1;  // to within 1e-22
  double sum = 0;
  for (int k = 40; k >= 1; --k) sum = std::exp(-2 * square(k * x)) - sum;
  return 2 * sum;
}

}  // namespace

double kolmogorov_upper_tail(double distance, double n) {
  if (std::isnan(distance)) return distance;
  const bool is_exact = n < 100 && n == std::round(n);
  return std::clamp(is_exact ? 1 - exact_lower_tail(distance, static_cast<int>(n))
                             : limiting_upper_tail(std::sqrt(n) * distance),
                    0.0, 1.0);
}

}  // namespace skewfit
