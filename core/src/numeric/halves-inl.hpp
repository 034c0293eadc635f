// A distribution made of two halves that meet at 0, and the distribution of the distance within
// either half.

#if defined(SKEWFIT_NUMERIC_HALVES_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_NUMERIC_HALVES_INL
#undef SKEWFIT_NUMERIC_HALVES_INL
#else
#define SKEWFIT_NUMERIC_HALVES_INL
#endif

#include "numeric/log_tails.hpp"
#include "simd/elementary-inl.hpp"

SKEWFIT_TARGET_BEGIN

/// The mass of each half.
struct HalfMasses {
  Lanes left;
  Lanes right;
};

/// The whole distribution's tails at a point on the `left` or right, from those of the distance
/// from 0.
LogTails<Lanes> join_halves(const HalfMasses& masses, const Mask& left,
                            const LogTails<Lanes>& distance);

struct HalfQuantile {
  LogTails<Lanes> distance;
  Mask left;
};

/// The inverse of join_halves. `middle` holds the log masses of the halves.
HalfQuantile find_half(const LogTails<Lanes>& middle, const LogTails<Lanes>& at);

SKEWFIT_TARGET_END

#endif
