#include "fit/shape_formulas.hpp"

#include <algorithm>
#include <numeric>

#include "fit/continuation.hpp"
#include "fit/regression_fit.hpp"
#include "fit/start_generator.hpp"
#include "fit/vertex_search.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Beyond these sizes, perturbing each coefficient is too slow, and spurious maxima are rare.
constexpr std::size_t max_perturbed_variable_count = 12;
constexpr std::size_t max_design_entry_count = 40'000;

bool has_formula_for_shape(const RegressionProblem& problem, std::size_t k) {
  return problem.designs[k] && is_shape(problem.family->info().parameters[k].role);
}

// The best fit with constant shapes, as a point of the full model.
Vector make_nested_start(const ParameterMap& parameter_map) {
  const RegressionProblem& problem = parameter_map.get_problem();
  RegressionProblem nested = problem;
  for (std::size_t k = 0; k < parameter_map.info().size(); ++k) {
    if (has_formula_for_shape(problem, k)) nested.designs[k].reset();
  }
  const Vector found = fit_regression(nested).get_values();

  Vector estimates;
  ParameterVector constants{};
  auto next = found.begin();
  for (std::size_t k = 0; k < parameter_map.info().size(); ++k) {
    const std::optional<Design>& design = problem.designs[k];
    if (has_formula_for_shape(problem, k)) constants[k] = *next++;
    for (std::size_t j = 0; j < (design ? design->names.size() : 1); ++j) {
      estimates.push_back(has_formula_for_shape(problem, k) ? 0 : *next++);
    }
  }
  Vector x = to_working_variables(parameter_map, estimates);
  for (std::size_t k = 0; k < parameter_map.info().size(); ++k) {
    if (!has_formula_for_shape(problem, k)) continue;
    const double max_index = parameter_map.get_model().get_link(k) == Link::identity ? infinity : 7;
    parameter_map.shift_predictor(
        k,
        std::clamp(apply_link(parameter_map.get_model().get_link(k), constants[k]), -max_index,
                   max_index),
        x);
  }
  return x;
}

// Each variable of a shape's formula, and the intercept against the levels, which moves the
// baseline alone.
std::vector<SparseVector> list_perturbations(const OptimizationProblem& optimization,
                                             std::size_t k) {
  const LinearPredictorModel& indices = optimization.get_model().get_predictor_model();
  const Predictor& predictor = indices.get_predictors()[k];
  std::vector<SparseVector> moves;
  SparseVector baseline;
  for (std::size_t local_index = 0; local_index < predictor.size(); ++local_index) {
    const std::size_t i = indices.get_variable_index(k, local_index);
    moves.push_back({{i, 1}});
    const bool is_dense = local_index < predictor.dense.size();
    if (is_dense && !predictor.dense[local_index].values.empty()) continue;
    baseline.emplace_back(i, is_dense && predictor.dense[local_index].is_ones() ? 1 : -1);
  }
  if (baseline.size() > 1) moves.push_back(std::move(baseline));
  return moves;
}

// The family's constraints are not enforced on a formula. Outside them the likelihood may be
// unbounded.
bool violates_shape_constraint(const OptimizationProblem& optimization, ConstSpan x) {
  const Regression& model = optimization.get_model();
  return std::ranges::any_of(optimization.info().constraints, [&](const SearchConstraint& limit) {
    Vector sum(model.get_predictor_model().get_row_count());
    for (std::size_t k = 0; k < optimization.info().size(); ++k) {
      if (limit.weights[k] == 0) continue;
      Vector coordinates = model.get_predictor_model().compute_predictor(x, k);
      for (double& index : coordinates) {
        index = to_coordinate(optimization.info().parameters[k].coordinate,
                              apply_inverse_link(model.get_link(k), index));
      }
      arrays::add_multiple(limit.weights[k], coordinates, sum);
    }
    return arrays::finite_range(sum).high > limit.upper_bound + 1e-9;
  });
}

// Far out of range the link saturates and perturbations have no effect, so x is shrunk towards
// `reference`.
Vector shrink_into_range(const OptimizationProblem& optimization, Vector x, ConstSpan reference) {
  for (std::size_t k = 0; k < optimization.info().size(); ++k) {
    for (int halving = 0; halving < 8 && optimization.find_out_of_range_values(k, x); ++halving) {
      for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::midpoint(x[i], reference[i]);
    }
  }
  return x;
}

double get_perturbation_size(const ParameterInfo& parameter) {
  if (parameter.role == ParameterRole::slant) return 3;
  return get_formula_link(parameter) == Link::identity ? 0.4 : 1.5;
}

}  // namespace

bool has_shape_formula(const RegressionProblem& problem) {
  for (std::size_t k = 0; k < problem.family->info().size(); ++k) {
    if (has_formula_for_shape(problem, k)) return true;
  }
  return false;
}

SearchResult search_with_shape_formulas(const OptimizationProblem& optimization) {
  SearchResult search_result = find_global_optimum(optimization);
  const FamilyInfo& info = optimization.info();
  if (search_result.is_unbounded_on_ties ||
      optimization.find_free_parameter(ParameterRole::slant) || info.has_single_maximum)
    return search_result;
  const ParameterMap& parameter_map = optimization.get_parameter_map();
  const auto is_infeasible = [&](const LocalOptimum& optimum) {
    return optimum.termination != Termination::converged &&
           violates_shape_constraint(optimization, optimum.x);
  };
  VisitedPointCache visited_points;
  bool has_moved = false;
  const auto solve_from_start = [&](Vector x) {
    const double cutoff =
        is_infeasible(search_result.optimum) ? -infinity : search_result.optimum.get_value();
    LocalOptimum optimum =
        run_continuation(optimization, std::move(x), parameter_map.get_settings(),
                         {.cutoff = cutoff - 1, .visited_points = &visited_points});
    if (optimum.get_value() > cutoff + 1e-4 && optimum.termination != Termination::cutoff &&
        !is_infeasible(optimum) && !optimization.has_collapsed(optimum.x)) {
      search_result.optimum = std::move(optimum);
      has_moved = true;
    }
  };
  const Vector nested = make_nested_start(parameter_map);
  solve_from_start(nested);

  const LinearPredictorModel& indices = optimization.get_model().get_predictor_model();
  for (std::size_t k = 0; k < info.size(); ++k) {
    const std::size_t size = indices.get_predictors()[k].size();
    if (!has_formula_for_shape(parameter_map.get_problem(), k) ||
        size > max_perturbed_variable_count ||
        size * indices.get_row_count() > max_design_entry_count) {
      continue;
    }
    const SolverStage fixed_shape_stage{
        {parameter_map.get_settings().with_fixed(k).fixed_mask, 0.1},
        {},
        {.tolerance = 0.01, .max_iterations = 30}};
    for (const SparseVector& move : list_perturbations(optimization, k)) {
      for (const double sign : {1.0, -1.0}) {
        Vector x = shrink_into_range(optimization, search_result.optimum.x, nested);
        for (const auto& [i, weight] : move)
          x[i] += sign * weight * get_perturbation_size(info.parameters[k]);
        solve_from_start(optimization.run_newton(std::move(x), fixed_shape_stage).x);
      }
    }
  }
  if (has_moved) search_vertices(optimization, {search_result.optimum}, search_result);
  return search_result;
}

}  // namespace skewfit
