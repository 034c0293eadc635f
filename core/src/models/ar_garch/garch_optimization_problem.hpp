#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fit/sample_summary.hpp"
#include "model/basis.hpp"
#include "models/ar_garch/ar_garch_problem.hpp"
#include "models/ar_garch/garch.hpp"
#include "optimize/newton.hpp"

namespace skewfit {

/// The objective value, less 1e-6 if the run did not converge.
double get_ranking_value(const SolverResult& solver_result);

/// A GARCH likelihood in working units, with its feasible region.
///
/// It works on the residuals of least squares over their root mean square. So the variables of the
/// mean start at 0, and fractions and percentages give the same search.
class GarchOptimizationProblem {
 public:
  /// Statistics of the working residuals, for starting values.
  struct ResidualSummary {
    ResidualMoments moments;
    double median = 0;
    bool has_outlier = false;  ///< One that holds a quarter of their sum of squares.
  };
  /// The settings of one solver run.
  struct Stage {
    double smoothing = 0;
    double cutoff = -infinity;  ///< The run may stop once its optimum is known to be below this.
    std::vector<std::size_t> fixed_indices;
  };

  explicit GarchOptimizationProblem(const ArGarchProblem& problem);

  const ArGarchProblem& get_problem() const { return problem_; }
  const std::shared_ptr<GarchLikelihood>& get_likelihood() const { return likelihood_; }
  const GarchOffsets& get_offsets() const { return likelihood_->get_offsets(); }
  const FeasibleRegion& get_region() const { return region_; }
  /// For each constraint, a clause that completes "Boundary estimate: ...".
  const std::vector<std::string>& get_constraint_descriptions() const {
    return constraint_descriptions_;
  }
  /// 0 if least squares fits every row.
  double get_unit() const { return unit_; }
  /// The most frequent value of the response, less any offset.
  const Mode& get_mode() const { return mode_; }
  const ResidualSummary& get_residual_summary() const { return residual_summary_; }
  /// The direction in the variables that adds 1 to the mean. Empty if there is none.
  const SparseVector& get_intercept_direction() const { return basis_.get_intercept_direction(); }
  bool is_shape_free(std::size_t shape) const { return free_shapes_[shape]; }
  bool has_free_shape() const { return free_shapes_.any(); }

  /// The parameter that a variable stands for, from phi on.
  const ParameterEstimate& get_parameter(std::size_t variable) const {
    return problem_.parameters[variable - get_offsets().phi];
  }
  /// The estimates at x, with their slopes.
  Fit make_estimates(ConstSpan x) const;
  double get_peak_power(ConstSpan x) const;

  /// A variable from phi on for its parameter's value, and all the variables for estimates.
  double to_working_value(std::size_t variable, double value) const;
  Vector to_variables(ConstSpan estimates) const;
  /// A point whose long-run variance is that of the residuals, if it has one.
  Vector make_start(double arch, double garch, bool on_last_lag,
                    const ParameterVector& shapes) const;

  SolverResult run_newton(Vector x, const Stage& stage) const;
  /// The log-likelihood with the mean at the mode and omega = 1e-60. It is very large if ties make
  /// the likelihood unbounded.
  double compute_degenerate_loglik() const;

 private:
  void add_constraint(SparseVector function, double bound, std::string description);
  void add_variance_constraints();
  void add_shape_constraints();
  SolverResult run_newton(GarchLikelihood& likelihood, Vector x, FeasibleRegion region,
                          double smoothing, double cutoff = -infinity) const;

  const ArGarchProblem& problem_;
  Basis basis_;
  Vector line_;  // the variables of least squares
  double unit_ = 0;
  Mode mode_;
  ResidualSummary residual_summary_;
  std::bitset<max_parameter_count> free_shapes_;
  std::shared_ptr<GarchLikelihood> likelihood_;
  FeasibleRegion region_;
  std::vector<std::string> constraint_descriptions_;
};

}  // namespace skewfit
