#pragma once

#include "fit/preliminary_fit.hpp"
#include "model/linear_predictor_model.hpp"

namespace skewfit {

/// A high-breakdown linear fit, resistant to outliers and to leverage points.
struct ResistantLine {
  PreliminaryFit::LinearFit
      line;  ///< Its spread is the median absolute deviation, scaled to the normal distribution.
  Vector residuals;
};

/// The line with no predictor: the residuals are the values.
ResistantLine fit_resistant_location(Vector y, ConstSpan counts);

/// A quick fit tries no random subsets, so rows at high leverage may mislead it.
enum class Effort { quick, full };

/// Least trimmed squares by concentration steps from many starts (Rousseeuw and Van Driessen 2006),
/// then least squares on the rows that this fits. `model` has one predictor.
ResistantLine fit_resistant_line(const LinearPredictorModel& model, ConstSpan y,
                                 Effort effort = Effort::full);

/// A preliminary fit by least trimmed squares, or by the median. Outlying residuals are replaced by
/// the median, so that starting values from their moments are robust too. A large sample is
/// subsampled.
PreliminaryFit compute_resistant_fit(const RegressionProblem& problem,
                                     const std::optional<Basis>& primary_basis);
/// The same with Effort::quick, for a criterion with a unique maximum.
PreliminaryFit compute_quick_resistant_fit(const RegressionProblem& problem,
                                           const std::optional<Basis>& primary_basis);

}  // namespace skewfit
