#pragma once

#include <cstddef>
#include <vector>

#include "numeric/gauss_legendre.hpp"

namespace skewfit {

/// The Gauss-Hermite rule for an expectation under the standard normal distribution, with an even
/// number of nodes up to 64.
std::vector<QuadraturePoint> make_gauss_hermite_rule(std::size_t node_count);

}  // namespace skewfit
