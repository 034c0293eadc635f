#include "fit/optimization_problem.hpp"

#include <algorithm>
#include <cmath>

#include "fit/regression_objective.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Lower bound on a scale, relative to the residuals' scale estimate. A fit that reaches it is
// degenerate.
constexpr double collapsed_scale = 1e-10;

void add_bound_constraints(const ParameterMap& parameter_map, std::size_t k,
                           std::vector<NamedConstraint>& edges) {
  const ParameterInfo& parameter = parameter_map.info().parameters[k];
  const Regression& model = parameter_map.get_model();
  Interval search{std::max(parameter.search_range.low, parameter.domain.low),
                  std::min(parameter.search_range.high, parameter.domain.high)};
  if (parameter.role == ParameterRole::slant) {
    // Beyond a few times n, the slant is not identified: all residuals have one sign.
    search.high = std::min(search.high, std::max(100.0, 5 * model.get_observation_count()));
    search.low = -search.high;
  }
  for (const bool is_low : {true, false}) {
    const double value = is_low ? search.low : search.high;
    const double index = apply_link(model.get_link(k), value);
    if (!std::isfinite(index)) continue;
    const double sign = is_low == (model.get_link(k) == Link::reciprocal) ? 1 : -1;
    edges.push_back({{{{model.get_variable_index(k), sign}}, sign * index},
                     k,
                     value,
                     is_low,
                     is_low ? parameter.low_limit_description : parameter.high_limit_description});
  }
}

std::vector<NamedConstraint> list_constraints(const ParameterMap& parameter_map) {
  const Regression& model = parameter_map.get_model();
  const FamilyInfo& info = parameter_map.info();
  const auto is_free = [&](std::size_t k) {
    return model.is_constant(k) && !parameter_map.get_basis(k) &&
           !parameter_map.get_settings().is_fixed(k);
  };
  std::vector<NamedConstraint> edges;
  for (std::size_t k = 0; k < info.size(); ++k) {
    if (!is_free(k)) continue;
    const ParameterRole role = info.parameters[k].role;
    if (role == ParameterRole::scale && info.equivariance != Equivariance::scale) {
      const double spread = parameter_map.get_preliminary_fit().linear_fits.front().scale_estimate;
      const double min_value = collapsed_scale * (spread > 0 ? spread : 1);
      edges.push_back({{{{model.get_variable_index(k), -1}}, -std::log(min_value)},
                       k,
                       min_value,
                       true,
                       {},
                       true});
    } else if (role == ParameterRole::dispersion && !info.parameters[k].domain.includes_low) {
      const double min_value = square(collapsed_scale) / 1e4;
      edges.push_back({{{{model.get_variable_index(k), -1}}, -std::log(min_value)},
                       k,
                       min_value,
                       true,
                       {},
                       true});
    } else {
      add_bound_constraints(parameter_map, k, edges);
    }
  }
  for (const SearchConstraint& joint : info.constraints) {
    NamedConstraint edge{.constraint = {.bound = joint.upper_bound},
                         .description = joint.description};
    bool applies = true;
    bool moves = false;
    for (std::size_t k = 0; k < info.size(); ++k) {
      if (joint.weights[k] == 0) continue;
      applies &= !parameter_map.get_basis(k);
      moves |= is_free(k);
      edge.constraint.coefficients.emplace_back(model.get_variable_index(k), joint.weights[k]);
    }
    if (applies && moves) edges.push_back(std::move(edge));
  }
  return edges;
}

}  // namespace

void project_onto_constraints(FeasibleRegion& region, Vector& x) {
  const auto moves = [&](std::size_t i) {
    return std::ranges::count(region.fixed_indices, i) == 0;
  };
  for (int round = 0; round < 50; ++round) {
    bool inside = true;
    for (const LinearConstraint& limit : region.constraints) {
      const double excess = -limit.compute_slack(x);
      if (excess <= 1e-13) continue;
      inside = false;
      double norm = 0;
      for (const auto& [i, weight] : limit.coefficients) norm += moves(i) ? square(weight) : 0;
      for (const auto& [i, weight] : limit.coefficients)
        x[i] -= moves(i) ? excess * weight / norm : 0;
    }
    if (inside) return;
  }
  std::erase_if(region.constraints,
                [&](const LinearConstraint& limit) { return limit.compute_slack(x) < 1e-9; });
}

// The last Newton step is not evaluated, so the estimates are accurate to about tolerance / n, and
// the Hessian to its square root. Small samples can afford a tighter tolerance.
NewtonOptions scale_tolerances(NewtonOptions options, double n, std::size_t rows) {
  const double per_row = std::clamp(1e-15 * static_cast<double>(rows), 1e-13, 1e-10);
  options.tolerance = std::max(options.tolerance, n * per_row);
  options.rounding_tolerance = 1e-14 * n;
  return options;
}

bool changes_along_recession(const SparseVector& function, const SolverResult& solver_result) {
  double size = 0;
  for (const auto& [j, weight] : function)
    size += std::abs(weight) * solver_result.derivatives.get_variable_scale(j);
  return !solver_result.recession_direction.empty() &&
         std::abs(evaluate(function, solver_result.recession_direction)) > 1e-3 * size;
}

OptimizationProblem::OptimizationProblem(const ParameterMap& parameter_map)
    : parameter_map_(&parameter_map),
      model_(parameter_map.get_model()),
      constraints_(
          std::make_shared<const std::vector<NamedConstraint>>(list_constraints(parameter_map))) {}

