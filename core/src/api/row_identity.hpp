#pragma once

#include "inference/result_state.hpp"

namespace skewfit {

/// Whether `rows`, which have the fit's columns, are the fitted rows. It needs no rows in `state`.
///
/// The fingerprint decides, unless the model was saved without one or only columns of fractional
/// numbers differ, as after a round trip through text. Then the rows must reproduce the fit's
/// log-likelihood or, if it has none, its estimates.
RowMatch match_fitted_rows(const Result::State& state, const Table& rows);

}  // namespace skewfit
