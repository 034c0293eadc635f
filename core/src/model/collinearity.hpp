#pragma once

#include "base/numbers.hpp"

namespace skewfit {

/// A residual below this fraction of the terms that cancel in it is rounding error.
inline constexpr double cancellation_tolerance = 3e-15;

/// Decides whether a column is a linear combination of earlier ones, to the precision of the data.
///
/// `projections` are the coordinates of the centred column in the Gram-Schmidt basis of the earlier
/// columns, and `residual_norm` is the norm of the rest. `cancelled_norm` sums the norms of the raw
/// columns, each times its absolute weight in the residual.
bool is_collinear(ConstSpan projections, double residual_norm, double cancelled_norm);

}  // namespace skewfit
