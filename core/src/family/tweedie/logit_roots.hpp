#pragma once

#include <functional>

#include "base/row_subset.hpp"

namespace skewfit::tweedie {

/// Writes the logit of the CDF of some rows, each at its own l.
using LogitFunction = std::function<void(const RowSubset& subset, ConstSpan l, MutableSpan logits)>;

/// For each row, the l at which its logit reaches the target. Over a row's `scale` the logit is
/// expected to rise by about 1.
void find_logit_roots(const LogitFunction& function, ConstSpan target, ConstSpan scale,
                      MutableSpan l);

}  // namespace skewfit::tweedie
