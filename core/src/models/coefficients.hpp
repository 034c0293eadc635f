#pragma once

#include "base/design.hpp"
#include "base/numbers.hpp"
#include "fit/fit.hpp"

namespace skewfit {

/// offset + X beta on every row. An aliased coefficient, which is NaN, counts as 0.
Vector evaluate_linear_predictor(const Design& design, ConstSpan coefficients);

/// The values of one column of a design.
Vector extract_column(Design design, std::size_t index);

/// Removes the columns with a fixed coefficient and adds their contribution to the offset. `fixed`
/// is NaN for a free column.
Design move_fixed_to_offset(const Design& design, ConstSpan fixed);

/// Warns of the estimates that are aliased, if any are.
void warn_of_aliases(Fit& fit);

}  // namespace skewfit
