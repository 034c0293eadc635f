#pragma once

#include <array>
#include <cstddef>

#include "family/tweedie/expansion.hpp"

namespace skewfit::tweedie {

/// The density's sum over the number n of gamma jumps, for 1 < p < 2, in saddle-point form:
///
///   sum over n >= 1 of exp(-k B_n - e_n),   B_n = n log(n / n*) + n* - n.
///
/// With a = -alpha the shape of a jump, and d the error of Stirling's formula:
///
///   Poisson count     k = a + 1   e_n = d(n a) + d(n) + log(2 pi (p - 1)) / 2
///   geometric count   k = a       e_n = d(n a) + log(2 pi / (n a^3)) / 2
///
/// The terms peak near n*, and nothing cancels.
class Series {
 public:
  /// What a term's exponent needs that does not depend on n*.
  template <class T>
  struct Term {
    T log_n;
    T e;
    T e_p;
    T e_pp;
  };
  static constexpr std::size_t stored_term_count = 128;
  using Terms = Term<std::array<double, stored_term_count>>;

  Series(CountDistribution count, double power);

  /// The sum's logarithm as a function of x = log(n*) and p, for n* / k up to 42.
  Expansion log_sum(double log_peak, DerivativeOrder order) const;

  /// The same sum, not in logarithms, with each term times P(n a, t) over t times the gamma
  /// density: so it is to the lower tail what the plain sum is to y f(y). For t from 1e-10 to 150.
  double sum_below(double log_peak, double t) const;

  CountDistribution count() const { return count_; }
  double power() const { return power_; }
  const Terms& terms() const { return terms_; }

 private:
  CountDistribution count_;
  double power_;
  Terms terms_;
};

}  // namespace skewfit::tweedie
