// The standard normal distribution on lanes. phi is its density and Phi its CDF.

#if defined(SKEWFIT_NUMERIC_NORMAL_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_NUMERIC_NORMAL_INL
#undef SKEWFIT_NUMERIC_NORMAL_INL
#else
#define SKEWFIT_NUMERIC_NORMAL_INL
#endif

#include <array>
#include <numbers>

#include "numeric/log_tails.hpp"
#include "simd/elementary-inl.hpp"

SKEWFIT_TARGET_BEGIN

inline constexpr double log_root_two_pi = 0.91893853320467274;
inline constexpr double normal_peak = 0.39894228040143268;  ///< phi(0)

/// Phi(-h) exp(h^2 / 2) for h >= 0, which falls from 1/2 and ends like phi(0) / h.
SKEWFIT_INLINE Lanes scaled_normal_tail(const Lanes& h) {
  // Interpolates h + 5 times the function at Chebyshev points of (h - 5) / (h + 5).
  static constexpr std::array series{
      0.769193049750063,      -0.6653825028900568,     0.49530561596998063,
      -0.31353315667128584,   0.16502036617018967,     -0.06911863870695671,
      0.02079506680331947,    -0.002993376760347635,   -0.0007978694284287859,
      0.0005448989774454378,  -5.937558516344277e-05,  -4.976236467508187e-05,
      1.6680843519646194e-05, 3.979457180806132e-06,   -2.768861633384181e-06,
      -3.337060351091711e-07, 4.3345610196177315e-07,  3.87533092545406e-08,
      -6.740161180882785e-08, -7.0680456762835304e-09, 9.268659041926676e-09,
      1.3221029721513332e-09, -7.842796372949199e-10,  -1.419192206432849e-10};
  const Lanes r = 1 / (h + 5);
  return r * polynomial(1 - 10 * r, series);
}

/// hazard - h, where hazard = phi(h) / Phi(-h). Far out a series avoids the cancellation.
SKEWFIT_INLINE Lanes normal_hazard_excess(const Lanes& h, const Lanes& hazard) {
  const Mask far = h > 30;
  if (!any(far)) return hazard - h;
  const Lanes r = 1 / h;
  return select(far, r * polynomial(r * r, std::array{1., -2., 10., -74., 706., -8162.}),
                hazard - h);
}

/// log Phi(x).
template <Number X>
SKEWFIT_INLINE auto log_normal_cdf(const X& x) {
  const Lanes v = value_of(x);
  const Mask left = v < 0;
  const Lanes scaled = scaled_normal_tail(abs(v));
  const Lanes exponent = -0.5 * v * v;
  // On the left the factor exp(exponent) stays outside the logarithm.
  const Lanes gaussian_factor = exp(select(left, 0, exponent));
  const Lanes tail = scaled * gaussian_factor;
  const Lanes mass = select(left, tail, 1 - tail);
  const Lanes value = log(mass) + select(left, exponent, (1 - mass) - tail);
  const Lanes slope = normal_peak * gaussian_factor / mass;
  return chain(x, value, slope, -slope * normal_hazard_excess(-v, slope));
}

LogTails<Lanes> normal_log_tails(const Lanes& z);

/// The h >= 0 at which log Phi(-h) is `log_tail`, for a tail of at most 1/2.
Lanes normal_tail_distance(const Lanes& log_tail);

/// The tails of |Z| at h >= 0.
LogTails<Lanes> half_normal_log_tails(const Lanes& h);

Lanes half_normal_quantile(const LogTails<Lanes>& at);

SKEWFIT_INLINE Lanes normal_quantile(const LogTails<Lanes>& at) {
  const Lanes h = normal_tail_distance(min(at.lower, at.upper));
  return select(at.lower < at.upper, -h, h);
}

SKEWFIT_TARGET_END

#endif
