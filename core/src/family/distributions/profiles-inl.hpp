// The symmetric base distributions of the two-piece families. two_piece.hpp defines u, t, a and q.
//
// A profile holds what depends on its shapes alone, as lanes or jets, and has
//
//   log_density(u, smoothing)
//   log_tails(distance)          those of |u|
//   quantile(at)                 that of |u|
//
// The tail enters as v = 1 / q, so that the light-tailed limit is an ordinary point.

#if defined(SKEWFIT_FAMILY_LAWS_PROFILES_INL) == defined(SKEWFIT_ODD_PASS)
#ifdef SKEWFIT_FAMILY_LAWS_PROFILES_INL
#undef SKEWFIT_FAMILY_LAWS_PROFILES_INL
#else
#define SKEWFIT_FAMILY_LAWS_PROFILES_INL
#endif

#include <array>
#include <numbers>

#include "numeric/incomplete-inl.hpp"

SKEWFIT_TARGET_BEGIN

/// A smaller |u| is treated as 0, because the derivatives of log |u| would overflow.
inline constexpr double mode_tolerance = 1e-100;

/// sqrt(u^2 + smoothing^2)
SKEWFIT_INLINE Lanes smoothed_distance(const Lanes& u, double smoothing) {
  if (smoothing == 0) return abs(u);
  return select(abs(u) > 1e150, abs(u), sqrt(u * u + smoothing * smoothing));
}

/// log(|u|^power) with smoothing. At the mode the first derivative of |u|^power is set to 0, and so
/// is the second unless power is 2.
template <Number U, Number P>
SKEWFIT_INLINE auto log_peak_term(const U& u, const P& power, double smoothing) {
  const Lanes v = select((abs(value_of(u)) < mode_tolerance) & (value_of(power) >= 2),
                         mode_tolerance, value_of(u));
  const Lanes distance = smoothed_distance(v, smoothing);
  const Lanes r = select(distance < mode_tolerance, 0, 1 / distance);
  const Lanes slope = v * r * r;
  // A floor in place of minus infinity lets a term of 0 have derivatives of 0.
  return power * chain(u, max(log(distance), -1e100), slope, r * r - 2 * slope * slope);
}

/// h = log(1 + v t) / v, which is t at v = 0. The log density is a constant minus a multiple of h.
struct LogKernelTerm {
  Lanes value;
  Lanes d_t;      ///< dh/dt
  Lanes d_log_t;  ///< t dh/dt
  Lanes d_v;      ///< dh/dv
  Lanes d_v_v;
  Lanes d_v_log_t;
};

/// `log_t` is called only where t is out of range.
template <class LogT>
SKEWFIT_INLINE LogKernelTerm compute_log_kernel_term(const Lanes& t, const Lanes& v, const Lanes& q,
                                                     const LogT& log_t) {
  const Lanes x = select(v == 0, 0, v * t);
  const Lanes s = 1 / (1 + x);
  Lanes g = t * s;
  Lanes h = select(x < 1e-30, t, q * log1p(x));
  if (const Mask far = x == infinity; any(far)) [[unlikely]] {
    g = select(far, q, g);
    h = select(far, q * (log_t() + log(v)), h);
  }

  // With y = v g, h = g (1 + y / 2 + y^2 / 3 + ...), whose derivatives do not cancel at small y.
  static constexpr auto series = [] {
    std::array<double, 11> c{};
    for (std::size_t n = 0; n < c.size(); ++n) c[n] = 1 / static_cast<double>(n + 3);
    return c;
  }();
  const Lanes y = v * g;
  const Lanes rest = polynomial(y, series);
  const Mask small = y < 0.0625;
  const Lanes capped = min(g, 1e90);  // at v = 0 the cube would overflow long before the value
  const Lanes g2 = capped * capped;
  const Lanes d_v = select(small, -g2 * (0.5 + y * rest), (g - h) * q);
  return {h, s, g, d_v, select(small, 2 * g2 * capped * rest, -(g2 + 2 * d_v) * q), -g2};
}

struct NormalProfile {
  SKEWFIT_INLINE static auto log_density(const auto& u, double /*smoothing*/) {
    return -0.5 * square(u) - log_root_two_pi;
  }
  SKEWFIT_INLINE static LogTails<Lanes> log_tails(const Lanes& distance) {
    return half_normal_log_tails(distance);
  }
  SKEWFIT_INLINE static Lanes quantile(const LogTails<Lanes>& at) {
    return half_normal_quantile(at);
  }
};

/// exp(-|u|) / 2
struct LaplaceProfile {
  SKEWFIT_INLINE static auto log_density(const auto& u, double smoothing) {
    const Lanes distance = smoothed_distance(value_of(u), smoothing);
    const Lanes r = select(distance < mode_tolerance, 0, 1 / distance);
    return chain(u, -distance - std::numbers::ln2, -value_of(u) * r, -square(smoothing * r) * r);
  }
  SKEWFIT_INLINE static LogTails<Lanes> log_tails(const Lanes& distance) {
    return {log1m_exp(-distance), -distance};
  }
  SKEWFIT_INLINE static Lanes quantile(const LogTails<Lanes>& at) {
    return select(at.lower < at.upper, -log1p(-exp(at.lower)), -at.upper);
  }
};

