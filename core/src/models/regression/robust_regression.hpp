#pragma once

#include "criterion/method.hpp"
#include "models/regression/regression_estimator.hpp"

// Fitting and reporting for a RegressionEstimator whose criterion is not maximum likelihood.

namespace skewfit {

/// Throws InputError for a model that the method cannot fit, with the reason.
void check_method(const EstimationMethod& method, const RegressionFormulas& formulas,
                  const FitOptions& options);

Fit fit_robustly(const RegressionProblem& problem, const EstimationMethod& method);

/// The method of a fit, with the q that it used.
EstimationMethod get_fitted_method(const RegressionEstimator& estimator, const Fit& fit);

/// The robustness weight of each row, from 0 to 1. For Huber's method it is clip(z) / z. Otherwise
/// it is the density, in units of the row's scale, to the power 1 - q, divided by the largest such
/// value.
Vector compute_robust_weights(const RegressionEstimator& estimator, const Table& rows,
                              const Fit& fit);

/// Adds the notes on the method, and a table of the rows with the least weight.
void annotate_robust_fit(const RegressionEstimator& estimator, const Table& rows, Fit& fit);

/// The row numbers of a table, as a column.
Vector list_row_numbers(const Table& rows);
/// An estimate's name, or "parameter:term" if the table already has a column of that name.
std::string make_column_name(const Estimate& estimate, const Table& table);

}  // namespace skewfit
