// Each lane uses the series, continued fraction or asymptotic expansion that converges fastest for
// its arguments. That gives one tail; the other is its complement.
//
// Sources: DiDonato and Morris (1986, 1992); Gil, Segura and Temme (2012).

#include <array>
#include <cstddef>

#define SKEWFIT_DISPATCHED_FILE "numeric/incomplete.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "numeric/incomplete-inl.hpp"
#include "numeric/invert-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

// Loops test convergence every terms_per_check terms, and stop after max_check_count tests.
constexpr int terms_per_check = 4;
constexpr int max_check_count = 2000;

// Below this shape a tail can be so close to 1 that the other needs `small_shape_log_tail`.
constexpr double small_shape = 0.4;

// Below this v the beta function is the gamma function, and its terms would overflow.
constexpr double negligible_v = 1e-250;

struct Fraction {
  Lanes numerator;
  Lanes denominator;
};

// head + n1 / (d1 + n2 / (d2 + ...)) in the active lanes, where term(k) gives nk and dk.
template <class Term>
SKEWFIT_INLINE Lanes continued_fraction(const Lanes& head, Mask active, Term term) {
  Fraction before{1, 0};
  Fraction now{head, 1};
  Lanes determinant = 1;
  Lanes result = head;
  double k = 0;
  for (int check_index = 0; check_index < max_check_count && any(active); ++check_index) {
    for (int i = 0; i < terms_per_check; ++i) {
      const Fraction link = term(++k);
      const Fraction next{link.denominator * now.numerator + link.numerator * before.numerator,
                          link.denominator * now.denominator + link.numerator * before.denominator};
      before = now;
      now = next;
      determinant *= link.numerator;
    }
    const Lanes r = 1 / now.denominator;
    before = {before.numerator * r, before.denominator * r};
    now = {now.numerator * r, 1};
    determinant *= r * r;
    result = select(active, now.numerator, result);
    active = active & (abs(determinant) > epsilon * abs(now.numerator * before.denominator));
  }
  return result;
}

// term(1) + term(2) + ... in the active lanes, until a term is below epsilon / 4.
template <class Term>
SKEWFIT_INLINE Lanes series_sum(Mask active, Term term) {
  Lanes sum = 0;
  double k = 0;
  for (int check_index = 0; check_index < max_check_count && any(active); ++check_index) {
    Lanes part = 0;
    Lanes last = 0;
    for (int i = 0; i < terms_per_check; ++i) part += last = term(++k);
    sum += select(active, part, 0);
    active = active & (abs(last) > epsilon / 4);
  }
  return sum;
}

SKEWFIT_INLINE LogTails<Lanes> complete_log_tails(const Lanes& log_tail, const Mask& is_lower) {
  const Lanes known = select(log_tail > 0, 0, log_tail);
  const Lanes other = log1m_exp(known);
  return {select(is_lower, known, other), select(is_lower, other, known)};
}

SKEWFIT_INLINE LogTails<Lanes> select_tails(const Mask& mask, const LogTails<Lanes>& yes,
                                            const LogTails<Lanes>& no) {
  return {select(mask, yes.lower, no.lower), select(mask, yes.upper, no.upper)};
}

// log I(x; a, 1 / v), given x and y = x / v. Every term is of the order of a, so the complement
// retains its precision. With v = x = 0 it is log P(a, y).
SKEWFIT_NOINLINE Lanes small_shape_log_tail(const Lanes& a, const Lanes& v, const Lanes& x,
                                            const Magnitude& y, const Mask& active) {
  Lanes power = 1;
  const Lanes sum = series_sum(active, [&](double k) SKEWFIT_INLINE_LAMBDA {
    power *= x - y.value * (1 / k);
    return power / (a + k);
  });
  const Lanes ratio = any(v > 0) ? log_gamma_ratio(a, v) : 0;
  return a * y.log + ratio - log_factorial(a) + log1p(a * sum);
}

// The coefficients of eta / mu in powers of eta, where eta^2 / 2 = mu - log(1 + mu).
constexpr auto temme_coefficients = [] {
  constexpr std::size_t count = 30;
  std::array<double, count + 1> mu{0, 1};  // from mu mu' = eta (1 + mu)
  for (std::size_t n = 2; n <= count; ++n) {
    double sum = mu[n - 1];
    for (std::size_t k = 2; k < n; ++k) sum -= static_cast<double>(k) * mu[k] * mu[n + 1 - k];
    mu[n] = sum / static_cast<double>(n + 1);
  }
  std::array<double, count> inverse{1};
  for (std::size_t n = 1; n < count; ++n) {
    for (std::size_t k = 1; k <= n; ++k) inverse[n] -= mu[k + 1] * inverse[n - k];
  }
  return inverse;
}();

