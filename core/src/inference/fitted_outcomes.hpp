#pragma once

#include "inference/estimator.hpp"

namespace skewfit {

/// The centres, standard deviations and quantile residuals of responses under their distributions.
FittedRows make_fitted_rows(const Outcomes& fitted);

}  // namespace skewfit
