#pragma once

#include <optional>
#include <vector>

#include "fit/regression_problem.hpp"
#include "fit/sample_summary.hpp"
#include "model/basis.hpp"

namespace skewfit {

/// Least-squares and robust fits of the primary predictor, from which units and starting values are
/// chosen.
struct PreliminaryFit {
  /// A linear fit, with the median and scale of its residuals.
  struct LinearFit {
    Vector variables;  ///< The predictor's own. Empty for a constant.
    double median = 0;
    double scale_estimate = 0;  ///< See SampleSummary::estimate_scale. Zero if the fit is perfect.
    bool has_cluster = false;
  };

  /// Least squares, and a robust fit if outliers dominate that or the rows are few. The most
  /// promising is first.
  std::vector<LinearFit> linear_fits;
  Vector residuals;   ///< Of the first line. Empty for a constant.
  Mode mode;          ///< Of the response itself.
  double origin = 0;  ///< What was taken from the response before the fits.

  /// Divides every fit and residual by `unit`.
  void rescale(double unit);
};

/// Fits the response or, for a family with positive support, its logarithm.
PreliminaryFit compute_preliminary_fit(const RegressionProblem& problem,
                                       const std::optional<Basis>& primary_basis);

}  // namespace skewfit
