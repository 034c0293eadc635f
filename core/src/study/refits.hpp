#pragma once

#include <optional>

#include "inference/estimator.hpp"

namespace skewfit {

/// Unset if the fit is not usable or throws InputError, as for a sample of all zeros.
std::optional<Fit> try_fit(const Estimator& estimator, const Table& rows, const Refit& refit);

/// Throws the estimator's InputError if it cannot simulate. If `edits_response`, also throws if the
/// estimator does not call `Refit::edit_response`.
void check_can_simulate(const Estimator& estimator, const Table& rows, ConstSpan estimates,
                        bool edits_response);

/// The mean out-of-fold log-likelihood per observation. Rows are assigned to folds at random. NaN
/// if any fit is not usable.
double compute_cv_log_score(const Estimator& estimator, const Table& rows, std::size_t folds,
                            std::uint64_t seed, const Execution& execution);

}  // namespace skewfit
