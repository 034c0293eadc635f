#pragma once

#include <cmath>

namespace skewfit {

/// The unit in which to square a quantity of this magnitude: 1, or a power of 2 near the magnitude
/// if products could leave the range of a double.
inline double choose_unit(double magnitude) {
  constexpr double max_exponent = 300;
  const bool is_extreme =
      std::isnormal(magnitude) && std::abs(std::logb(magnitude)) >= max_exponent;
  return is_extreme ? std::exp2(std::logb(magnitude)) : 1;
}

}  // namespace skewfit
