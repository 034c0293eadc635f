#pragma once

#include <vector>

#include "fit/fit.hpp"
#include "fit/regression_problem.hpp"
#include "model/basis.hpp"
#include "model/linear_predictor_model.hpp"

namespace skewfit {

/// Least squares of endogenous columns on the exogenous ones, Z.
class FirstStage {
 public:
  struct LinearFit {
    Vector variables;
    Array<double> residuals;
  };

  /// `weights` has a value for each row, or is empty.
  FirstStage(const Design& exogenous, const Array<double>& weights, const Execution& execution);

  std::size_t get_rank() const { return model_.size(); }
  LinearFit fit(ConstSpan column) const;
  /// Replaces each column with its residuals. Z'Z is formed once for all of them.
  void partial_out(std::vector<Vector>& columns) const;

  /// Appends the lines' coefficients to `fit`, the solution of `second`, and makes its
  /// linearisation that of both stages. `controls` says which of its estimates multiplies each
  /// line's residuals, and `estimates` are those of `second` itself.
  ///
  /// With S the second stage's score and G the derivative of its sum in a line's coefficients, a
  /// row's score gains G (Z'Z)^-1 Z r for each line (Newey 1984). Only the sandwich is then valid.
  void append_to_fit(std::vector<LinearFit> lines, const std::vector<std::size_t>& controls,
                     const RegressionProblem& second, ConstSpan estimates, Fit& fit) const;

 private:
  Basis basis_;
  LinearPredictorModel model_;
};

}  // namespace skewfit
