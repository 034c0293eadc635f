#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "linalg/block_arrowhead_matrix.hpp"
#include "linalg/linear_algebra.hpp"
#include "model/link.hpp"
#include "model/row_scores.hpp"
#include "skewfit/estimate.hpp"
#include "skewfit/table.hpp"

namespace skewfit {

class ConfidenceCurve;
struct IndexScores;

/// An estimate, with what its intervals need.
struct ParameterEstimate : Estimate {
  /// The scale on which it is nearest to normal, so that Wald intervals are symmetric there.
  Link link = Link::identity;
  Interval range;
  /// A factor that Wald intervals and tests apply to std_error. add_standard_errors moves it into
  /// std_error and the covariance, so in a Result it is 1 unless release 0.2.0 saved the model.
  double se_multiplier = 1;
  /// Moves the centre of Wald intervals, on the scale of the link, against a known bias.
  double shift = 0;
  /// If set, intervals and p-values invert this test instead of the Wald test.
  std::shared_ptr<const ConfidenceCurve> confidence_curve;
};

/// The inputs of covariance estimates, in the solver's variables. The functions are evaluated
/// lazily, and keep the fitted rows alive.
struct CovarianceInputs {
  /// The inverse of the model-based covariance. Unset if only the sandwich is valid.
  std::function<BlockArrowheadMatrix()> information;
  std::string information_name = "observed information";
  /// Minus the expected derivative of the summed scores, whether or not the model is true.
  std::function<BlockArrowheadMatrix()> bread;
  std::function<RowScores()> scores;
  /// If set, the same scores factored by linear predictor, from which leverages are computed. Code
  /// that replaces `scores` must replace or reset it.
  std::function<IndexScores()> index_scores;
  /// If set, the rows are in partitions, and this sums the partitions' replies to a request for
  /// sums of their index scores. See inference/corrected_sandwich.hpp.
  std::function<Vector(ConstSpan request)> sum_over_partitions;
  /// The variables of the main formula, if its coefficients stay consistent under a misspecified
  /// variance. Otherwise empty.
  std::vector<std::size_t> quasi_likelihood_variables;
  /// The change in those variables that adds 1 to the linear predictor of every row, if any does.
  SparseVector intercept_direction;
  /// If set, the sum of count * score score', which spares storing the scores of independent rows.
  std::function<BlockArrowheadMatrix()> score_products;
  /// Linear functions of the dense-block variables that are fixed or at an active constraint.
  std::vector<SparseVector> active_constraints;
  /// For each estimate, its derivative in the variables. Empty if it has no standard error. One
  /// that involves a variable of the diagonal block involves no other.
  std::vector<SparseVector> estimate_gradients;
  /// Displacements of the variables that leave the objective unchanged although they exceed the
  /// Wald interval. Each asymptotic covariance is enlarged to cover them.
  std::vector<SparseVector> flat_directions;
};

/// The result of fitting any model, before inference.
struct Fit {
  Status status = Status::failed;
  std::vector<std::string> warnings;  ///< Conditions that may invalidate the results.
  std::vector<std::string> notes;     ///< Information for interpreting the estimates.
  std::vector<ParameterEstimate> estimates;

  double loglik = not_a_number;  ///< NaN if the estimator has no likelihood.
  double observation_count = 0;  ///< Rows, each times its count.
  std::size_t free_parameter_count = 0;
  int iteration_count = 0;

  /// False if estimates are not asymptotically normal, so that only the bootstrap applies.
  bool regular = true;
  CovarianceInputs covariance_inputs;

  /// The names of the small-sample corrections in the standard errors, for the summary.
  std::vector<std::string> corrections;
  /// n - k, if a spread is estimated beside k other parameters. Infinite if there is no spread, or
  /// with correction = "none".
  double residual_df = infinity;
  /// The factor sqrt(n / residual_df) by which the covariance already corrects that spread, or 1.
  double residual_df_multiplier = 1;

  /// What is particular to the model. All of it is shown in the summary and saved.
  NamedValues statistics;
  std::vector<Test> tests;
  std::vector<std::pair<std::string, Table>> tables;
  /// The names of the tables that have a row for each fitted row. These are not saved.
  std::vector<std::string> row_table_names;

  Vector get_values() const;
  /// The index of an estimate, by its name or as "parameter:term". Throws InputError for an unknown
  /// name.
  std::size_t find_estimate(std::string_view name) const;
};

}  // namespace skewfit
