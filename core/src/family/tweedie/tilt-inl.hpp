// Functions of psi and y / m shared by the geometric Tweedie density and tails. See
// geometric_profile.hpp.

#if defined(SKEWFIT_FAMILY_TWEEDIE_TILT_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_FAMILY_TWEEDIE_TILT_INL
#undef SKEWFIT_FAMILY_TWEEDIE_TILT_INL
#else
#define SKEWFIT_FAMILY_TWEEDIE_TILT_INL
#endif

#include "simd/elementary-inl.hpp"

SKEWFIT_TARGET_BEGIN

template <class T>
struct Tilt {
  T c;      ///< Clamped to avoid overflow.
  T log_c;  ///< log |c|
  T log_rho;
  T pole_exponent;  ///< (1 - rho) t, where c > 0
};

/// Smooth through p = 2, where rho = exp(-psi), and valid down to psi = 0.
template <class W, class R, class T, class P>
SKEWFIT_NOINLINE auto compute_tilt(const W& log_psi, const R& ratio, const T& log_t, const P& p) {
  const auto b = 2 - p;
  const Mask huge = value_of(log_psi) > select(value_of(b) == 0, 709, 300);
  const auto psi = exp(select(huge, 300, log_psi));
  const auto excess = b * psi;
  // c = 0 is replaced by -1e-17, which is within its rounding error.
  const auto c =
      with_value(1 + excess, select(value_of(excess) == -1, -1e-17, 1 + value_of(excess)));

  const auto shrink = log1p_ratio(excess);
  using Result = decltype(ratio * shrink);
  const auto log_rho = (1 - p) * psi * shrink;
  Tilt<Result> tilt{c, excess * shrink, log_rho, ratio * shrink * expm1_ratio(log_rho)};

  const Mask far = (value_of(c) < 0.01) | (value_of(c) > 1000);
  if (any(far)) {
    const auto log_c = select(huge, log_psi + log(abs(b)), log(abs(c)));
    tilt.log_c = select(far, log_c, tilt.log_c);
    tilt.log_rho = select(far, log_c * (1 - p) / b, tilt.log_rho);
    tilt.pole_exponent = select(far, -expm1(tilt.log_rho) * exp(log_t), tilt.pole_exponent);
  }
  return tilt;
}

SKEWFIT_TARGET_END

#endif
