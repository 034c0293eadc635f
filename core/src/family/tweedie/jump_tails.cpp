#include "family/tweedie/jump_tails.hpp"

#include <algorithm>
#include <cmath>

#include "family/tweedie/logit.hpp"
#include "skewfit/tail.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/jump_tails.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "numeric/incomplete-inl.hpp"
#include "numeric/poisson-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

using tweedie::CountDistribution;
using tweedie::Jumps;

constexpr double log_negligible_ratio = -37;  // the log of a relative size below machine precision

// The distribution of the number of jumps.
class Counts {
 public:
  explicit Counts(const Jumps& jumps)
      : poisson_(jumps.count == CountDistribution::poisson),
        log_mean_(jumps.log_mean_count),
        mean_(std::exp(log_mean_)),
        log_ratio_(poisson_ ? 0 : first_lane(-softplus(Lanes(-log_mean_)))) {}

  double log_mass_at_zero() const { return poisson_ ? -mean_ : log_ratio_ - log_mean_; }

  Lanes log_mass(const Lanes& n) const {
    return poisson_ ? poisson_log_mass(n, {mean_, log_mean_}) : log_mass_at_zero() + n * log_ratio_;
  }

  LogTails<Lanes> log_tails(double n) const {
    if (poisson_) return poisson_log_tails(n, {mean_, log_mean_});
    return {log1m_exp((n + 1) * log_ratio_), (n + 1) * log_ratio_};
  }

 private:
  bool poisson_;
  double log_mean_;
  double mean_;
  double log_ratio_;
};

// A sum of terms that are given by their logarithms.
class LogSum {
 public:
  void add(const Lanes& terms) {
    const double top = std::max(max_term_, reduce_max(terms));
    if (top == -infinity) return;
    sum_ = (sum_ > 0 ? sum_ * std::exp(max_term_ - top) : 0) + reduce_sum(exp(terms - top));
    max_term_ = top;
  }
  void add_one(const Lanes& term) { add(select(first_lanes_mask(1), term, -infinity)); }

  bool is_significant(double term) const { return term > max_term_ + log_negligible_ratio; }
  double log() const { return max_term_ + std::log(sum_); }

 private:
  double max_term_ = -infinity;
  double sum_ = 0;
};

// The lanes hold consecutive counts. Summation in each direction stops when the terms are
// negligible, or when the gamma tail reaches 1, so that the remainder is a tail of the count.
double log_tail_of_jumps(const Jumps& jumps, Tail tail) {
  constexpr auto width = static_cast<double>(Lanes::size);
  const bool lower = tail == Tail::lower;
  const Counts counts(jumps);
  const Magnitude t{std::exp(jumps.log_t), jumps.log_t};
  LogSum sum;
  LaneArray terms;
  LaneArray rest;  // the other gamma tail
  const auto add_from = [&](double first) SKEWFIT_LAMBDA {
    const Lanes n = max(lane_indices() + first, 1);
    const LogTails<Lanes> gamma = gamma_log_tails(n * jumps.shape, t);
    const Lanes term = counts.log_mass(n) + (lower ? gamma.lower : gamma.upper);
    sum.add(select(lane_indices() + first >= 1, term, -infinity));
    store(term, terms.data());
    store(lower ? gamma.upper : gamma.lower, rest.data());
  };

  double low = std::max(1.0, std::round(std::exp(jumps.log_peak)) - width / 2);
  add_from(low);
  double low_term = terms.front();
  double low_rest = rest.front();
  for (double next = low + width; sum.is_significant(terms.back()); next += width) {
    if (!lower && rest.back() < log_negligible_ratio) {
      sum.add_one(counts.log_tails(next - 1).upper);
      break;
    }
    add_from(next);
  }
  while (low > 1 && sum.is_significant(low_term)) {
    if (lower && low_rest < log_negligible_ratio) {
      sum.add_one(counts.log_tails(low - 1).lower);
      return sum.log();
    }
    add_from(low -= width);
    low_term = terms.front();
    low_rest = rest.front();
  }
  if (lower) sum.add_one(counts.log_mass_at_zero());
  return sum.log();
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(log_tail_of_jumps);

double tweedie::logit_of_jumps(const Jumps& jumps, bool below_mean) {
  // Up to a tail of 0.95 its complement loses only a digit. With few jumps, the atom passes that.
  constexpr double log_too_large = -0.05;
  if (below_mean && jumps.log_mean_count > -1) {
    const double lower = SKEWFIT_DISPATCH(log_tail_of_jumps)(jumps, Tail::lower);
    if (lower < log_too_large) return logit_of(lower);
  }
  const double upper = SKEWFIT_DISPATCH(log_tail_of_jumps)(jumps, Tail::upper);
  return -logit_of(upper);
}

}  // namespace skewfit
#endif
