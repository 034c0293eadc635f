// The gamma function on lanes and jets, in the forms that keep large terms from cancelling.

#if defined(SKEWFIT_NUMERIC_GAMMA_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_NUMERIC_GAMMA_INL
#undef SKEWFIT_NUMERIC_GAMMA_INL
#else
#define SKEWFIT_NUMERIC_GAMMA_INL
#endif

#include <array>

#include "numeric/magnitude-inl.hpp"
#include "numeric/normal-inl.hpp"

SKEWFIT_TARGET_BEGIN

namespace gamma_detail {

// From here up Stirling's series is exact to machine precision.
inline constexpr int stirling_start = 8;

// Stirling's series at x = 1 / u.
template <Number U>
SKEWFIT_INLINE auto stirling_series(const U& u) {
  static constexpr std::array terms{
      1.0 / 12,        -1.0 / 360, 1.0 / 1260,       -1.0 / 1680,      1.0 / 1188,
      -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400, 43867.0 / 244188, -174611.0 / 125400};
  static constexpr auto slopes = [] {
    auto c = terms;
    for (std::size_t n = 0; n < c.size(); ++n) c[n] *= static_cast<double>(2 * n + 1);
    return c;
  }();
  static constexpr auto curvatures = [] {
    std::array<double, terms.size() - 1> c{};
    for (std::size_t n = 1; n <= c.size(); ++n) c[n - 1] = slopes[n] * static_cast<double>(2 * n);
    return c;
  }();
  const Lanes v = value_of(u);
  return chain(u, v * polynomial(v * v, terms), polynomial(v * v, slopes),
               v * polynomial(v * v, curvatures));
}

Lanes ratio_value(const Lanes& a, const Lanes& v);
Partials ratio_partials(const Lanes& a, const Lanes& v);

}  // namespace gamma_detail

/// log(Gamma(q + a) / (Gamma(q) q^a)) at q = 1 / v, for q + a > 0. It is smooth in v down to
/// v = 0, where it vanishes, and keeps its relative accuracy for a small a.
template <Number A, Number V>
SKEWFIT_INLINE auto log_gamma_ratio(const A& a, const V& v) {
  if constexpr (IsJet<A> || IsJet<V>) {
    return chain(a, v, gamma_detail::ratio_partials(value_of(a), value_of(v)));
  } else {
    return gamma_detail::ratio_value(a, v);
  }
}

/// log Gamma(1 + a), for -1 < a < 1e30.
template <Number A>
SKEWFIT_INLINE auto log_factorial(const A& a) {
  return log_gamma_ratio(a, Lanes(1));
}

/// log Gamma(x) minus Stirling's (x - 1/2) log x - x + log sqrt(2 pi), for x > 0.
template <Number X>
SKEWFIT_INLINE auto stirling_remainder(const X& x) {
  const Mask large = value_of(x) >= gamma_detail::stirling_start;
  auto remainder = gamma_detail::stirling_series(reciprocal(x));
  if (all(large)) return remainder;
  return select(large, remainder, log_factorial(x) - (x + 0.5) * log(x) + x - log_root_two_pi);
}

/// log Gamma(x) for x > 0. On a jet it brings the digamma and trigamma functions.
template <Number X>
SKEWFIT_INLINE auto log_gamma(const X& x) {
  return (x - 0.5) * log(x) - x + log_root_two_pi + stirling_remainder(x);
}

/// log(a^a exp(-a) / Gamma(a)): the highest log density of the logarithm of a gamma variable.
template <Number A>
SKEWFIT_INLINE auto log_gamma_peak(const A& a) {
  return 0.5 * log(a) - log_root_two_pi - stirling_remainder(a);
}

/// How far x lies from a. Then x^a exp(-x) / Gamma(a) = exp(log_gamma_peak(a) - fall).
struct GammaOffset {
  Lanes excess;  ///< x / a - 1
  Lanes drop;    ///< excess - log(x / a)
  Lanes fall;    ///< a drop, finite even where x / a overflows
};

SKEWFIT_INLINE GammaOffset compute_gamma_offset(const Lanes& a, const Lanes& log_a,
                                                const Magnitude& x) {
  const Lanes excess = (x.value - a + x.rounding) / a;
  const Mask near = (excess > -0.25) & (excess < 0.5);
  const Lanes drop = select(near, x_minus_log1p(excess), excess - (x.log - log_a));
  return {excess, drop, select(excess == infinity, x.value, a * drop)};
}

SKEWFIT_TARGET_END

#endif
