#pragma once

#include <span>
#include <string>
#include <vector>

#include "fit/fit.hpp"
#include "skewfit/study.hpp"

// Per-replicate records of a Monte Carlo study, and their summary statistics.

namespace skewfit {

/// An estimate under study.
struct Target {
  std::string name;
  double truth = not_a_number;
  double cramer_rao = not_a_number;
};

/// "usable" and "boundary", then for each target its name after "estimate:", "std_error:",
/// "covered:" and "boundary:".
std::vector<std::string> list_record_columns(std::span<const Target> targets);

/// Fills a row of those columns. `fit` is null if it was not usable.
void record_fit(const Fit* fit, std::span<const Target> targets, double level, MutableSpan row);

/// Adds the table and the proportions that `simulate` describes, from `study.replicates`.
void summarise_records(std::span<const Target> targets, Study& study);

}  // namespace skewfit
