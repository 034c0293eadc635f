#pragma once

#include "base/numbers.hpp"
#include "skewfit/matrix.hpp"

namespace skewfit {

/// Solves with a square matrix that need not be symmetric, by Gaussian elimination with row
/// pivoting. A singular matrix gives values that are not finite.
///
/// Its inner loop is dispatched, whereas a portable build of Eigen has only SSE2.
class LuDecomposition {
 public:
  explicit LuDecomposition(Matrix square);

  Vector solve(Vector b) const;

 private:
  Matrix factors_;  // L below the diagonal, and U on and above it
  std::vector<std::size_t> pivots_;
};

}  // namespace skewfit
