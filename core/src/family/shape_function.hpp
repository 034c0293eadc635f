#pragma once

#include <array>

#include "family/family.hpp"

namespace skewfit {

/// A function of a family's parameters, with its derivatives in their coordinates.
struct ShapeFunction {
  double value = 0;
  ParameterVector gradient{};
  std::array<double, packed_size(max_parameter_count)> hessian{};
};

}  // namespace skewfit
