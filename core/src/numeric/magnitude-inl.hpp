// Positive numbers of any size.

#if defined(SKEWFIT_NUMERIC_MAGNITUDE_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_NUMERIC_MAGNITUDE_INL
#undef SKEWFIT_NUMERIC_MAGNITUDE_INL
#else
#define SKEWFIT_NUMERIC_MAGNITUDE_INL
#endif

#include "simd/exp_log-inl.hpp"

SKEWFIT_TARGET_BEGIN

/// A non-negative number with its logarithm and rounding error.
struct Magnitude {
  Lanes value;
  Lanes log;           ///< Finite even where `value` underflows or overflows.
  Lanes rounding = 0;  ///< The true number minus `value`, which matters at shapes above 1e6.
};

SKEWFIT_INLINE Magnitude magnitude_from_log(const Lanes& log_x) { return {exp(log_x), log_x}; }

SKEWFIT_TARGET_END

#endif
