#pragma once

#include <functional>
#include <span>

#include "fit/fit.hpp"
#include "skewfit/distribution.hpp"

namespace skewfit {

/// The least variance that an unbiased estimator of each free estimate can have: the diagonal of
/// the inverse of the sum over rows of J' I J. Here I is the Fisher information of a row's
/// distribution, and J the derivative of that distribution's parameters in the estimates.
///
/// `make_distributions` gives the distributions of the `rows` rows at any values of the estimates.
/// The bound is NaN for an estimate that is not free. It is NaN for all if the information is
/// singular or infinite, or if there are over 100 free estimates or over 5,000 distributions of
/// different shapes.
Vector compute_cramer_rao_bounds(std::span<const ParameterEstimate> truth, std::size_t rows,
                                 const std::function<Distribution(ConstSpan)>& make_distributions);

}  // namespace skewfit
