#pragma once

#include <optional>
#include <vector>

#include "linalg/lu_decomposition.hpp"
#include "models/partially_linear/parametric_start_fit.hpp"
#include "models/partially_linear/partially_linear_problem.hpp"

namespace skewfit {

/// Fits curves at one rho: first the parametric start, by least squares, and then a kernel
/// adjustment c.
///
/// With m = 1 or the parametric start, K the Gaussian kernel between nodes and w = m^2 times their
/// mass,
///
///   A = diag(m / (K w + mean of w over rows)) K diag(m),   (I - rho A S) c = A D' residuals,
///
/// where S joins the two lags. The mean is one row that pulls sparse regions to the parametric
/// start.
class PartiallyLinearSmoother {
 public:
  /// The bandwidth that stands for no adjustment.
  static constexpr double no_adjustment = infinity;

  PartiallyLinearSmoother(const PartiallyLinearProblem& problem, const LaggedSeries& series,
                          double rho);

  double rho() const { return rho_; }
  const Vector& response() const { return response_; }
  const Vector& regressor() const { return regressor_; }
  const PartiallyLinearSums& sums() const { return sums_; }
  /// True if the adjustment multiplies a guess that changes sign.
  bool has_multiplier_sign_change() const;

  void set_bandwidth(double bandwidth);

  /// The smooth of a column; and of a response, whose smooth includes the parametric start itself.
  Vector smooth_column(ConstSpan column) const { return smooth(series_.gather(column, rho_)); }
  Vector smooth_response(ConstSpan column) const {
    return smooth_with_start(series_.gather(column, rho_));
  }
  /// column - D curve
  Vector subtract_curve(Vector column, ConstSpan curve) const;

  /// The mean square of approximate leave-one-out residuals, with beta by least squares.
  double compute_cv_error() const;
  /// The effective degrees of freedom of the curve.
  double compute_effective_df() const;

 private:
  void build_orthonormal_basis(std::vector<Vector> columns);
  Vector smooth(Vector gathered) const;
  Vector smooth_with_start(Vector gathered) const;
  Vector compute_leverages() const;

  const PartiallyLinearProblem& problem_;
  const LaggedSeries& series_;
  double rho_;
  Vector response_;
  Vector regressor_;
  PartiallyLinearSums sums_;
  Vector base_;                // where the parametric start is linearised
  std::vector<Vector> basis_;  // of its slopes and a constant, orthonormal on the rows
  Vector multiplier_;          // m
  Matrix weights_;             // A, or empty
  std::optional<LuDecomposition> coupling_;
};

}  // namespace skewfit
