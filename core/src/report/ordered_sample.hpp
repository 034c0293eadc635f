#pragma once

#include "base/numbers.hpp"

namespace skewfit {

/// A sorted sample with frequency weights. NaN is omitted.
class OrderedSample {
 public:
  /// `counts` may be empty.
  OrderedSample(ConstSpan values, ConstSpan counts);

  double size() const { return cumulative_counts_.empty() ? 0 : cumulative_counts_.back(); }
  /// The value of a rank, counted from 1.
  double get_value_at_rank(double rank) const;
  double quantile(double p) const { return get_value_at_rank(p * size()); }
  double count_below(double x) const;
  double count_up_to(double x) const;

  /// Every rank of a small sample. Of a large one a few hundred, closer together towards the ends.
  Vector select_plotted_ranks() const;

 private:
  Vector values_;
  Vector cumulative_counts_;  // the sum of the counts up to each value
};

/// The central 95% interval of order statistic `rank` of n standard uniform variables.
///
/// Minus the log of one minus that value is a sum of independent exponential variables. It is taken
/// to be gamma with the same mean and variance, which is exact for the first rank. The upper half
/// follows by symmetry.
Interval compute_order_statistic_interval(double rank, double n);

}  // namespace skewfit
