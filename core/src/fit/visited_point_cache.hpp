#pragma once

#include <vector>

#include "fit/optimization_problem.hpp"

namespace skewfit {

/// The end points of the continuation stages of earlier runs on one problem. Many starts reach the
/// same point early, and stopping those runs saves most of the work.
class VisitedPointCache {
 public:
  /// The state, besides the point, that determines the rest of a run.
  struct StageKey {
    LinearPredictorModel::FixedMask base_fixed_mask = 0;
    LinearPredictorModel::FixedMask fixed_mask = 0;
    double smoothing = 0;
    double short_side = 0;

    bool operator==(const StageKey&) const = default;
  };

  /// True if an earlier run reached this point in the same state. Otherwise records the point.
  bool check_and_insert(const StageKey& stage_key, const LocalOptimum& optimum, double tolerance);

 private:
  struct Entry {
    StageKey stage_key;
    Vector x;
    double value = 0;
  };
  std::vector<Entry> entries_;
};

}  // namespace skewfit
