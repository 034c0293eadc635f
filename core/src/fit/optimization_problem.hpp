#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "fit/parameter_map.hpp"
#include "fit/quadratic_surrogate.hpp"
#include "optimize/newton.hpp"

namespace skewfit {

/// Projects x onto each violated constraint in turn. If fixed shapes make the region empty, the
/// violated and active constraints are removed.
void project_onto_constraints(FeasibleRegion& region, Vector& x);

/// Scales the convergence and rounding tolerances for a sum over `rows` rows that represent n
/// observations.
NewtonOptions scale_tolerances(NewtonOptions options, double n, std::size_t rows);

/// True if a linear function of the variables changes along the recession direction.
bool changes_along_recession(const SparseVector& function, const SolverResult& solver_result);

/// True if the family's peak is a corner or a cusp for some shapes.
constexpr bool may_be_sharp(const FamilyInfo& info) {
  return info.find(ParameterRole::peak_power) || info.peak_power < 2;
}

/// A linear constraint, with the description reported when it is active.
struct NamedConstraint {
  LinearConstraint constraint;
  /// The parameter that it bounds, and the bound. Unset for a constraint on several parameters.
  std::optional<std::size_t> parameter;
  double value = not_a_number;
  bool is_low = false;
  std::string_view description;
  /// True for the lower bound on a scale, which is active only if the likelihood is unbounded.
  bool is_collapse = false;

  bool is_active(ConstSpan x) const { return constraint.compute_slack(x) <= 1e-9; }
};

/// The result of one local solve, with its evaluation settings.
struct LocalOptimum : SolverResult {
  EvaluationSettings settings;

  double get_value() const {
    return termination == Termination::undefined ? -infinity : derivatives.value;
  }
};

/// The settings of one solver run.
struct SolverStage {
  EvaluationSettings settings;
  /// Additional constraints for this run.
  std::vector<LinearConstraint> constraints;
  /// The tolerances are raised by scale_tolerances.
  NewtonOptions options{.tolerance = 0};
  bool penalises_slant = false;
};

/// An objective with its feasible region. The rows may be a binned sample or a subsample of the
/// parameter map's rows, which has the same variables.
class OptimizationProblem {
 public:
  explicit OptimizationProblem(const ParameterMap& parameter_map);
  /// The same feasible region, on other rows or for a family with the same parameters.
  OptimizationProblem with_model(
      Regression model, std::shared_ptr<const QuadraticSurrogate> surrogate = nullptr) const;

  const ParameterMap& get_parameter_map() const { return *parameter_map_; }
  const Regression& get_model() const { return model_; }
  const FamilyInfo& info() const { return model_.info(); }
  const std::vector<NamedConstraint>& get_constraints() const { return *constraints_; }

  /// The parameter with a role, if there is one and it is a constant that the fit estimates.
  std::optional<std::size_t> find_free_parameter(ParameterRole role) const;
  /// The power of the peak at x. Where it differs between rows it counts as 1.
  double get_peak_power(ConstSpan x) const;
  bool has_collapsed(ConstSpan x) const;
  /// The range of a parameter over the rows, if its formula takes it outside the search interval.
  std::optional<Interval> find_out_of_range_values(std::size_t parameter, ConstSpan x) const;

  double get_observation_count() const;
  double compute_value(ConstSpan x, EvaluationSettings settings = {}) const;

  /// One run of Newton's method. The start is first projected onto the constraints, and its scale
  /// is increased until every row has positive density.
  LocalOptimum run_newton(Vector start, const SolverStage& stage) const;
  /// The same on another objective in these variables, such as a sum over rows held elsewhere.
  LocalOptimum run_newton(Objective& objective, Vector start, const SolverStage& stage) const;

 private:
  FeasibleRegion make_feasible_region(const SolverStage& stage, Vector& start) const;

  const ParameterMap* parameter_map_;
  Regression model_;
  std::shared_ptr<const QuadraticSurrogate> surrogate_;
  std::shared_ptr<const std::vector<NamedConstraint>> constraints_;
};

}  // namespace skewfit
