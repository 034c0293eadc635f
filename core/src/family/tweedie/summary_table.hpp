#pragma once

#include "family/row_distributions.hpp"

// A quantile or tail mean of many Tweedie-like distributions with one power above 1. Dividing by
// the mean leaves a distribution that depends on psi alone, so one curve serves every row.

namespace skewfit::tweedie {

/// True if the distributions are of that kind, and numerous enough that the table is faster than
/// evaluating each row.
bool should_use_summary_table(const RowDistributions& distributions);

/// For 0 < p < 1.
void interpolate_quantiles(const RowDistributions& distributions, double p, Tail tail,
                           MutableSpan out);
void interpolate_tail_means(const RowDistributions& distributions, double p, Tail tail,
                            MutableSpan out);

}  // namespace skewfit::tweedie
