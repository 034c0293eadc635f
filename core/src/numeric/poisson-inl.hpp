// The Poisson distribution on lanes. Counts are integers held in doubles.

#if defined(SKEWFIT_NUMERIC_POISSON_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_NUMERIC_POISSON_INL
#undef SKEWFIT_NUMERIC_POISSON_INL
#else
#define SKEWFIT_NUMERIC_POISSON_INL
#endif

#include "numeric/log_tails.hpp"
#include "numeric/magnitude-inl.hpp"

SKEWFIT_TARGET_BEGIN

/// log P(N = count), with no cancellation however large the mean is.
Lanes poisson_log_mass(const Lanes& count, const Magnitude& mean);

LogTails<Lanes> poisson_log_tails(const Lanes& count, const Magnitude& mean);

/// The smallest count whose lower tail reaches `at`.
Lanes poisson_quantile(const LogTails<Lanes>& at, const Magnitude& mean);

SKEWFIT_TARGET_END

#endif
