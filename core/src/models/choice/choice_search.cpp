#include "models/choice/choice_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "fit/optimization_problem.hpp"
#include "fit/subsample.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Lower bound on a scale, relative to that of the outcome's separate fit. A fit that reaches it is
// degenerate.
constexpr double collapsed_scale = 1e-8;
// Log-likelihood differences on the subsample: below the first, two optima are duplicates; beyond
// the second, an optimum is discarded.
constexpr double duplicate_tolerance = 0.02;
constexpr double max_screening_gap = 8;

class ChoiceObjective final : public Objective {
 public:
  ChoiceObjective(const ChoiceModel& model, LinearPredictorModel::FixedMask fixed_mask)
      : model_(model), fixed_mask_(fixed_mask) {}

  double compute_value(ConstSpan x) override {
    return model_.indices.compute_sum(x, ChoiceTerms(model_, x));
  }
  void compute_derivatives(ConstSpan x, Derivatives& local) override {
    model_.indices.compute_derivatives(x, ChoiceTerms(model_, x), fixed_mask_, local);
  }

 private:
  const ChoiceModel& model_;
  LinearPredictorModel::FixedMask fixed_mask_;
};

// The family's parameter k, if it is a shape, is the form's parameter first_shape + k - 2.
void add_shape_constraints(const ChoiceParameterMap& parameter_map, const Family& family,
                           std::size_t first_shape, const std::string& label,
                           std::vector<ChoiceConstraint>& edges) {
  for (const SearchConstraint& joint : family.info().constraints) {
    ChoiceConstraint edge{
        .limit = {.bound = joint.upper_bound},
        .description = fmt::format("{} in the error of {}", joint.description, label)};
    for (std::size_t k = 2; k < family.info().size(); ++k) {
      const std::size_t parameter = first_shape + k - 2;
      edge.limit.coefficients.emplace_back(parameter_map.get_variable_index(parameter),
                                           joint.weights[k]);
      if (!parameter_map.is_fixed(parameter)) edge.parameters.push_back(parameter);
    }
    if (!edge.parameters.empty()) edges.push_back(std::move(edge));
  }
}

void add_copula_constraints(const ChoiceParameterMap& parameter_map, const Regime& regime,
                            std::size_t theta, std::vector<ChoiceConstraint>& edges) {
  const CopulaFamily& family = *regime.copula->family;
  for (const double sign : {-1, 1}) {
    const double end = sign < 0 ? family.search_range.low : family.search_range.high;
    const std::string_view sense = end == family.independence
                                       ? "which is independence: the dependence may have the "
                                         "opposite sign, so try a rotated copula"
                                       : "the strongest dependence allowed";
    edges.push_back(
        {{{{parameter_map.get_variable_index(theta), sign}},
          sign * apply_link(regime.get_theta_link(), end)},
         {theta},
         fmt::format("the {} copula has theta = {}, {}", regime.copula->name, end, sense)});
  }
}

FeasibleRegion make_feasible_region(const ChoiceParameterMap& parameter_map) {
  const ChoiceForm& form = parameter_map.get_form();
  const LinearPredictorModel& indices = parameter_map.get_model().indices;
  FeasibleRegion region{.max_step = Vector(indices.size(), 3)};
  // No step bound on the index coefficients, which diverge under separation.
  for (std::size_t local_index = 0, size = indices.get_predictors()[0].size(); local_index < size;
       ++local_index) {
    const std::size_t i = indices.get_variable_index(0, local_index);
    if (i < indices.get_dense_size()) region.max_step[i] = infinity;
  }
  const auto limit_steps = [&](const Family& family, std::size_t first_shape) {
    for (std::size_t k = 2; k < family.info().size(); ++k) {
      region.max_step[parameter_map.get_variable_index(first_shape + k - 2)] =
          family.info().parameters[k].max_step;
    }
  };
  limit_steps(*form.link, 1);
  for (std::size_t r = 0; r < form.regimes.size(); ++r) {
    limit_steps(*form.regimes[r].family, form.get_regime_offset(r) + 2);
    if (const auto theta = form.get_theta_index(r)) {
      region.max_step[parameter_map.get_variable_index(*theta)] =
          form.regimes[r].copula->family->max_step;
    }
  }
  for (std::size_t k = 0; k < form.size(); ++k) {
    if (parameter_map.is_fixed(k))
      region.fixed_indices.push_back(parameter_map.get_variable_index(k));
  }
  for (ChoiceConstraint& edge : list_constraints(parameter_map))
    region.constraints.push_back(std::move(edge.limit));
  return region;
}

// Increases the error scales relative to the linear predictors, to bring rows inside a bounded
// support.
void inflate_error_scales(const ChoiceParameterMap& parameter_map, double amount, Vector& x) {
  const LinearPredictorModel& indices = parameter_map.get_model().indices;
  for (std::size_t local_index = 0, size = indices.get_predictors()[0].size(); local_index < size;
       ++local_index) {
    x[indices.get_variable_index(0, local_index)] *= std::exp(-amount);
  }
  for (std::size_t r = 0; r < parameter_map.get_form().regimes.size(); ++r) {
    const std::size_t scale = parameter_map.get_form().get_regime_offset(r) + 1;
    if (!parameter_map.is_fixed(scale)) x[parameter_map.get_variable_index(scale)] += amount;
  }
}

