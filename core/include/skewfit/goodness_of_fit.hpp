#pragma once

#include <cstdint>
#include <span>

#include "skewfit/options.hpp"
#include "skewfit/study.hpp"

namespace skewfit {

struct GoodnessOptions {
  /// Samples drawn from the fitted model, each refitted. 0: the distances alone.
  int replicates = 999;
  std::uint64_t seed = 0;
  /// Adds the Kolmogorov-Smirnov p-value that takes the estimates for known values. It is too
  /// large, and serves only to compare with published work.
  bool textbook = false;
  Execution execution;
};

Options options_of(GoodnessOptions& options);

/// The Kolmogorov-Smirnov, Anderson-Darling and Cramer-von Mises distances between the fitted rows
/// and their fitted distributions, with p-values by parametric bootstrap.
///
/// The table has test, statistic, p_value and method. The values are ks, ad, cvm, ks_p_value,
/// ad_p_value and cvm_p_value.
Study goodness_of_fit(const Result& result, const GoodnessOptions& options = {});

/// The same in two steps: the distances of some replicates, then the p-values from them all.
Table goodness_of_fit_part(const Result& result, const GoodnessOptions& options, Part part);
Study goodness_of_fit(const Result& result, const GoodnessOptions& options,
                      std::span<const Table> parts);

}  // namespace skewfit