/// Student's t distribution: t = u^2 / 2 and q = df / 2.
template <class V, class Norm>
struct StudentProfile {
  V v;
  Lanes q;
  Norm log_norm;

  SKEWFIT_INLINE auto log_density(const auto& u, double /*smoothing*/) const {
    const Lanes x = value_of(u);
    const LogKernelTerm h = compute_log_kernel_term(
        0.5 * x * x, value_of(v), q, [&]() SKEWFIT_INLINE_LAMBDA { return log_half_square(x); });
    Lanes slope = x * h.d_t;
    if (any(h.d_t == 0)) slope = select(h.d_t == 0, 2 * q / x, slope);
    return log_norm - (1 + 0.5 * v) * chain(u, v,
                                            Partials{h.value, slope, h.d_v, h.d_t * (2 * h.d_t - 1),
                                                     -slope * min(h.d_log_t, 1e90), h.d_v_v});
  }
  SKEWFIT_INLINE LogTails<Lanes> log_tails(const Lanes& distance) const {
    return beta_log_tails(0.5, v, {0.5 * distance * distance, log_half_square(distance)});
  }
  SKEWFIT_INLINE Lanes quantile(const LogTails<Lanes>& at) const {
    return std::numbers::sqrt2 * exp(0.5 * beta_log_quantile(0.5, v, at));
  }

  SKEWFIT_INLINE static Lanes log_half_square(const Lanes& x) {
    return 2 * log(abs(x)) - std::numbers::ln2;
  }
};

SKEWFIT_INLINE auto make_student_profile(const auto& reciprocal_df) {
  auto v = 2 * reciprocal_df;
  auto log_norm = log_gamma_ratio(Lanes(0.5), v) - log_root_two_pi;
  return StudentProfile<decltype(v), decltype(log_norm)>{v, 1 / value_of(v), log_norm};
}

/// Proportional to exp(-t), with t = |u|^power / divisor.
template <class P, class Divisor, class Norm>
struct PowerProfile {
  P power;
  Divisor log_divisor;
  Norm log_norm;

  SKEWFIT_INLINE auto log_density(const auto& u, double smoothing) const {
    return log_norm - exp(log_peak_term(u, power, smoothing) - log_divisor);
  }
  SKEWFIT_INLINE LogTails<Lanes> log_tails(const Lanes& distance) const {
    return gamma_log_tails(1 / power, magnitude_from_log(power * log(distance) - log_divisor));
  }
  SKEWFIT_INLINE Lanes quantile(const LogTails<Lanes>& at) const {
    return exp((gamma_log_quantile(1 / power, at) + log_divisor) / power);
  }
};

template <Number P, Number Divisor>
SKEWFIT_INLINE auto make_power_profile(const P& power, const Divisor& log_divisor) {
  const auto a = reciprocal(power);
  auto log_norm = -std::numbers::ln2 - a * log_divisor - log_factorial(a);
  return PowerProfile<P, Divisor, decltype(log_norm)>{power, log_divisor, log_norm};
}

/// Proportional to (1 + t / q)^-(a + q), with t = |u|^power.
template <class P, class V, class Factor, class Norm>
struct GeneralProfile {
  P power;
  V v;
  Lanes q;
  Factor factor;  ///< 1 + a v
  Norm log_norm;

  SKEWFIT_INLINE auto log_density(const auto& u, double smoothing) const {
    const auto log_t = log_peak_term(u, power, smoothing);
    const LogKernelTerm h =
        compute_log_kernel_term(exp(value_of(log_t)), value_of(v), q,
                                [&]() SKEWFIT_INLINE_LAMBDA { return value_of(log_t); });
    return log_norm - factor * chain(log_t, v,
                                     Partials{h.value, h.d_log_t, h.d_v, h.d_log_t * h.d_t,
                                              h.d_v_log_t, h.d_v_v});
  }
  SKEWFIT_INLINE LogTails<Lanes> log_tails(const Lanes& distance) const {
    return beta_log_tails(1 / power, v, magnitude_from_log(power * log(distance)));
  }
  SKEWFIT_INLINE Lanes quantile(const LogTails<Lanes>& at) const {
    return exp(beta_log_quantile(1 / power, v, at) / power);
  }
};

template <Number P, Number V>
SKEWFIT_INLINE auto make_general_profile(const P& power, const V& v) {
  const auto a = reciprocal(power);
  auto factor = 1 + a * v;
  auto log_norm = log_gamma_ratio(a, v) - log_factorial(a) - std::numbers::ln2;
  return GeneralProfile<P, V, decltype(factor), decltype(log_norm)>{power, v, 1 / value_of(v),
                                                                    factor, log_norm};
}

SKEWFIT_TARGET_END

#endif