SolverResult run_newton(const ChoiceParameterMap& parameter_map, const ChoiceModel& model,
                        Vector start, FeasibleRegion region, double min_tolerance) {
  project_onto_constraints(region, start);
  ChoiceObjective objective(model, parameter_map.get_fixed_mask());
  const std::size_t rows = model.indices.get_row_count();
  const ConstSpan counts = model.indices.get_counts();
  const double observations = counts.empty() ? static_cast<double>(rows) : arrays::sum(counts);
  const NewtonOptions options = scale_tolerances({.tolerance = min_tolerance}, observations, rows);
  SolverResult result = maximise_by_newton(objective, start, region, options);
  for (int attempt = 0; attempt < 8 && result.termination == Termination::undefined; ++attempt) {
    inflate_error_scales(parameter_map, 0.05 * std::exp2(attempt), start);
    result = maximise_by_newton(objective, start, region, options);
  }
  if (result.termination == Termination::undefined) result.derivatives.value = -infinity;
  return result;
}

// Replaces `starts` by the distinct finite optima that they reach on a subsample, if there are any.
void screen_starts(const ChoiceParameterMap& parameter_map, const FeasibleRegion& region,
                   std::vector<Vector>& starts) {
  const std::vector<std::size_t> rows = select_screening_rows(parameter_map.get_model().indices);
  if (rows.empty()) return;
  const ChoiceModel sample = parameter_map.get_model().select_rows(rows);
  std::vector<SolverResult> results;
  for (const Vector& start : starts) {
    SolverResult found = run_newton(parameter_map, sample, start, region, 1e-3);
    if (found.termination == Termination::converged && found.recession_direction.empty())
      results.push_back(std::move(found));
  }
  if (results.empty()) return;
  std::ranges::stable_sort(results, std::greater(),
                           [](const SolverResult& c) { return c.derivatives.value; });
  starts.clear();
  double last = infinity;
  for (SolverResult& found : results) {
    const double value = found.derivatives.value;
    if (value > last - duplicate_tolerance ||
        value < results[0].derivatives.value - max_screening_gap)
      continue;
    last = value;
    starts.push_back(std::move(found.x));
  }
}

}  // namespace

std::string get_outcome_label(const ChoiceForm& form, std::size_t regime) {
  if (form.regimes.size() == 1) return "the outcome";
  return form.regimes[regime].side == 1 ? "the selected outcome" : "the unselected outcome";
}

std::vector<ChoiceConstraint> list_constraints(const ChoiceParameterMap& parameter_map) {
  const ChoiceForm& form = parameter_map.get_form();
  std::vector<ChoiceConstraint> edges;
  add_shape_constraints(parameter_map, *form.link, 1, "the choice", edges);
  for (std::size_t r = 0; r < form.regimes.size(); ++r) {
    const std::size_t scale = form.get_regime_offset(r) + 1;
    add_shape_constraints(parameter_map, *form.regimes[r].family, scale + 1,
                          get_outcome_label(form, r), edges);
    if (!parameter_map.is_fixed(scale)) {
      edges.push_back(
          {{{{parameter_map.get_variable_index(scale), -1}}, -std::log(collapsed_scale)},
           {scale},
           get_outcome_label(form, r),
           true});
    }
    if (const auto theta = form.get_theta_index(r); theta && !parameter_map.is_fixed(*theta)) {
      add_copula_constraints(parameter_map, form.regimes[r], *theta, edges);
    }
  }
  return edges;
}

std::vector<std::size_t> select_screening_rows(const LinearPredictorModel& indices) {
  const std::size_t count =
      std::max({std::size_t{4096}, indices.get_row_count() / 32, 100 * indices.size()});
  if (indices.get_row_count() < 4 * count) return {};
  return draw_stratified_rows(indices.get_row_count(), count);
}

SolverResult search_choice(const ChoiceParameterMap& parameter_map,
                           const std::vector<Vector>& starts) {
  const FeasibleRegion region = make_feasible_region(parameter_map);
  std::vector<Vector> points;
  for (const Vector& start : starts) {
    Vector x = parameter_map.to_variables(start);
    if (std::ranges::count(points, x) == 0) points.push_back(std::move(x));
  }
  screen_starts(parameter_map, region, points);

  SolverResult best;
  for (Vector& point : points) {
    SolverResult found =
        run_newton(parameter_map, parameter_map.get_model(), std::move(point), region, 0);
    // A run that did not converge must be higher by 1e-3 to be preferred.
    const auto merit = [](const SolverResult& c) {
      return c.derivatives.value - (c.termination == Termination::converged ? 0 : 1e-3);
    };
    if (best.x.empty() || merit(found) > merit(best) + 1e-8) best = std::move(found);
  }
  return best;
}

}  // namespace skewfit
