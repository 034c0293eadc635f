#pragma once

#include <optional>

#include "study/candidate.hpp"

namespace skewfit {

/// The mean and standard deviation of log(f / g) under f. The mean is the Kullback-Leibler
/// divergence. Either is infinite if its integral diverges.
struct LogRatio {
  double mean = not_a_number;
  double sd = not_a_number;
};

LogRatio compute_log_ratio(const ScalarDistribution& f, const ScalarDistribution& g);

double compute_hellinger_distance(const ScalarDistribution& f, const ScalarDistribution& g);

/// The member of a rival family closest to the truth in Kullback-Leibler divergence, and Cox's
/// (1961) approximation to the likelihood ratio rule against it: the log ratio is a sum of n terms,
/// so it is approximately normal with mean n mu and variance n sd^2.
struct ClosestRival {
  /// The member of `rival` that is least divergent from `truth`.
  static ClosestRival find(const ScalarDistribution& truth, const Candidate& rival);

  /// True if the rival family contains the true distribution.
  bool contains_truth() const;
  /// These are NaN if the approximation does not apply: mu is 0, or mu or sd is infinite.
  double compute_selection_probability(double n) const;
  double compute_sample_size(double probability) const;

  /// Unset if every member has infinite divergence, or if the fit failed.
  std::optional<ScalarDistribution> distribution;
  LogRatio ratio;
};

}  // namespace skewfit
