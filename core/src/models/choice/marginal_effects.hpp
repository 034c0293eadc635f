#pragma once

#include "formula/design_spec.hpp"
#include "models/choice/choice_link.hpp"
#include "models/choice/derived_estimates.hpp"

namespace skewfit {

/// The effect of each column of the data on the probability of a choice, averaged over `rows`,
/// whose `counts` may be empty.
///
/// A number's effect is a derivative, through every term that reads it, so that a square or an
/// interaction counts. Step functions of it, such as `x > 0`, are held constant, and have effects
/// of their own. A level's effect is the difference from the factor's baseline. A factor with more
/// than 30 levels is left out.
///
/// The estimates start with the DesignSpec's coefficients and the link's shapes. Each effect's name
/// starts with `prefix`. Returns the columns whose effect is NaN because some row has no finite
/// derivative.
std::vector<std::string> add_marginal_effects(const DesignSpec& design_spec, const ChoiceLink& link,
                                              const Table& rows, ConstSpan counts,
                                              ConstSpan estimates, const std::string& prefix,
                                              DerivedEstimates& effects);

/// Adds X'w to `sums`, where w holds a weight for each row from `first` on.
void add_column_sums(const Design& design, std::size_t first, ConstSpan weights, MutableSpan sums);

}  // namespace skewfit
