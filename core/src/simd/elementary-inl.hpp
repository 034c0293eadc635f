// Elementary functions on lanes and jets. Derivatives are written by hand here, so that no
// density needs to.

#if defined(SKEWFIT_SIMD_ELEMENTARY_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_SIMD_ELEMENTARY_INL
#undef SKEWFIT_SIMD_ELEMENTARY_INL
#else
#define SKEWFIT_SIMD_ELEMENTARY_INL
#endif

#include <array>
#include <numbers>

#include "simd/jet-inl.hpp"

SKEWFIT_TARGET_BEGIN

template <Number X>
SKEWFIT_INLINE auto square(const X& x) requires(!std::is_arithmetic_v<X>) {
  const Lanes v = value_of(x);
  return chain(x, v * v, 2 * v, 2);
}
using skewfit::square;

template <IsJet X>
SKEWFIT_INLINE auto abs(const X& x) {
  return x * copy_sign(1, x.value);
}

template <IsJet X>
SKEWFIT_INLINE auto sqrt(const X& x) {
  const Lanes root = sqrt(x.value);
  const Lanes slope = 0.5 / root;
  return chain(x, root, slope, -2 * slope * slope * slope);
}

template <IsJet X>
SKEWFIT_INLINE auto exp(const X& x) {
  const Lanes e = exp(x.value);
  return chain(x, e, e, e);
}

template <IsJet X>
SKEWFIT_INLINE auto expm1(const X& x) {
  const Lanes e = exp(x.value);
  return chain(x, expm1(x.value), e, e);
}

template <IsJet X>
SKEWFIT_INLINE auto log(const X& x) {
  const Lanes r = 1 / x.value;
  return chain(x, log(x.value), r, -r * r);
}

template <IsJet X>
SKEWFIT_INLINE auto log1p(const X& x) {
  const Lanes r = 1 / (1 + x.value);
  return chain(x, log1p(x.value), r, -r * r);
}

template <Number X>
SKEWFIT_INLINE auto asinh(const X& x) requires(!std::is_arithmetic_v<X>) {
  const Lanes v = value_of(x);
  const Mask is_huge = abs(v) > 1e150;
  const Lanes root = select(is_huge, abs(v), sqrt(1 + v * v));
  const Lanes size = log1p(abs(v) + select(is_huge, 0, v * v / (1 + root))) +
                     select(is_huge, std::numbers::ln2, 0);
  const Lanes slope = 1 / root;
  return chain(x, copy_sign(size, v), slope, -v * slope * slope * slope);
}

/// log(1 + exp(x)).
template <Number X>
SKEWFIT_INLINE auto softplus(const X& x) {
  const Lanes v = value_of(x);
  const Lanes e = exp(-abs(v));
  const Lanes r = 1 / (1 + e);
  return chain(x, select(v < 0, 0, v) + log1p(e), select(v < 0, e * r, r), e * r * r);
}

/// log(exp(a) + exp(b)).
template <Number A, Number B>
SKEWFIT_INLINE auto log_add_exp(const A& a, const B& b) {
  const Mask a_leads = value_of(a) > value_of(b);
  const auto gap = select(a_leads, b - a, a - b);
  // Two equal infinities have no difference, but their sum is still right with a gap of 0.
  const Lanes safe_gap = select(value_of(a) == value_of(b), 0, value_of(gap));
  return select(a_leads, a, b) + softplus(with_value(gap, safe_gap));
}

/// log(1 - exp(x)) for x <= 0: one tail's logarithm from the other's (Maechler 2012).
SKEWFIT_INLINE Lanes log1m_exp(const Lanes& x) {
  const Mask near_zero = x > -std::numbers::ln2;
  const Lanes e = exp(x);
  const Lanes rest = select(near_zero, -expm1(x), 1 - e);
  // Away from zero, the second term restores what rounding 1 - e lost.
  return log(rest) + select(near_zero, 0, (1 - rest) - e);
}

/// expm1(x) / x, which is 1 at 0. Then (u^c - 1) / c = log(u) expm1_ratio(c log(u)) for any c.
template <Number X>
SKEWFIT_INLINE auto expm1_ratio(const X& x) {
  // The second derivative is the sum of x^n / (n! (n + 3)), to 1e-15 for |x| < 1/4.
  static constexpr auto series = [] {
    std::array<double, 11> c{};
    double factorial = 1;
    for (std::size_t n = 0; n < c.size(); ++n) {
      c[n] = 1 / (factorial * static_cast<double>(n + 3));
      factorial *= static_cast<double>(n + 1);
    }
    return c;
  }();
  const Lanes v = value_of(x);
  const Lanes e_minus_1 = expm1(v);
  const Lanes e = e_minus_1 + 1;
  const Lanes r = 1 / v;
  const Lanes ratio = select(abs(v) < 1e-100, 1, e_minus_1 * r);

  // With E_k the k-th derivative, x E_k = e^x - k E_(k-1): run down from E_2 where up cancels.
  const Mask small = abs(v) < 0.25;
  const Lanes near_curvature = polynomial(v, series);
  const Lanes slope = select(small, 0.5 * (e - v * near_curvature), (e - ratio) * r);
  return chain(x, ratio, slope, select(small, near_curvature, (e - 2 * slope) * r));
}

/// log1p(x) / x, which is 1 at 0.
template <Number X>
SKEWFIT_INLINE auto log1p_ratio(const X& x) {
  // The second derivative is the sum of (-x)^n (n + 1)(n + 2) / (n + 3), to 1e-13 for |x| < 1/16.
  static constexpr auto series = [] {
    std::array<double, 12> c{};
    for (std::size_t n = 0; n < c.size(); ++n) {
      const auto m = static_cast<double>(n);
      c[n] = (m + 1) * (m + 2) / (m + 3);
    }
    return c;
  }();
  const Lanes v = value_of(x);
  const Lanes r = 1 / v;
  const Lanes s = 1 / (1 + v);
  const Lanes ratio = select(abs(v) < 1e-100, 1, log1p(v) * r);

  // Differentiating x f = log1p(x) gives x f' = s - f and x f'' = -s^2 - 2 f'.
  const Mask small = abs(v) < 0.0625;
  const Lanes near_curvature = polynomial(-v, series);
  const Lanes slope = select(small, -0.5 * (s * s + v * near_curvature), (s - ratio) * r);
  return chain(x, ratio, slope, select(small, near_curvature, -(s * s + 2 * slope) * r));
}

SKEWFIT_TARGET_END

#endif
