#include "models/ar_garch/recursion.hpp"

#include <cmath>

#include "simd/arrays.hpp"

namespace skewfit {

void whiten(ConstSpan u, ConstSpan phi, MutableSpan out) {
  const std::size_t p = phi.size();
  std::ranges::copy(u.subspan(p), out.begin());
  for (std::size_t j = 1; j <= p; ++j) {
    arrays::add_multiple(-phi[j - 1], u.subspan(p - j, out.size()), out);
  }
}

void apply_recursive_filter(ConstSpan weights, PaddedSeries& x) {
  if (weights.empty()) return;
  const MutableSpan out = x.values();
  const double weight = weights[0];
  double last = x.get_lagged(1)[0];
  std::size_t t = 0;
  if (weights.size() == 1) {
    // Unrolled by four to shorten the dependency chain.
    const double second = square(weight);
    const double third = second * weight;
    const double fourth = square(second);
    for (; t + 4 <= out.size(); t += 4) {
      const double b = out[t + 1] + weight * out[t];
      const double c = out[t + 2] + weight * b;
      const double d = out[t + 3] + weight * c;
      out[t] += weight * last;
      out[t + 1] = b + second * last;
      out[t + 2] = c + third * last;
      last = out[t + 3] = d + fourth * last;
    }
  }
  for (; t < out.size(); ++t) {
    double older = out[t];
    for (std::size_t j = 1; j < weights.size(); ++j) older += weights[j] * x.get_lagged(j + 1)[t];
    last = out[t] = older + weight * last;
  }
}

VarianceRule::VarianceRule(const Lags& lags, ConstSpan coefficients)
    : omega(coefficients[0]),
      arch(coefficients.subspan(1, lags.arch)),
      gjr(coefficients.subspan(1 + lags.arch, lags.gjr)),
      garch(coefficients.subspan(1 + lags.arch + lags.gjr, lags.garch)) {}

double VarianceRule::compute_persistence(double downside) const {
  return arrays::sum(arch) + downside * arrays::sum(gjr) + arrays::sum(garch);
}

VarianceDrivers::VarianceDrivers(const Lags& lags, std::size_t size)
    : squares(lags.arch, size),
      negative_squares(lags.gjr, lags.gjr > 0 ? size : 0),
      variances(lags.garch, size) {}

void VarianceDrivers::set_squares(ConstSpan a, ConstSpan b, double factor) {
  const MutableSpan all = squares.values();
  arrays::multiply(a, b, all);
  if (factor != 1) arrays::standardise(all, 0, factor, all);
  const MutableSpan negative = negative_squares.values();
  for (std::size_t t = 0; t < negative.size(); ++t) {
    negative[t] = all[t] * (0.5 - std::copysign(0.5, a[t]));
  }
  const double mean = arrays::sum(all) / static_cast<double>(all.size());
  squares.pad(mean);
  negative_squares.pad(mean / 2);
  variances.pad(mean);
}

void VarianceDrivers::compute_variances(const VarianceRule& rule, double omega) {
  const MutableSpan h = variances.values();
  std::ranges::fill(h, omega);
  for (std::size_t i = 0; i < rule.arch.size(); ++i) {
    arrays::add_multiple(rule.arch[i], squares.get_lagged(i + 1), h);
  }
  for (std::size_t i = 0; i < rule.gjr.size(); ++i) {
    arrays::add_multiple(rule.gjr[i], negative_squares.get_lagged(i + 1), h);
  }
  apply_recursive_filter(rule.garch, variances);
}

// The Durbin-Levinson recursion in reverse: every partial autocorrelation must be below 1 in size.
bool is_stationary(ConstSpan phi) {
  for (Vector a(phi.begin(), phi.end()); !a.empty();) {
    const double last = a.back();
    if (!(std::abs(last) < 1)) return false;
    a.pop_back();
    const Vector reversed(a.rbegin(), a.rend());
    for (std::size_t j = 0; j < a.size(); ++j) {
      a[j] = (a[j] + last * reversed[j]) / (1 - square(last));
    }
  }
  return true;
}

}  // namespace skewfit
