#pragma once

#include "model/index_scores.hpp"
#include "model/regression.hpp"

namespace skewfit {

/// The scores of a regression at x. The working weights of the main formula follow the expected
/// information, so that leverages do not depend on the residuals. The others are constant.
IndexScores compute_index_scores(const Regression& model, ConstSpan x, EvaluationSettings settings);

}  // namespace skewfit
