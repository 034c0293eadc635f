#pragma once

#include "fit/fit.hpp"

namespace skewfit {

/// The reference distribution of (estimate - true value) / standard error: `se_multiplier` times
/// Student's t with `df` degrees of freedom.
struct SmallSampleCorrection {
  double se_multiplier = 1;
  double df = infinity;

  static SmallSampleCorrection from_estimate(const ParameterEstimate& estimate) {
    return {estimate.se_multiplier, estimate.df};
  }

  /// The critical value with upper tail probability p, in standard errors.
  double compute_critical_value(double p) const;
  /// The approximate width of a 95% interval relative to the normal one.
  double compute_width_ratio() const;
  /// False if the interval is less than 2% wider, which changes its coverage by under half a point.
  bool is_nonnegligible() const { return compute_width_ratio() >= 1.02; }
};

/// The residual degrees of freedom n - k of a scale that is estimated with k other parameters, and
/// at least 1. Infinite if only one family parameter is estimated, as in a logit.
double count_residual_df(const Fit& fit);

/// For a statistic studentised by a maximum likelihood scale: sqrt(n / df) times t on the fit's
/// residual degrees of freedom, which is exact for least squares.
SmallSampleCorrection make_residual_df_correction(const Fit& fit);

/// For a function of many estimates, such as a prediction: the median of the coefficients'
/// corrections.
SmallSampleCorrection compute_median_correction(const Fit& fit);

}  // namespace skewfit
