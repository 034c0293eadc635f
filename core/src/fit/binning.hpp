#pragma once

#include <optional>

#include "fit/optimization_problem.hpp"

// Binned approximation of a large sample. Starting values are screened on the bins, and the optima
// refined on all rows.

namespace skewfit {

/// Values with a count for each.
struct CountedValues {
  Vector values;
  Vector counts;
};

/// Bins that are even within `core` of the centre and widen in proportion beyond it.
struct Binning {
  double centre = 0;
  double core = 1;
  bool in_logs = false;     ///< Bin the logarithms, and represent a bin by its geometric mean.
  bool keeps_core = false;  ///< Leave the values within the core as they are.
};

/// A sample in working units, with each bin's values merged at their mean. The two extremes stay.
///
/// A bin is a 64th as wide as its distance from the centre, so the fit moves by only about 1e-5.
CountedValues bin_sample(const Regression& sample, const Binning& binning);

/// The distinct values, in order.
CountedValues merge_duplicates(const CountedValues& sample);

/// The problem on a binned sample. Unset if binning would not reduce the row count, or would move
/// values off a lattice.
std::optional<OptimizationProblem> make_binned_problem(const OptimizationProblem& optimization);

}  // namespace skewfit
