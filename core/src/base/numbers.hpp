#pragma once

#include <limits>
#include <span>
#include <vector>

namespace skewfit {

using Vector = std::vector<double>;
using ConstSpan = std::span<const double>;
using MutableSpan = std::span<double>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();

constexpr double square(double x) { return x * x; }

/// The numbers from `low` to `high`, both included.
struct Interval {
  double low = -infinity;
  double high = infinity;

  constexpr bool contains(double x) const { return low <= x && x <= high; }
};

}  // namespace skewfit
