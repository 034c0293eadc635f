#pragma once

#include <cstddef>
#include <vector>

#include "base/design.hpp"
#include "linalg/linear_algebra.hpp"
#include "model/predictor.hpp"
#include "skewfit/execution.hpp"

namespace skewfit {

/// An index as the user sees it is origin + unit * the index that a search works on.
struct Units {
  double origin = 0;
  double unit = 1;
};

/// Well-conditioned columns that span the same space as a design, with the inverse map.
///
/// Numbers are centred and scaled as they are read, with no copy. Only a column that is nearly a
/// combination of earlier ones is stored again, as its residual: within each level, if it is a
/// number by a factor. A column that is exactly such a
/// combination is aliased and left out. The levels of a wide factor count as earlier than all else.
class Basis {
 public:
  Basis(const Design& design, const Array<double>& counts, const Execution& execution);

  /// The number of the design's columns.
  std::size_t get_column_count() const { return weights_.size(); }
  bool is_aliased(std::size_t column) const { return weights_[column].empty(); }

  /// For each aliased column, in order: weights of the design's columns whose sum is 0 on every
  /// row. The first is that column's own, and is 1. The others are of columns that are not aliased.
  const std::vector<SparseVector>& get_null_space() const { return null_space_; }

  /// The direction in the predictor's variables that adds 1 on every row. Empty if there is none.
  const SparseVector& get_intercept_direction() const { return intercept_direction_; }

  Predictor make_predictor(Units units = {}) const;

  /// A coefficient of the design is shift(column) + unit * weights(column) . variables.
  const SparseVector& get_weights(std::size_t column) const { return weights_[column]; }
  double get_shift(std::size_t column, Units units) const {
    return is_in_intercept_[column] ? units.origin : 0;
  }

  /// The predictor's variables for the design's coefficients. NaN counts as 0.
  Vector to_variables(ConstSpan coefficients, Units units) const;

 private:
  Predictor predictor_;
  std::vector<SparseVector> weights_;  // each starts with the column's own variable
  std::vector<SparseVector> null_space_;
  SparseVector intercept_direction_;
  std::vector<bool> is_in_intercept_;
};

}  // namespace skewfit
