#include "numeric/gauss_legendre.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <cstddef>

namespace skewfit {

const std::array<QuadraturePoint, 30>& get_gauss_legendre_rule() {
  static const auto rule = [] {
    using Gauss = boost::math::quadrature::gauss<double, 30>;  // the positive half, on [-1, 1]
    std::array<QuadraturePoint, 30> points{};
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double offset = Gauss::abscissa()[i / 2] / 2;
      points[i] = {i % 2 == 0 ? 0.5 - offset : 0.5 + offset, Gauss::weights()[i / 2] / 2};
    }
    return points;
  }();
  return rule;
}

}  // namespace skewfit
