#pragma once

#include <array>
#include <cstddef>

// Notation for this directory: m is the mean, phi the dispersion and p > 1 the power, and
//
//   b = 2 - p,   alpha = (p - 2) / (p - 1),   psi = phi m^(p - 2),
//   l = log(y / m),   z = log(phi) + (p - 2) log(y),   X(c, l) = expm1(c l) / c,
//   t = (y / m) / ((p - 1) psi), which below p = 2 is y in units of a gamma jump's scale.

namespace skewfit::tweedie {

/// The distribution of the number of jumps: the only difference between the two families.
enum class CountDistribution { poisson, geometric };

/// Which derivatives to compute, besides those in the mean.
enum class DerivativeOrder { value, dispersion, power };

/// A function of some x and of the power p, with its derivatives up to the second.
struct Expansion {
  double value = 0;
  double x = 0;
  double xx = 0;
  double p = 0;
  double xp = 0;
  double pp = 0;
};

/// f in terms of t and p, where its x is sign * t + s(p), and s has this slope and curvature.
constexpr Expansion substitute(const Expansion& f, double sign, double slope, double curvature) {
  return {.value = f.value,
          .x = sign * f.x,
          .xx = f.xx,
          .p = f.p + slope * f.x,
          .xp = sign * (f.xp + slope * f.xx),
          .pp = f.pp + slope * (2 * f.xp + slope * f.xx) + curvature * f.x};
}

/// The Taylor coefficients in l of (X(c, l) - expm1(l)) / ((c - 1) l^2), which is the divided
/// difference of exp at 0, l and c l. The k-th is (1 + c + ... + c^k) / (k + 2)!.
template <std::size_t count>
constexpr std::array<double, count> divided_difference_series(double c) {
  std::array<double, count> series{};
  double sum = 1;
  double factorial = 2;
  for (std::size_t k = 0; k < count; ++k) {
    series[k] = sum / factorial;
    sum = 1 + c * sum;
    factorial *= static_cast<double>(k + 3);
  }
  return series;
}

}  // namespace skewfit::tweedie
