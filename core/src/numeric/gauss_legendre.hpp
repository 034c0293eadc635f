#pragma once

#include <array>

namespace skewfit {

struct QuadraturePoint {
  double node;
  double weight;
};

/// The Gauss-Legendre rule on [0, 1] that is exact for polynomials up to degree 59.
const std::array<QuadraturePoint, 30>& get_gauss_legendre_rule();

}  // namespace skewfit
