#pragma once

#include <cstdint>
#include <vector>

#include "base/numbers.hpp"
#include "skewfit/array.hpp"

namespace skewfit {

/// The gradient of each row's term. Variables are those of the model's BlockArrowheadMatrix.
struct RowScores {
  /// For each variable of the dense block, a value on every row.
  std::vector<Vector> dense_scores;
  /// The diagonal-block variable that each row involves, as an offset in that block, or -1. Empty
  /// if there is no diagonal block.
  Array<std::int32_t> level;
  Vector level_score;
  /// How many times each row occurs. Empty: once.
  Array<double> counts;
};

}  // namespace skewfit
