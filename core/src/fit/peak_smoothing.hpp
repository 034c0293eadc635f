#pragma once

#include <cstddef>

#include "fit/optimization_problem.hpp"

// Kernel smoothing of a peak, for standard errors.
//
// Near the mode the log density falls like |u|^power. Its second derivative is unbounded below
// power 2, and its first below power 1. A fit puts some rows on the mode up to rounding error, so
// the exact derivatives of those rows are arbitrary and would dominate any sum over rows.

namespace skewfit {

/// Below this power the observed Hessian in the location has an infinite variance.
inline constexpr double min_regular_power = 1.5;

/// Values of KernelPlan::smoothing, in units of the scale. 0 selects the exact derivatives.
struct PeakBandwidths {
  /// For the scores: a fraction of the estimation error of a fitted location, below which a
  /// residual carries no information (Brown and Wang 2005).
  double score = 0;
  /// For the Hessian, which becomes a kernel estimate of its expectation (Powell 1991).
  double hessian = 0;
};

/// `coefficient_count` is the number of free coefficients of the location.
PeakBandwidths choose_peak_bandwidths(double power, double observation_count,
                                      std::size_t coefficient_count);

/// The bandwidths for a regression at x. They include compute_bandwidth_factor.
PeakBandwidths choose_peak_bandwidths(const OptimizationProblem& optimization, ConstSpan x);

/// 1, or less if outliers have made the scale at x far larger than the spread of the other
/// residuals. A bandwidth times this factor is small relative to both.
double compute_bandwidth_factor(const Regression& model, ConstSpan x);

/// Minus the smoothed Hessian. With few rows it may be indefinite in the directions that `pinned`
/// leaves free; the result is then the outer product of the smoothed scores.
BlockArrowheadMatrix estimate_bread(const Regression& model, ConstSpan x,
                                    LinearPredictorModel::FixedMask fixed_mask,
                                    PeakBandwidths bandwidths,
                                    const std::vector<SparseVector>& pinned);

/// Returns x with a skewed, sharp peak moved by a negligible amount, so that the rows on it lie on
/// its wider side. Otherwise rounding would decide which side's derivatives they have.
Vector resolve_rows_on_peak(const OptimizationProblem& optimization, Vector x);

}  // namespace skewfit
