#pragma once

#include "inference/result_state.hpp"

namespace skewfit {

/// Throws InputError if the options contradict each other or the model. Called before fitting.
void check_error_options(const ErrorOptions& options, const Estimator& estimator,
                         const Table& rows);

/// True if the errors allow for rows that depend on each other, as a likelihood does not.
inline bool allows_dependence(const ErrorOptions& options) {
  return !options.cluster.empty() || options.se == "newey-west";
}

/// True for "sandwich", "cluster" and "newey-west".
inline bool is_sandwich(const ErrorOptions& options) {
  return options.se == "sandwich" || options.se == "cluster" || options.se == "newey-west";
}

/// The weights of a sandwich. Its first terms are those of `options.cluster`, in order.
std::vector<Dependence> build_dependence(const ErrorOptions& options, const Table& rows,
                                         double observations);

/// Fills in the covariance, its description, and each standard error with its corrections, as
/// `state.errors` asks. The fit must still have its CovarianceInputs. A bootstrap uses
/// `state.draws`, if there are any.
void add_standard_errors(const Table& rows, const Execution& execution, Result::State& state);

}  // namespace skewfit
