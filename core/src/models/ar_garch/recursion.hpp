#pragma once

#include <algorithm>
#include <cstddef>

#include "base/numbers.hpp"

// The recursions of a regression with autoregressive errors and a GARCH variance:
//
//   y[t] = x[t]'beta + u[t],   u[t] = sum phi[j] u[t-j] + e[t],   e[t] = sqrt(h[t]) z[t],
//   h[t] = omega + sum (arch[i] + gjr[i] 1(e[t-i] < 0)) e[t-i]^2 + sum garch[j] h[t-j].

namespace skewfit {

/// How many lags of each kind there are.
struct Lags {
  std::size_t ar = 0;
  std::size_t arch = 0;
  std::size_t gjr = 0;  ///< 0, or as many as `arch`.
  std::size_t garch = 0;

  std::size_t get_variance_coefficient_count() const { return 1 + arch + gjr + garch; }
  std::size_t get_max_variance_lag() const { return std::max(arch, garch); }
};

/// A series with presample padding, so that any lag of it is contiguous in memory.
class PaddedSeries {
 public:
  PaddedSeries(std::size_t padding, std::size_t size) : padding_(padding), all_(padding + size) {}

  void pad(double value) { std::fill_n(all_.begin(), padding_, value); }
  MutableSpan values() { return MutableSpan(all_).subspan(padding_); }
  ConstSpan get_lagged(std::size_t lag) const {
    return ConstSpan(all_).subspan(padding_ - lag, all_.size() - padding_);
  }

 private:
  std::size_t padding_;
  Vector all_;
};

/// out[t] = u[t + p] - sum phi[j] u[t + p - j], for the p values of phi. `out` is p shorter.
void whiten(ConstSpan u, ConstSpan phi, MutableSpan out);

/// Adds sum weights[j] x[t - j] to each x[t] in turn, reading the padding at first.
void apply_recursive_filter(ConstSpan weights, PaddedSeries& x);

/// The coefficients of the variance.
struct VarianceRule {
  /// From omega, arch, gjr and garch in a row, which must outlive this.
  VarianceRule(const Lags& lags, ConstSpan coefficients);

  double omega;
  ConstSpan arch;
  ConstSpan gjr;
  ConstSpan garch;

  /// `downside` is E(z^2; z < 0).
  double compute_persistence(double downside) const;
};

/// The series that drive the variance, or their derivatives in one variable.
struct VarianceDrivers {
  VarianceDrivers(const Lags& lags, std::size_t size);

  /// Sets the squares to factor * a * b, and negative_squares to the same where a < 0. In the
  /// presample, squares and variances equal the mean square, and negative_squares half of it
  /// (Fiorentini, Calzolari and Panattoni 1996).
  void set_squares(ConstSpan a, ConstSpan b, double factor);
  /// Works out the variances from the squares, with `omega` in place of the rule's.
  void compute_variances(const VarianceRule& rule, double omega);

  PaddedSeries squares;
  PaddedSeries negative_squares;  ///< Empty without GJR terms.
  PaddedSeries variances;
};

/// True if 1 - sum phi[j] z^j has all its roots outside the unit circle.
bool is_stationary(ConstSpan phi);

}  // namespace skewfit
