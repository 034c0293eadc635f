#pragma once

#include "models/ar_garch/ar_garch_problem.hpp"

namespace skewfit {

/// Maximum likelihood for a regression with autoregressive errors, given the first `lags.ar` rows.
/// The estimates are the design's coefficients, and then the problem's parameters.
///
/// The location is bilinear in the coefficients and phi. It is fitted as the regression linearised
/// at the least-squares estimates, with the remainder as a NonlinearTerm.
Fit fit_ar_regression(const ArGarchProblem& problem);

}  // namespace skewfit