// The tail beyond eta times exp(a eta^2 / 2), by Temme's expansion: for a >= 12 and |eta| <= 1.
SKEWFIT_INLINE Lanes scaled_temme_tail(const Lanes& a, const Lanes& eta) {
  const Lanes r = 1 / a;
  Lanes sum = 0;
  Lanes newer = 0;
  Lanes older = 0;
  for (std::size_t n = temme_coefficients.size() - 1; n > 0; --n) {
    const Lanes coefficient = temme_coefficients[n] + static_cast<double>(n + 1) * r * older;
    older = newer;
    newer = coefficient;
    sum = sum * eta + coefficient;
  }
  const Lanes root = sqrt(a);
  const Lanes correction = normal_peak * sum / (root * (1 + older * r));
  return scaled_normal_tail(abs(eta) * root) + select(eta < 0, -correction, correction);
}

// The distribution of log G(a).
struct LogGamma {
  SKEWFIT_INLINE explicit LogGamma(const Lanes& shape)
      : a(shape), log_a(log(shape)), log_peak(log_gamma_peak(shape)) {}

  SKEWFIT_NOINLINE TailEvaluation probe(const Magnitude& x) const {
    const GammaOffset offset = compute_gamma_offset(a, log_a, x);
    const Mask overflows = offset.excess == infinity;
    const Lanes fall = offset.fall;
    const Mask uniform = (a >= 12) & (offset.drop <= 0.5);
    const Mask lower = select(uniform, offset.excess < 0, x.value < a + 2);
    const Mask small = lower & (a < small_shape);

    // The tail is factor * exp(-fall), and times exp(log_peak) outside Temme's range.
    Lanes factor = lower_series(x.value, lower & !uniform & !small);
    factor = select(lower, factor, upper_fraction(x.value, !(lower | uniform | overflows)));
    if (any(uniform)) {
      const Lanes eta = copy_sign(sqrt(2 * offset.drop), offset.excess);
      factor = select(uniform, scaled_temme_tail(a, eta), factor);
    }
    Lanes log_tail = log(factor) + select(uniform, 0, log_peak) - fall;
    if (any(small)) log_tail = select(small, small_shape_log_tail(a, 0, 0, x, small), log_tail);
    return {complete_log_tails(select(overflows, -fall, log_tail), lower), log_peak - fall,
            a - x.value};
  }

  SKEWFIT_INLINE Lanes lower_series(const Lanes& x, const Mask& active) const {
    Lanes term = 1;
    const auto next = [&](double k) SKEWFIT_INLINE_LAMBDA { return term *= x / (a + k); };
    return (1 + series_sum(active, next)) / a;
  }

  // Legendre's fraction, scaled so that nothing overflows.
  SKEWFIT_INLINE Lanes upper_fraction(const Lanes& x, const Mask& active) const {
    const Lanes r = 1 / (x - a + 1);
    return r / continued_fraction(1, active, [&](double k) SKEWFIT_INLINE_LAMBDA {
             return Fraction{k * r * ((a - k) * r), 1 + 2 * k * r};
           });
  }

  SKEWFIT_NOINLINE QuantileBracket guess(const LogTails<Lanes>& at) const {
    // P < x^a / Gamma(a + 1), and Chernoff's bound on Q.
    const Lanes log_gamma_a = a * (log_a - 1) - log_peak;
    const Lanes low = (at.lower + log_gamma_a + log_a) / a;
    const Lanes high = log(a - at.upper + sqrt(-2 * at.upper) * sqrt(a));

    const Lanes cube_root = 1 - 1 / (9 * a) + normal_quantile(at) / (3 * sqrt(a));
    const Lanes wilson_hilferty = a * cube_root * cube_root * cube_root;
    const Lanes depth = -at.upper - log_gamma_a;
    const Lanes far = depth + (a - 1) * log(1 + depth);
    const Lanes middle = select(a >= 1, wilson_hilferty, select(depth > 0, far, 0));
    const Lanes near = low + exp(low) / (a + 1);
    const Lanes start = select(log(middle) > near, log(middle), near);
    return {start, low - 1e-3, high + 1e-3};  // widened for rounding error
  }

  Lanes a;
  Lanes log_a;
  Lanes log_peak;
};

// The distribution of log(q G(a) / G(q)).
struct LogBeta {
  SKEWFIT_INLINE LogBeta(const Lanes& shape, const Lanes& tail_weight)
      : a(shape),
        v(tail_weight),
        q(1 / v),
        log_a(log(a)),
        log_q(-log(v)),
        log_norm(log_gamma_ratio(a, v) - log_factorial(a) + log_a) {}

