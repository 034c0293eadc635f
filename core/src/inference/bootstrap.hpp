#pragma once

#include "inference/result_state.hpp"

namespace skewfit {

/// True for "bootstrap" and "parametric".
bool is_bootstrap(const ErrorOptions& options);

/// Throws InputError for a bootstrap that the model or its rows do not allow.
void check_bootstrap(const ErrorOptions& options, const Estimator& estimator, const Table& rows);

/// The estimates of `count` replicates, starting at replicate `first`, one per row. A row depends
/// only on the seed and its replicate number. It is all NaN if the refit failed or has different
/// aliased terms.
Matrix draw_replicates(const Estimator& estimator, const Table& rows, const Fit& fit,
                       const ErrorOptions& options, std::size_t first, std::size_t count,
                       const Execution& execution);

/// The rows of `draws` that did not fail.
Matrix select_usable_draws(const Matrix& draws);

/// True if at least half of the replicates, and at least two, are usable.
bool has_enough_replicates(const Matrix& usable, const Matrix& draws);

/// Fills in the covariance, its description and the standard errors from `state.draws`.
void add_bootstrap_errors(const Table& rows, Result::State& state);

/// Between two order statistics of an estimate's usable draws, at ranks (B + 1) (1 -+ level) / 2.
/// Both ends are NaN if the estimate is fixed or aliased.
Interval compute_percentile_interval(const Fit& fit, const Matrix& usable, std::size_t estimate,
                                     double level);

}  // namespace skewfit
