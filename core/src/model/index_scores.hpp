#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "model/linear_predictor_model.hpp"

namespace skewfit {

/// The scores of a LinearPredictorModel in factored form, with a working model of their variances.
///
/// Row i's score is the sum over predictors k of scores[k][i] times its row of design k. In the
/// working model these terms are independent, with variances proportional to weights[k][i].
struct IndexScores {
  LinearPredictorModel model;
  /// For each predictor, the derivative of each row's term in it. Empty if the predictor is held.
  std::vector<Vector> scores;
  /// For each predictor, each row's information about it, up to a constant factor. Empty: 1.
  std::vector<Vector> weights;
  /// Each row's variance relative to its information, as under probability weights. Empty: 1.
  Array<double> variance_factors;
  /// If not empty, the fit has other variables than `model`, which must then have no diagonal
  /// block: entry (i, j) is the derivative of the fit's score i in the score j of `model`.
  Matrix loadings;

  double get_weight(std::size_t predictor, std::size_t row) const {
    return weights[predictor].empty() ? 1 : weights[predictor][row];
  }
  double get_count(std::size_t row) const {
    return model.get_counts().empty() ? 1 : model.get_counts()[row];
  }
  double get_variance_factor(std::size_t row) const {
    return variance_factors.empty() ? 1 : variance_factors[row];
  }

  /// The same scores on the given rows.
  IndexScores take(std::span<const std::size_t> rows) const;
};

enum class WorkingWeights {
  constant,
  curvature,  ///< Minus each row's second derivative in the predictor, or 0 if that is negative.
};

IndexScores compute_index_scores(const LinearPredictorModel& model, ConstSpan x,
                                 const RowTerms& terms, LinearPredictorModel::FixedMask fixed_mask,
                                 WorkingWeights weights);

/// The scores in the model's variables, from those in its predictors.
RowScores expand_scores(const LinearPredictorModel& model, std::span<const Vector> scores);

/// The sum over rows of count * score score'.
BlockArrowheadMatrix sum_score_products(const LinearPredictorModel& model,
                                        std::span<const Vector> scores);

/// The sum over rows and predictors of count * weight * x x', where x is the row of the design.
BlockArrowheadMatrix sum_working_information(const IndexScores& rows);

}  // namespace skewfit
