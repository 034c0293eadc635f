#pragma once

#include <vector>

#include "linalg/linear_algebra.hpp"
#include "model/nonlinear_term.hpp"

namespace skewfit {

/// What the linearisation of a regression with AR errors leaves out of its location:
///
///   factor * the sum over lags j and columns c of dphi[j] dbeta[c] x[t - j, c],
///
/// where dphi and dbeta are the moves from the point of linearisation.
class LagProduct final : public NonlinearTerm {
 public:
  /// A move, as a linear function of the variables.
  struct Displacement {
    SparseVector slope;
    double at_zero = 0;
  };
  struct Lag {
    Displacement displacement;
    std::size_t first_row = 0;  ///< Of a column, for the first row of the regression.
  };
  struct Column {
    Displacement displacement;
    Array<double> values;
  };

  LagProduct(std::vector<Lag> lags, std::vector<Column> columns, double factor, std::size_t rows)
      : lags_(std::move(lags)), columns_(std::move(columns)), factor_(factor), rows_(rows) {}

  Vector values(ConstSpan x) const { return apply_lag_filter(combine_columns(x), x); }
  Predictor linearise_predictor(Predictor linear, ConstSpan x, bool slopes) const override;
  void add_curvature(ConstSpan scores, BlockArrowheadMatrix& curvature) const override;

 private:
  Vector combine_columns(ConstSpan x) const;
  Vector apply_lag_filter(ConstSpan series, ConstSpan x) const;

  std::vector<Lag> lags_;
  std::vector<Column> columns_;
  double factor_;
  std::size_t rows_;
};

}  // namespace skewfit
