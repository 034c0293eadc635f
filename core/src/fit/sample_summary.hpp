#pragma once

#include <cstddef>

#include "base/numbers.hpp"

namespace skewfit {

/// The most frequent value of a sample.
struct Mode {
  double value = not_a_number;
  double count = 0;
  double fraction = 0;
};

/// Approximate quantiles and mode from at most 1000 rows of a sample, for starting values.
class SampleSummary {
 public:
  /// Describes the logarithms if `in_logs`. An empty `counts` is 1 on every row.
  SampleSummary(ConstSpan values, ConstSpan counts, bool in_logs = false);

  double quantile(double p) const;
  double median() const { return quantile(0.5); }
  /// The interquartile range over that of the normal distribution. If ties make it zero, a wider
  /// range; it is zero only if all the subsampled rows are equal.
  double estimate_scale() const;
  Mode find_mode() const;
  /// True if two fifths of the values lie far closer together than the quartiles suggest.
  bool has_cluster() const;
  /// The least distance between two different values. Infinite if there are none.
  double find_min_gap() const;

 private:
  Vector sorted_;
  Vector cumulative_;  // the counts up to and including each value; empty without counts
};

/// One quantile of a SampleSummary, by selection instead of sorting.
double estimate_quantile(ConstSpan values, ConstSpan counts, double p);

}  // namespace skewfit
