#include "family/tweedie/series.hpp"

#include <algorithm>
#include <cmath>

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/series.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "numeric/gamma-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

using tweedie::CountDistribution;
using tweedie::DerivativeOrder;
using tweedie::Expansion;
using tweedie::Series;

SKEWFIT_NOINLINE Series::Term<Lanes> compute_terms(const Series& series, const Lanes& n) {
  const auto p = variable<0>(series.power());
  const auto a = (2 - p) / (p - 1);
  const Lanes log_n = log(n);
  const auto e =
      stirling_remainder(n * a) + log_root_two_pi +
      (series.count() == CountDistribution::poisson ? 0.5 * log(p - 1) + stirling_remainder(n)
                                                    : -1.5 * log(a) - 0.5 * log_n);
  return {log_n, e.value, first<0>(e), second<0, 0>(e)};
}

void store_terms(const Series& series, Series::Terms& terms) {
  for (std::size_t i = 0; i < Series::stored_term_count; i += Lanes::size) {
    const auto batch = compute_terms(series, lane_indices() + static_cast<double>(i + 1));
    store(batch.log_n, &terms.log_n[i]);
    store(batch.e, &terms.e[i]);
    store(batch.e_p, &terms.e_p[i]);
    store(batch.e_pp, &terms.e_pp[i]);
  }
}

SKEWFIT_INLINE Series::Term<Lanes> load_terms(const Series& series, double n) {
  if (n - 1 + Lanes::size > Series::stored_term_count)
    return compute_terms(series, lane_indices() + n);
  const Series::Terms& terms = series.terms();
  const auto i = static_cast<std::size_t>(n) - 1;
  return {load(&terms.log_n[i]), load(&terms.e[i]), load(&terms.e_p[i]), load(&terms.e_pp[i])};
}

// The range of non-negligible terms for one n*.
struct Peak {
  Peak(const Series& series, double log_peak)
      : k((series.count() == CountDistribution::poisson ? 1 : 2 - series.power()) /
          (series.power() - 1)),
        log_n(log_peak),
        n(std::exp(log_peak)) {
    // Bernstein's bounds on where k B_n passes 40. They hold at most 120 terms between them.
    const double depth = 40 / k;
    const double spread = 2 * depth * std::max(1.0, n);
    low = std::max(1.0, std::floor(n - std::sqrt(spread)));
    high = std::max(1.0, n) + 1 + depth / 3 + std::sqrt(square(depth / 3) + spread);
  }

  // B_n
  SKEWFIT_INLINE Lanes distance(const Lanes& count, const Lanes& log_count) const {
    static constexpr auto near = tweedie::divided_difference_series<14>(0);
    const Lanes l = log_count - log_n;
    return select(abs(l) < 0.5, count * l * l * polynomial(-l, near), count * l + (n - count));
  }

  double k;
  double log_n;
  double n;
  double low;
  double high;
};

// Here and below, the lanes hold neighbouring terms of one sum.
Expansion sum_series(const Series& series, double log_peak, DerivativeOrder order) {
  const Peak peak(series, log_peak);
  const double c = 1 / (series.power() - 1);
  const double k = peak.k;
  const auto count = static_cast<std::size_t>(peak.high - peak.low) + 1;

  std::array<double, 128> exponents;
  std::array<double, 128> slopes;
  std::array<double, 128> curvatures;
  Lanes highest = -infinity;
  for (std::size_t i = 0; i < count; i += Lanes::size) {
    const double from = peak.low + static_cast<double>(i);
    const auto term = load_terms(series, from);
    const Lanes distance = peak.distance(lane_indices() + from, term.log_n);
    highest = max(highest, -k * distance - term.e);
    store(-k * distance - term.e, &exponents[i]);
    store(c * c * distance - term.e_p, &slopes[i]);
    store(-2 * c * c * c * distance - term.e_pp, &curvatures[i]);
  }
  const double top = reduce_max(highest);

  // Moments of the offset n - n*, and of the exponent's slope in p.
  Lanes mass = 0;
  Lanes offsets = 0;
  Lanes squared_offsets = 0;
  Lanes sum_p = 0;
  Lanes sum_xp = 0;
  Lanes sum_pp = 0;
  for (std::size_t i = 0; i < count; i += Lanes::size) {
    const Lanes weight = exp(load(&exponents[i]) - top);
    const Lanes offset = lane_indices() + (peak.low + static_cast<double>(i) - peak.n);
    const Lanes slope = load(&slopes[i]);
    mass += weight;
    offsets += weight * offset;
    squared_offsets += weight * offset * offset;
    sum_p += weight * slope;
    sum_xp += weight * slope * offset;
    sum_pp += weight * (slope * slope + load(&curvatures[i]));
  }

  const double sum = reduce_sum(mass);
  Expansion h{.value = top + std::log(sum)};
  if (order == DerivativeOrder::value) return h;
  const double offset = reduce_sum(offsets) / sum;
  h.x = k * offset;
  h.xx = k * k * (reduce_sum(squared_offsets) / sum - square(offset)) - k * peak.n;
  if (order == DerivativeOrder::dispersion) return h;
  h.p = reduce_sum(sum_p) / sum;
  h.xp = k * (reduce_sum(sum_xp) / sum - h.p * offset) - c * c * offset;
  h.pp = reduce_sum(sum_pp) / sum - square(h.p);
  return h;
}

// A term's factor is the sum over j >= 0 of t^j / (s (s + 1) ... (s + j)), with s = n a. It is kept
// as one fraction, so that no step divides.
double sum_series_below(const Series& series, double log_peak, double t) {
  const Peak peak(series, log_peak);
  const double a = (2 - series.power()) / (series.power() - 1);
  const double r = 1 / t;
  Lanes sum = 0;
  for (std::size_t i = 1; static_cast<double>(i) <= peak.high; i += Lanes::size) {
    const Lanes n = lane_indices() + static_cast<double>(i);
    const auto term = load_terms(series, static_cast<double>(i));
    const Lanes weight = exp(-peak.k * peak.distance(n, term.log_n) - term.e);
    Lanes numerator = 1;
    Lanes denominator = n * a;
    Lanes j = 0;
    for (const Lanes start = denominator * r; any(numerator < 8 / epsilon);) {
      SKEWFIT_UNROLL
      for (int step = 0; step < 8; ++step) {
        const Lanes ratio = start + (j += 1) * r;
        numerator = numerator * ratio + 1;
        denominator *= ratio;
      }
    }
    sum += weight * (numerator / denominator);
  }
  return reduce_sum(sum);
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(store_terms);
SKEWFIT_EXPORT(sum_series);
SKEWFIT_EXPORT(sum_series_below);

tweedie::Series::Series(CountDistribution count, double power) : count_(count), power_(power) {
  SKEWFIT_DISPATCH(store_terms)(*this, terms_);
}

tweedie::Expansion tweedie::Series::log_sum(double log_peak, DerivativeOrder order) const {
  return SKEWFIT_DISPATCH(sum_series)(*this, log_peak, order);
}

double tweedie::Series::sum_below(double log_peak, double t) const {
  return SKEWFIT_DISPATCH(sum_series_below)(*this, log_peak, t);
}

}  // namespace skewfit
#endif
