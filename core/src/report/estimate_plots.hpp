#pragma once

#include "base/numbers.hpp"
#include "skewfit/plot.hpp"

// Plots of the uncertainty and sensitivity of the estimates.

namespace skewfit {

Plot make_profile_plot(const Result& result, const std::string& name, const Execution& execution);

/// The row weights of a robust fit.
Plot make_weights_plot(const Result& result);
/// The influence functions of a fit without covariates, over the range of `y`.
Plot make_influence_plot(const Result& result, ConstSpan y, const std::string& response);

}  // namespace skewfit
