// exp and log on lanes, within two units in the last place and right for every argument.
//
// Do not call Highway's versions: they are slower, and return wrong finite values outside their
// range (Log(0) is -746.5, Exp(NaN) is 0).

#if defined(SKEWFIT_SIMD_EXP_LOG_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_SIMD_EXP_LOG_INL
#undef SKEWFIT_SIMD_EXP_LOG_INL
#else
#define SKEWFIT_SIMD_EXP_LOG_INL
#endif

#include <array>
#include <cstdint>
#include <limits>
#include <numbers>

#include "simd/lanes-inl.hpp"

SKEWFIT_TARGET_BEGIN

/// c[0] + c[1] x + c[2] x^2 + ... Horner's rule runs in x^2, which halves the dependency chain.
template <std::size_t n>
SKEWFIT_INLINE Lanes polynomial(const Lanes& x, const std::array<double, n>& c) {
  const Lanes x2 = x * x;
  Lanes sum = c[n - 1];
  if constexpr (n % 2 == 0) sum = sum * x + c[n - 2];
  SKEWFIT_UNROLL
  for (std::size_t pair = (n - 1) / 2; pair > 0; --pair) {
    sum = sum * x2 + (c[2 * pair - 1] * x + c[2 * pair - 2]);
  }
  return sum;
}

namespace exp_log_detail {

// Adding this rounds to an integer, and leaves that number in the lowest bits.
inline constexpr double rounding_constant = 0x1.8p52;

// fraction * 2^exponent
struct FractionExponent {
  Lanes fraction;
  Lanes exponent;
};

// Two steps differ between targets, since AVX-512 has instructions for them:
//
//   scaled(x, k)   x 2^k for a whole k within +-1100, with overflow and gradual underflow
//   split(x)       x with a fraction in [3/4, 3/2). The exponent is minus infinity at 0, infinite
//                  at infinity, and NaN wherever the logarithm is.
#if HWY_TARGET == HWY_AVX3

inline constexpr __mmask8 all_lanes_mask = 0xFF;

SKEWFIT_INLINE Register scaled(Register x, Register k) {
  return {_mm512_maskz_scalef_pd(all_lanes_mask, x.raw, k.raw)};
}

SKEWFIT_INLINE Register fraction_of(Register x) {
  constexpr auto sign = static_cast<_MM_MANTISSA_SIGN_ENUM>(_MM_MANT_SIGN_zero | _MM_MANT_SIGN_nan);
  return {_mm512_maskz_getmant_pd(all_lanes_mask, x.raw, _MM_MANT_NORM_p75_1p5, sign)};
}

SKEWFIT_INLINE Register exponent_of(Register x) {
  return {_mm512_maskz_getexp_pd(all_lanes_mask, x.raw)};
}

SKEWFIT_INLINE FractionExponent split(const Lanes& x) {
  const Lanes fraction{fraction_of(x.low), fraction_of(x.high)};
  return {fraction, Lanes{exponent_of(x.low), exponent_of(x.high)} -
                        Lanes{exponent_of(fraction.low), exponent_of(fraction.high)}};
}

#else

using BitsTag = hn::RebindToUnsigned<Tag>;

SKEWFIT_INLINE auto bits_of(Register x) { return hn::BitCast(BitsTag(), x); }
SKEWFIT_INLINE auto bits_of(double x) { return bits_of(hn::Set(Tag(), x)); }

// In two halves, since 2^k itself may be out of range.
SKEWFIT_INLINE Register scaled(Register x, Register k) {
  const auto both = bits_of(hn::Add(k, hn::Set(Tag(), rounding_constant + 2 * 1023)));
  const auto half = hn::ShiftRight<1>(both);
  return hn::Mul(hn::Mul(x, hn::BitCast(Tag(), hn::ShiftLeft<52>(half))),
                 hn::BitCast(Tag(), hn::ShiftLeft<52>(hn::Sub(both, half))));
}

SKEWFIT_INLINE void split_normal(Register x, Register& fraction, Register& exponent) {
  const auto biased = hn::ShiftRight<52>(hn::Add(bits_of(x), hn::Sub(bits_of(1), bits_of(0.75))));
  fraction =
      hn::BitCast(Tag(), hn::Sub(hn::Add(bits_of(x), bits_of(1)), hn::ShiftLeft<52>(biased)));
  exponent = hn::Sub(hn::BitCast(Tag(), hn::Or(biased, bits_of(rounding_constant))),
                     hn::Set(Tag(), rounding_constant + 1023));
}

SKEWFIT_INLINE FractionExponent split_normal(const Lanes& x) {
  FractionExponent parts;
  split_normal(x.low, parts.fraction.low, parts.exponent.low);
  split_normal(x.high, parts.fraction.high, parts.exponent.high);
  return parts;
}

SKEWFIT_INLINE FractionExponent split(const Lanes& x) {
  constexpr double smallest = std::numeric_limits<double>::min();
  if (all((x >= smallest) & (x < infinity))) [[likely]] {
    return split_normal(x);
  }
  const FractionExponent parts = split_normal(select(x < smallest, x * 0x1p54, x));
  const Lanes exponent = parts.exponent - select(x < smallest, 54, 0);
  const Lanes edge = select(x == 0, -infinity, select(x > 0, x, not_a_number));
  return {parts.fraction, select((x > 0) & (x < infinity), exponent, edge)};
}

#endif

SKEWFIT_INLINE Lanes scaled(const Lanes& x, const Lanes& k) {
  return {scaled(x.low, k.low), scaled(x.high, k.high)};
}

// exp(x) = (1 + fraction) 2^exponent. Both series here interpolate at Chebyshev points.
SKEWFIT_INLINE FractionExponent exp_parts(const Lanes& x) {
  static constexpr std::array series{0.5,
                                     0.1666666666666667,
                                     0.04166666666666667,
                                     0.008333333333326136,
                                     0.001388888888888375,
                                     0.00019841269874815834,
                                     2.480158732554432e-05,
                                     2.7557255406285044e-06,
                                     2.7557273647451087e-07,
                                     2.5105214474751413e-08,
                                     2.0914685161418067e-09};
  // log 2 in two parts, the first so short that its multiples are exact.
  constexpr double ln2_head = 0x1.62e42feep-1;
  constexpr double ln2_rest = 0x1.a39ef35793c76p-33;
  const Lanes safe = clamp(x, -746, 710);
  const Lanes k = (safe * std::numbers::log2e + rounding_constant) - rounding_constant;
  const Lanes r = (safe - k * ln2_head) - k * ln2_rest;
  return {r + r * r * polynomial(r, series), k};
}

}  // namespace exp_log_detail

