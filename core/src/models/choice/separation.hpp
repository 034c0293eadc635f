#pragma once

#include <cstddef>
#include <vector>

#include "models/choice/choice_parameter_map.hpp"

namespace skewfit {

/// A linear combination of terms that predicts some choices perfectly, so that the likelihood
/// increases along it without a maximum (Albert and Anderson 1984).
struct Separation {
  /// Directions that change only those rows, in the local variables of the choice predictor. Empty
  /// without separation.
  std::vector<SparseVector> directions;
  std::size_t row_count = 0;  ///< The number of perfectly predicted rows.
  bool is_complete = false;   ///< True if that is all of them.
};

/// Tests the logit or probit solution x. There is separation if the design restricted to the
/// unsaturated rows is rank deficient.
Separation find_separation(const ChoiceParameterMap& parameter_map, ConstSpan x);

}  // namespace skewfit
