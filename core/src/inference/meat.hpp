#pragma once

#include <cstddef>
#include <vector>

#include "inference/covariance.hpp"

namespace skewfit {

/// A symmetric matrix over the dense-block variables and the levels of a wide factor.
struct Meat {
  Matrix head;
  Matrix cross;     ///< A row for each level.
  Vector diagonal;  ///< Of the levels.
  Matrix levels;    ///< Between two levels. Empty if it is zero or was not asked for.
};

/// The sum over pairs of rows of weight * score * score'.
Meat compute_meat(const RowScores& scores, std::size_t levels,
                  const std::vector<Dependence>& dependence, bool all_pairs);

}  // namespace skewfit
