#pragma once

#include <string>
#include <vector>

#include "inference/estimator.hpp"

namespace skewfit {

struct Resample {
  Table rows;
  Array<double> counts;  ///< See Refit::counts.
};

/// Draws rows, or clusters of them, with replacement. A row with a frequency weight stands for that
/// many rows. A row with a probability weight is one unit, which keeps its weight when it is drawn.
class Resampler {
 public:
  /// `cluster` is empty, or holds one column or expression.
  Resampler(const Estimator& estimator, const Table& rows, const std::vector<std::string>& cluster);

  Resample draw(RandomKey key) const;

 private:
  Vector draw_multiplicities(RandomStream& stream) const;

  const Table& rows_;
  Array<double> counts_;
  Dependence clusters_;
  bool accepts_refit_counts_;
  bool draws_from_counts_;  // the units are the observations that frequency weights count
};

/// The rows, each repeated as often as its count says.
Table repeat_rows(const Table& rows, ConstSpan counts);

}  // namespace skewfit
