#pragma once

#include "inference/covariance.hpp"

namespace skewfit {

/// sum(d) / (sqrt(n) sd(d)), with divisor n, where d is each row's first log-likelihood minus its
/// second (Vuong 1989). NaN if the two agree on every row. `counts` may be empty.
/// The sd allows for `dependence`, unless that is empty. With `has_sampling_weights`, which needs
/// `dependence`, the counts are probability weights.
double compute_vuong_statistic(Vector first, ConstSpan second, const Array<double>& counts,
                               const std::vector<Dependence>& dependence = {},
                               bool has_sampling_weights = false);

}  // namespace skewfit