  SKEWFIT_NOINLINE TailEvaluation probe(const Magnitude& t) const {
    // x = t / (q + t) and y = 1 - x, each from the smaller of the odds and their reciprocal.
    const Lanes odds = t.value * v;
    const Mask beyond = odds > 1;
    const Lanes e = select(beyond, 1 / odds, odds);
    const Lanes larger = 1 / (1 + e);
    const Lanes log_larger = -log1p(e);
    const Lanes x = select(beyond, larger, e * larger);
    const Lanes y = select(beyond, e * larger, larger);
    const Lanes log_qx = log_larger + select(beyond, log_q, t.log);
    const Lanes log_y = log_larger + select(beyond, log_q - t.log, 0);
    const Lanes log_density = a * log_qx + q * log_y + log_norm;
    const Lanes slope = a * y - q * x;

    // The upper tail is I(y; q, a), so one fraction serves both.
    const Mask lower = x * (a + q + 4) < a + 2;
    const Lanes near = select(lower, a, q);
    const Lanes far = select(lower, q, a);
    const Lanes point = select(lower, x, y);
    const Mask small = near < small_shape;
    Lanes log_tail =
        log_density - log(fraction(near, far, point, select(lower, slope, -slope), !small));
    if (any(small)) {
      const Magnitude scaled{far * point, select(lower, log_qx, log_a + log_y)};
      log_tail = select(small, small_shape_log_tail(near, 1 / far, point, scaled, small), log_tail);
    }
    return {complete_log_tails(log_tail, lower), log_density, slope};
  }

  // The density over I(x; p, r). It takes gap = p (1 - x) - r x, which would cancel if found here.
  SKEWFIT_INLINE static Lanes fraction(const Lanes& p, const Lanes& r, const Lanes& x,
                                       const Lanes& gap, const Mask& active) {
    const Lanes size = 1 + abs(gap);
    const Lanes unit = 1 / size;
    Lanes inverse = unit / (p + 1);
    const Lanes head = p * inverse * (gap + 1);
    return size * continued_fraction(head, active, [&](double k) SKEWFIT_INLINE_LAMBDA {
             const Lanes shared = k * (r - k) * x;
             const Lanes numerator =
                 (p + (k - 1)) * inverse * ((p + r + (k - 1)) * x * inverse) * shared;
             const Lanes first_part = k * unit + shared * inverse;
             inverse = unit / (p + (2 * k + 1));
             return Fraction{numerator, first_part + (p + k) * inverse * (gap + 1 + k * (2 - x))};
           });
  }

  SKEWFIT_INLINE QuantileBracket guess(const LogTails<Lanes>& at) const {
    // Each tail lies below the power of t that it tends to.
    const Lanes low = (at.lower + log_a - log_norm) / a;
    const Lanes high = log_q + (log_norm + (a - 1) * log_q - at.upper) * v;
    Lanes start = select(at.lower < log(q / (a + q)), low, high);
    if (any(q >= 1)) {
      // -(q + (a - 1) / 2) log(1 - x) is nearly G(a).
      const QuantileBracket gamma = LogGamma(a).guess(at);
      const Lanes log_s = clamp(gamma.start, gamma.low, gamma.high) - log(q + 0.5 * (a - 1));
      const Lanes s = exp(log_s);
      start = select(q >= 1, log_q + s + exponential_log_tails({s, log_s}).lower, start);
    }
    return {start, low - 1e-3, high + 1e-3};
  }

  Lanes a;
  Lanes v;
  Lanes q;
  Lanes log_a;
  Lanes log_q;
  Lanes log_norm;
};

template <class LogDistribution>
SKEWFIT_INLINE Lanes log_quantile(const LogDistribution& distribution, const LogTails<Lanes>& at) {
  return invert_tails(at, distribution.guess(at), [&](const Lanes& w) SKEWFIT_INLINE_LAMBDA {
    return distribution.probe(magnitude_from_log(w));
  });
}

}  // namespace

LogTails<Lanes> gamma_log_tails(const Lanes& a, const Magnitude& x) {
  return LogGamma(a).probe(x).tails;
}

Lanes gamma_log_quantile(const Lanes& a, const LogTails<Lanes>& at) {
  return log_quantile(LogGamma(a), at);
}

LogTails<Lanes> beta_log_tails(const Lanes& a, const Lanes& v, const Magnitude& t) {
  const Mask limit = v < negligible_v;
  if (all(limit)) return gamma_log_tails(a, t);
  const LogTails<Lanes> tails = LogBeta(a, select(limit, 1, v)).probe(t).tails;
  return any(limit) ? select_tails(limit, gamma_log_tails(a, t), tails) : tails;
}

Lanes beta_log_quantile(const Lanes& a, const Lanes& v, const LogTails<Lanes>& at) {
  const Mask limit = v < negligible_v;
  if (all(limit)) return gamma_log_quantile(a, at);
  const Lanes log_t = log_quantile(LogBeta(a, select(limit, 1, v)), at);
  return any(limit) ? select(limit, gamma_log_quantile(a, at), log_t) : log_t;
}
SKEWFIT_TARGET_END
