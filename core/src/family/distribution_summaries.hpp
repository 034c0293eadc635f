#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "family/row_distributions.hpp"
#include "skewfit/distribution.hpp"

// Summary statistics of each row's distribution. If the rows differ only in location and scale, the
// statistic is computed once, for the standard distribution.

namespace skewfit {

/// p has one value, or one for each output.
void summarise_quantile(const RowDistributions& distributions, ConstSpan p, Tail tail, Scale scale,
                        MutableSpan out);
void summarise_tail_mean(const RowDistributions& distributions, ConstSpan p, Tail tail,
                         MutableSpan out);

std::vector<std::string> list_property_names();
/// Throws InputError if `name` is not in `list_property_names()`.
void summarise_property(const RowDistributions& distributions, std::string_view name,
                        MutableSpan out);

}  // namespace skewfit
