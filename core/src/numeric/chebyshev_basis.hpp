#pragma once

#include <array>
#include <cstddef>

#include "base/numbers.hpp"

// Interpolation on [-1, 1] at the zeros of a Chebyshev polynomial.

namespace skewfit::chebyshev {

inline constexpr std::size_t node_count = 16;
using Coefficients = std::array<double, node_count>;

const Coefficients& get_nodes();

/// The Chebyshev series that takes these `node_count` values at the nodes.
Coefficients compute_series(const double* values);

/// An estimate of the interpolation error, from the last two coefficients.
double estimate_truncation_error(const Coefficients& series);

/// The scale of a relative tolerance on that error: max(1, min |values|).
double compute_error_scale(ConstSpan values);

/// Converts `node_count` Chebyshev coefficients to the monomial basis, which is faster to evaluate.
Coefficients convert_to_monomials(const double* series);

}  // namespace skewfit::chebyshev