double OptimizationProblem::get_observation_count() const {
  return model_.get_observation_count() + (surrogate_ ? surrogate_->observations : 0);
}

double OptimizationProblem::compute_value(ConstSpan x, EvaluationSettings settings) const {
  return model_.compute_value(x, settings) + (surrogate_ ? surrogate_->compute_value(x) : 0);
}

OptimizationProblem OptimizationProblem::with_model(
    Regression model, std::shared_ptr<const QuadraticSurrogate> surrogate) const {
  OptimizationProblem other = *this;
  other.model_ = std::move(model);
  other.surrogate_ = std::move(surrogate);
  return other;
}

std::optional<std::size_t> OptimizationProblem::find_free_parameter(ParameterRole role) const {
  const auto k = info().find(role);
  if (!k || parameter_map_->get_basis(*k) || parameter_map_->get_settings().is_fixed(*k))
    return std::nullopt;
  return k;
}

double OptimizationProblem::get_peak_power(ConstSpan x) const {
  const auto k = info().find(ParameterRole::peak_power);
  if (!k) return info().peak_power;
  return model_.is_constant(*k)
             ? apply_inverse_link(model_.get_link(*k), x[model_.get_variable_index(*k)])
             : 1;
}

bool OptimizationProblem::has_collapsed(ConstSpan x) const {
  return std::ranges::any_of(get_constraints(), [&](const NamedConstraint& edge) {
    // Rounding in the residuals may stop the solver well above the bound, hence the factor of 100.
    return edge.is_collapse && edge.constraint.compute_slack(x) < std::log(100);
  });
}

std::optional<Interval> OptimizationProblem::find_out_of_range_values(std::size_t parameter,
                                                                      ConstSpan x) const {
  const ParameterInfo& of = info().parameters[parameter];
  if (!parameter_map_->get_basis(parameter) || of.role == ParameterRole::location)
    return std::nullopt;
  const Interval index =
      arrays::finite_range(model_.get_predictor_model().compute_predictor(x, parameter));
  const Interval range{apply_inverse_link(model_.get_link(parameter), index.low),
                       apply_inverse_link(model_.get_link(parameter), index.high)};
  Interval trusted = of.search_range;
  if (of.role == ParameterRole::skew) trusted = {-0.999, 0.999};
  if (of.role == ParameterRole::slant) trusted = {-200, 200};
  if (trusted.contains(range.low) && trusted.contains(range.high)) return std::nullopt;
  return range;
}

FeasibleRegion OptimizationProblem::make_feasible_region(const SolverStage& stage,
                                                         Vector& start) const {
  const LinearPredictorModel& indices = model_.get_predictor_model();
  FeasibleRegion region{.constraints = stage.constraints, .max_step = Vector(indices.size())};
  for (std::size_t k = 0; k < info().size(); ++k) {
    const ParameterInfo& parameter = info().parameters[k];
    for (std::size_t local_index = 0, size = indices.get_predictors()[k].size(); local_index < size;
         ++local_index) {
      const std::size_t i = indices.get_variable_index(k, local_index);
      const bool in_dense_block = i < indices.get_dense_size();
      if (stage.settings.is_fixed(k) && in_dense_block) region.fixed_indices.push_back(i);
      if (parameter.role == ParameterRole::location) {
        region.max_step[i] = in_dense_block ? infinity : 3;
      } else {
        const bool is_own_coordinate = model_.get_link(k) == get_constant_link(parameter);
        const double longest = is_own_coordinate ? parameter.max_step : 2;
        region.max_step[i] = model_.is_constant(k) ? longest : std::min(2 * longest, 6.0);
      }
    }
  }
  for (const NamedConstraint& edge : get_constraints())
    region.constraints.push_back(edge.constraint);
  std::erase_if(region.constraints, [&](const LinearConstraint& limit) {
    return std::ranges::all_of(limit.coefficients, [&](const auto& term) {
      return std::ranges::count(region.fixed_indices, term.first) > 0;
    });
  });
  project_onto_constraints(region, start);
  return region;
}

LocalOptimum OptimizationProblem::run_newton(Vector start, const SolverStage& stage) const {
  RegressionObjective objective(*parameter_map_, model_, stage.settings, stage.penalises_slant,
                                surrogate_.get());
  return run_newton(objective, std::move(start), stage);
}

LocalOptimum OptimizationProblem::run_newton(Objective& objective, Vector start,
                                             const SolverStage& stage) const {
  const FeasibleRegion range = make_feasible_region(stage, start);
  const NewtonOptions options = scale_tolerances(stage.options, get_observation_count(),
                                                 model_.get_predictor_model().get_row_count());

  LocalOptimum optimum{maximise_by_newton(objective, start, range, options), stage.settings};
  const auto scale = info().find(ParameterRole::scale);
  if (!scale || stage.settings.is_fixed(*scale) || info().equivariance == Equivariance::scale)
    return optimum;
  for (int attempt = 0; attempt < 12 && optimum.termination == Termination::undefined; ++attempt) {
    parameter_map_->shift_predictor(*scale, 0.1 * std::exp2(attempt), start);
    if (std::isfinite(objective.compute_value(start))) {
      optimum = {maximise_by_newton(objective, start, range, options), stage.settings};
    }
  }
  return optimum;
}

}  // namespace skewfit
