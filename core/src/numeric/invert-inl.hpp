// Quantiles of a distribution whose density is log-concave, from its tails.

#if defined(SKEWFIT_NUMERIC_INVERT_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_NUMERIC_INVERT_INL
#undef SKEWFIT_NUMERIC_INVERT_INL
#else
#define SKEWFIT_NUMERIC_INVERT_INL
#endif

#include "numeric/log_tails.hpp"
#include "simd/elementary-inl.hpp"

SKEWFIT_TARGET_BEGIN

/// The log tails, log density and its derivative at one point.
struct TailEvaluation {
  LogTails<Lanes> tails;
  Lanes log_density;
  Lanes slope;  ///< Of the log density.
};

/// An initial value for a quantile, and bounds that bracket it.
struct QuantileBracket {
  Lanes start;
  Lanes low;
  Lanes high;
};

/// Solves evaluate_tails(point).tails = `at` by Halley's method on the smaller log tail. That is
/// concave, so Newton's method converges globally. A good initial value needs two or three
/// evaluations.
template <class Function>
SKEWFIT_INLINE Lanes invert_tails(const LogTails<Lanes>& at, const QuantileBracket& bracket,
                                  const Function& evaluate_tails) {
  const Mask lower = at.lower < at.upper;
  const Lanes target = select(lower, at.lower, at.upper);
  Lanes point = clamp(bracket.start, bracket.low, bracket.high);
  Mask done = !is_finite(point);
  for (int step = 0; step < 60 && !all(done); ++step) {
    const TailEvaluation evaluation = evaluate_tails(point);
    const Lanes log_tail = select(lower, evaluation.tails.lower, evaluation.tails.upper);
    const Lanes residual = log_tail - target;
    // Very far out the two logarithms cancel, but the tail then falls as the density does.
    const Lanes hazard = exp(evaluation.log_density - log_tail);
    const Lanes rate = select(log_tail < -1e7, evaluation.slope, select(lower, hazard, -hazard));
    const Lanes newton = residual / rate;
    const Lanes min_divisor = step < 6 ? 0.5 : 0.95;  // long steps could cycle
    const Lanes move = newton / clamp(1 - 0.5 * (evaluation.slope - rate) * newton, min_divisor, 2);

    done = done | is_nan(move);
    point = select(done, point, clamp(point - move, bracket.low, bracket.high));
    // The error after a step is about the cube of the residual before it.
    done = done | (abs(residual) < 1e-5) | (abs(move) <= 4 * epsilon * abs(point));
  }
  return point;
}

SKEWFIT_TARGET_END

#endif
