#pragma once

#include "family/row_distributions.hpp"
#include "skewfit/distribution.hpp"

// Evaluates kernel functions for any argument, including NaN and infinities, on any number of rows.
// An argument has one value or one per output, and may alias the output.

namespace skewfit {

void evaluate_density(const RowDistributions& distributions, ConstSpan x, Scale scale,
                      MutableSpan out);
void evaluate_probability(const RowDistributions& distributions, ConstSpan x, Tail tail,
                          Scale scale, MutableSpan out);
void evaluate_mass(const RowDistributions& distributions, ConstSpan x, MutableSpan out);
void evaluate_quantile(const RowDistributions& distributions, ConstSpan p, Tail tail, Scale scale,
                       MutableSpan out);

}  // namespace skewfit
