#pragma once

#include "family/shape_function.hpp"

namespace skewfit {

/// Implemented by a location-scale family that integrates powers of its density itself, because
/// its support depends on the shapes and quadrature over y cannot differentiate the integral.
class DensityPowerFormula {
 public:
  virtual ~DensityPowerFormula() = default;

  /// The integral of f^(1 + h) at scale 1, with its derivatives in the shapes.
  virtual ShapeFunction integrate_density_power(const ParameterVector& point, double h) const = 0;
};

}  // namespace skewfit
