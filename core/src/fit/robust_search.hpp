#pragma once

#include <optional>
#include <vector>

#include "criterion/method.hpp"
#include "fit/fit.hpp"
#include "fit/optimization_problem.hpp"

namespace skewfit {

/// Finds the local maximum of a robust criterion that is reached from a robust start.
///
/// The global maximum is not sought: it may be degenerate, or fit the outliers.
class RobustSearch {
 public:
  /// The optimum at one value of q, with the problem on which it was found.
  struct Solution {
    double q;
    OptimizationProblem optimization;
    LocalOptimum optimum;
  };

  /// `problem` must have a complete response, and must outlive the search and its solutions.
  RobustSearch(const RegressionProblem& problem, const EstimationMethod& method);
  RobustSearch(const RobustSearch&) = delete;
  RobustSearch& operator=(const RobustSearch&) = delete;

  /// Solves from the robust starts, or from an earlier solution. A large sample is binned, which
  /// gives almost the same estimates and variances.
  Solution solve_at(double q) const;
  Solution solve_at(double q, const Solution& from) const;

  /// The lowest order at which the scores have no moment, because the density is unbounded at 0: at
  /// the solution, and at the start. Infinite for most distributions.
  double compute_moment_limit(const Solution& solution) const {
    return compute_moment_limit(solution.q, solution.optimum.x);
  }
  double compute_initial_moment_limit(double q) const {
    return compute_moment_limit(q, starts_.front());
  }

  /// The fit on all the rows. It has no log-likelihood, and only sandwich errors.
  Fit make_final_fit(Solution solution) const;

 private:
  double compute_moment_limit(double q, ConstSpan x) const;
  std::shared_ptr<const Criterion> make_criterion_at(double q) const;
  OptimizationProblem make_problem_at(double q, const OptimizationProblem& rows) const;
  LocalOptimum solve_from_start(const OptimizationProblem& optimization, Vector start,
                                bool warm) const;
  LocalOptimum scan_locations(const OptimizationProblem& optimization) const;
  void check_tilt(const Solution& solution, Fit& fit) const;
  void add_raw_criteria(const Solution& solution, Fit& fit) const;

  EstimationMethod method_;
  ParameterMap parameter_map_;
  OptimizationProblem all_rows_;
  std::optional<OptimizationProblem> screening_problem_;
  Calibration calibration_;
  std::vector<Vector> starts_;
};

/// The logarithm of the median of the positive values: the unit of a distribution on the positive
/// numbers.
double compute_log_positive_median(ConstSpan y, ConstSpan counts);

}  // namespace skewfit
