#pragma once

#include "report/pooled_sample.hpp"
#include "skewfit/plot.hpp"

// Plots that compare a sample with a distribution.

namespace skewfit {

Plot make_density_plot(const PooledSample& pooled);
Plot make_cdf_plot(const PooledSample& pooled);
Plot make_qq_plot(const PooledSample& pooled);
Plot make_tails_plot(const PooledSample& pooled);

/// From the quantile residuals of one or more fits to the same rows, each with its name.
Plot make_worm_plot(std::span<const std::pair<std::string, OrderedSample>> residuals);

}  // namespace skewfit
