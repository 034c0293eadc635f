#pragma once

#include "fit/fit.hpp"
#include "formula/design_spec.hpp"

namespace skewfit {

bool has_aliases(const Fit& fit);

/// Adds a table with, for each aliased column of the design, the weights of a linear combination of
/// columns that is 0 on every fitted row. `first` is the index of the design's first estimate.
void record_aliases(const DesignSpec& design_spec, const Table& rows, std::size_t first, Fit& fit);

/// Throws InputError for a row that violates one of those relations: its prediction is not
/// estimable.
void require_estimable(const DesignSpec& design_spec, const Table& rows, std::size_t first,
                       const Fit& fit);

/// False if a function with this gradient in the estimates depends on an aliased coefficient of the
/// fit's first equation.
bool is_estimable(ConstSpan gradient, const Fit& fit);

}  // namespace skewfit
