#pragma once

#include <vector>

#include "base/design.hpp"
#include "inference/covariance.hpp"
#include "skewfit/execution.hpp"

namespace skewfit {

/// The derivative of a prediction in one linear predictor.
struct Sensitivity {
  /// The columns of the linear predictor. For a single estimate, only an intercept.
  std::vector<DesignBlock> blocks = {{.columns = {0}}};
  std::size_t first = 0;  ///< The index of the first column's estimate.
  Vector slope;           ///< d prediction / d index, on each row.
};

/// The delta-method standard error of a prediction on each of `rows` rows.
///
/// A shape parameter on a bound is treated as known. A row is NaN if it depends on any other
/// estimate that has no standard error.
Vector compute_delta_std_errors(const std::vector<Sensitivity>& sensitivities, std::size_t rows,
                                const Fit& fit, const Covariance& covariance,
                                const Execution& execution);

/// The degrees of freedom of each of the `std_errors` that `compute_delta_std_errors` returned.
///
/// An estimate whose squared correlation with a prediction is r explains the fraction r of its
/// variance, so that Satterthwaite's formula gives the prediction at most df / r^2. The result is
/// the minimum of these bounds and the median df of the coefficients. For a row in a rare level, r
/// is 1.
Vector compute_delta_df(const std::vector<Sensitivity>& sensitivities, ConstSpan std_errors,
                        const Fit& fit, const Covariance& covariance, const Execution& execution);

/// For each df, the quantile of Student's t with the upper tail probability p, times
/// `se_multiplier`. See ParameterEstimate::se_multiplier.
Vector compute_critical_values(ConstSpan df, double p, double se_multiplier = 1);

}  // namespace skewfit
