#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/design.hpp"
#include "linalg/linear_algebra.hpp"

namespace skewfit {

/// A factor-by-number block after Gram-Schmidt within each level.
struct OrthogonalizedBlock {
  /// The residuals, with a largest magnitude of 1 in each level. 0 in a level that is aliased.
  Array<double> values;
  /// For each level, the weights of the design's columns that give its residuals.
  std::vector<SparseVector> weights;
};

/// Conditions a block such as `group:year` or `group:I(year^2)`, whose values vary little within
/// levels compared with their magnitude, so that cross products would lose the variation.
///
/// In each level the values are replaced by their residuals on those of earlier blocks, such as
/// `group` and `group:year`. Only blocks whose columns can isolate that level take part, so the
/// span of the design is unchanged and the block stays sparse.
///
/// Returns an entry for each block of the design, which is unset if the block needs no change.
std::vector<std::optional<OrthogonalizedBlock>> orthogonalize_within_levels(const Design& design);

}  // namespace skewfit
