#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "inference/estimator.hpp"
#include "inference/fingerprint.hpp"
#include "skewfit/result.hpp"

namespace skewfit {

/// Which rows and columns of the user's table a fit used.
struct RowSelection {
  std::vector<std::string> columns;
  std::string subset;
  /// The columns that may have a missing value on a fitted row. All others are complete.
  std::vector<std::string> optional_columns;

  std::size_t rows = 0;
  std::size_t outside_subset = 0;
  std::size_t missing = 0;
  std::size_t unusable = 0;  ///< See Estimator::find_usable_rows.

  /// Of `columns` on the fitted rows, in their fitted order. Read it through `get_fingerprint`: a
  /// fit that keeps its rows leaves it unset.
  std::optional<Fingerprint> fingerprint;
  /// A table with no rows, whose columns have the fitted types. Unset in a model saved by 0.2.0.
  std::optional<Table> column_types;
};

struct Result::State {
  std::shared_ptr<const Estimator> estimator;
  Fit fit;  ///< Its CovarianceInputs are cleared, because they hold rows.

  ErrorOptions errors;  ///< With `se` filled in.
  std::string error_method;
  Covariance covariance;
  /// The inverse of the information, if `covariance` is a sandwich of a likelihood. Likelihood
  /// ratios are scaled by the ratio of the two. A model saved by 0.2.0 lacks it.
  Covariance inverse_information;
  Matrix draws;  ///< If the errors came from a bootstrap: a row of estimates for each replicate.

  RowSelection selection;
  /// The fitted rows. Independent rows are in the order in which `with_data` last gave them.
  std::optional<Table> rows;
  /// The indices into `rows` that restore their fitted order. Empty if they are in that order, and
  /// unset if they were given in another order that could not be undone.
  std::optional<Array<std::size_t>> fitted_order = Array<std::size_t>();
  /// In place of `rows`: other rows of a series, from whose end the forecasts start.
  std::optional<Table> window;
};

/// Unset only for a model that was saved without a fingerprint and has not been given its rows.
std::optional<Fingerprint> get_fingerprint(const Result::State& state);

/// The fitted rows in their fitted order. Throws InputError if the result does not hold them or
/// that order is unknown. `purpose` names what needs it: "se = 'newey-west'".
Table get_rows_in_fitted_order(const Result& result, std::string_view purpose);

/// Throws InputError if the fit's status is not usable. `action` completes "so it cannot ...".
const Result::State& require_usable_state(const Result& result, std::string_view action);

/// The fitted rows' responses and distributions. Throws InputError if the result does not hold its
/// rows.
Outcomes compute_result_outcomes(const Result& result);

}  // namespace skewfit
