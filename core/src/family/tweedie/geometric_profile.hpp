#pragma once

#include <array>
#include <optional>

#include "family/tweedie/expansion_table.hpp"
#include "family/tweedie/series.hpp"

// The geometric Tweedie density for p > 1 is a tilted Mittag-Leffler function. With
//
//   s = |alpha|,   c = 1 + b psi,   rho = |c|^(1 / alpha),   tau = rho t,   u = log(tau),
//
// it is f = exp(-t) tau M / (m |c| t), where tau M = s * sum over n >= 1 of x^n / Gamma(n s) times
// the sign of c, and x is tau^s with that sign. A negative c needs p > 2.

namespace skewfit::tweedie {

/// The part of that density which, for a given power, depends on one variable alone.
class GeometricProfile {
 public:
  /// While |x| is below this, `coefficients` are enough.
  static constexpr double small_x = 1.0 / 16;
  using Coefficients = std::array<Expansion, 16>;

  explicit GeometricProfile(double power);

  double power() const { return power_; }

  /// For c > 0, M is exp(tau) to machine precision from this u up.
  double pole_threshold() const { return pole_threshold_; }

  /// The tables are looked up at w, which is u above 0 and -k log(1 - u / k), k =
  /// compression_scale, below it. Near p = 2 a sample's u runs far below 0, where the functions
  /// change ever more slowly.
  static constexpr double compression_scale = 4;

  /// log(tau M) - tau in u, for c > 0.
  const ExpansionTable& for_positive_c() const { return for_positive_c_; }
  /// log(tau M) in u, for c < 0.
  const ExpansionTable& for_negative_c() const { return for_negative_c_; }

  /// Up to p = 1.5 the distribution is treated as a sum of jumps, and above as a mixture of
  /// exponentials.
  bool uses_jump_series() const { return series_.has_value(); }

  /// s / Gamma(n s) from n = 1 on, as functions of p. Only for a mixture, whose tables stop short
  /// of a small x.
  const Coefficients& coefficients() const { return coefficients_; }

 private:
  Expansion at_positive_c(double u, DerivativeOrder order) const;

  double power_;
  double pole_threshold_;
  std::optional<Series> series_;
  Coefficients coefficients_;
  ExpansionTable for_positive_c_;
  ExpansionTable for_negative_c_;
};

}  // namespace skewfit::tweedie