/// x - log(1 + x) for x in [-1/4, 1/2], with no cancellation.
SKEWFIT_INLINE Lanes x_minus_log1p(const Lanes& x) {
  // log(1 + x) = 2 atanh(s) = 2 s + s^3 series(s^2), and x - 2 s = s x.
  static constexpr std::array series{0.6666666666666666,  0.400000000000078,   0.2857142856733919,
                                     0.22222223037807243, 0.18181738454723026, 0.15388834677801916,
                                     0.1321036048513262,  0.13604015707124079};
  const Lanes s = x / (2 + x);
  const Lanes s2 = s * s;
  return s * (x - s2 * polynomial(s2, series));
}

SKEWFIT_INLINE Lanes exp(const Lanes& x) {
  const auto parts = exp_log_detail::exp_parts(x);
  return exp_log_detail::scaled(1 + parts.fraction, parts.exponent);
}

SKEWFIT_INLINE Lanes expm1(const Lanes& x) {
  const auto parts = exp_log_detail::exp_parts(x);
  const Lanes half = exp_log_detail::scaled(0.5, parts.exponent);  // the whole could overflow
  return select(parts.exponent == 0, parts.fraction, 2 * (half * parts.fraction + (half - 0.5)));
}

SKEWFIT_INLINE Lanes log(const Lanes& x) {
  const auto parts = exp_log_detail::split(x);
  const Lanes f = parts.fraction - 1;
  return parts.exponent * std::numbers::ln2 + (f - x_minus_log1p(f));
}

SKEWFIT_INLINE Lanes log1p(const Lanes& x) {
  const Lanes k = exp_log_detail::split(1 + x).exponent;
  const Lanes shrink = exp_log_detail::scaled(1, -k);
  const Lanes f = x * shrink + (shrink - 1);
  return select(is_finite(k), k * std::numbers::ln2 + (f - x_minus_log1p(f)), k);
}

SKEWFIT_TARGET_END

#endif
