#pragma once

#include "inference/estimator.hpp"
#include "skewfit/plot.hpp"

// Plots of how the fit varies from row to row.

namespace skewfit {

/// Quantile residuals against the fitted centre, with their quantiles in groups of rows.
Plot make_residuals_plot(const Outcomes& outcomes, const std::string& label, std::uint64_t seed);

/// Actual against fitted means, in groups of rows with equal counts or exposure.
Plot make_calibration_plot(const Outcomes& outcomes, ConstSpan means, const std::string& response);
/// The same for an event, which is `observed` as 0 or 1. `counts` may be empty.
Plot make_probability_plot(ConstSpan fitted, ConstSpan observed, ConstSpan counts,
                           std::string fraction_label);
/// The same for the event that the response is not zero.
Plot make_zeros_plot(const Outcomes& outcomes);

}  // namespace skewfit
