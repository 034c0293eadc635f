#include "fit/regression_fit.hpp"

#include <algorithm>
#include <cmath>

#include "fit/classical_algorithms.hpp"
#include "fit/convergence_diagnostics.hpp"
#include "fit/flat_directions.hpp"
#include "fit/peak_smoothing.hpp"
#include "fit/shape_formulas.hpp"
#include "model/regression_scores.hpp"

namespace skewfit {

Vector to_working_variables(const ParameterMap& parameter_map, ConstSpan estimates) {
  const Regression& model = parameter_map.get_model();
  Vector x = parameter_map.make_initial_point();
  for (std::size_t k = 0; k < parameter_map.info().size(); ++k) {
    const std::optional<Basis>& basis = parameter_map.get_basis(k);
    const Units units = parameter_map.get_units(k);
    const Vector block_variables =
        basis ? basis->to_variables(estimates, units)
              : Vector{(apply_link(model.get_link(k), estimates[0]) - units.origin) / units.unit};
    estimates = estimates.subspan(basis ? basis->get_column_count() : 1);
    for (std::size_t j = 0; j < block_variables.size() && !parameter_map.get_settings().is_fixed(k);
         ++j) {
      x[model.get_predictor_model().get_variable_index(k, j)] = block_variables[j];
    }
  }
  if (parameter_map.get_dispersion_power_slope() != 0) {
    parameter_map.shift_predictor(
        1, -parameter_map.get_dispersion_power_slope() * x[model.get_variable_index(2)], x);
  }
  return x;
}

namespace {

// With fewer observations, a resample's global maximum is too often not the one nearest to the warm
// start.
constexpr double min_warm_start_row_count = 400;

SearchResult find_maximum(const OptimizationProblem& optimization, ConstSpan warm_start) {
  const Algorithm algorithm = optimization.get_parameter_map().get_problem().algorithm;
  if (algorithm != Algorithm::newton) {
    const LocalOptimum best = find_global_optimum(optimization).optimum;
    SearchResult search_result =
        algorithm == Algorithm::em
            ? fit_by_em(optimization, optimization.get_model().get_parameters(best.x)[2])
            : fit_by_reweighting(optimization);
    if (best.get_value() > search_result.optimum.get_value() + 1e-5)
      search_result.default_search_loglik = best.get_value();
    return search_result;
  }
  if (!warm_start.empty() &&
      optimization.get_model().get_observation_count() >= min_warm_start_row_count) {
    auto nearby = search_from_warm_start(
        optimization, to_working_variables(optimization.get_parameter_map(), warm_start));
    if (nearby) return *std::move(nearby);
  }
  return has_shape_formula(optimization.get_parameter_map().get_problem())
             ? search_with_shape_formulas(optimization)
             : find_global_optimum(optimization);
}

// Returns the exact data value if the location equals one in working units, avoiding the rounding
// of two unit conversions.
double snap_location_to_data(const Regression& model, double working, double converted) {
  const ConstSpan y = model.get_response().y;
  const auto match =
      std::ranges::find(y, working, [&](double v) { return model.to_working_units(v); });
  return match != y.end() ? *match : converted;
}

void add_estimates(const ParameterMap& parameter_map, std::size_t k, const LocalOptimum& optimum,
                   Fit& fit) {
  const Regression& model = parameter_map.get_model();
  const ParameterInfo& parameter = parameter_map.info().parameters[k];
  const std::optional<Basis>& basis = parameter_map.get_basis(k);
  const Units units = parameter_map.get_units(k);
  const Units unit_shift{1, 1};

  for (std::size_t column = 0; column < (basis ? basis->get_column_count() : 1); ++column) {
    ParameterEstimate& estimate = fit.estimates.emplace_back();
    SparseVector& slope = fit.covariance_inputs.estimate_gradients.emplace_back(
        basis ? basis->get_weights(column) : SparseVector{{0, 1}});
    for (auto& [variable, weight] : slope) {
      variable = model.get_predictor_model().get_variable_index(k, variable);
      weight *= units.unit;
    }
    const double lift = basis ? basis->get_shift(column, unit_shift) : 1;
    if (parameter.role == ParameterRole::dispersion &&
        parameter_map.get_dispersion_power_slope() != 0 && lift != 0) {
      slope.emplace_back(model.get_variable_index(2), parameter_map.get_dispersion_power_slope());
    }
    estimate.parameter = estimate.name = parameter.name;
    estimate.value = lift * units.origin + evaluate(slope, optimum.x);

    if (const std::optional<Design>& design = parameter_map.get_problem().designs[k]) {
      estimate.name = estimate.term = design->names[column];
      if (slope.empty()) estimate.kind = Estimate::Kind::aliased;
      if (slope.empty()) estimate.value = not_a_number;
      continue;
    }
    estimate.link = model.get_link(k);
    estimate.range = {parameter.domain.low, parameter.domain.high};
    estimate.value = apply_inverse_link(estimate.link, estimate.value);
    for (auto& [variable, weight] : slope)
      weight *= compute_inverse_link_derivative(estimate.link, estimate.value);
    if (parameter.role == ParameterRole::peak_power) estimate.link = Link::log;
    if (parameter_map.get_problem().is_fixed(k)) {
      estimate.kind = Estimate::Kind::fixed;
      estimate.value = parameter_map.get_problem().fixed[k];
      slope.clear();
    } else if (parameter.role == ParameterRole::location && optimum.settings.is_fixed(k)) {
      estimate.value =
          snap_location_to_data(model, optimum.x[model.get_variable_index(k)], estimate.value);
    }
  }
}

// Only densities change with the unit: probabilities of zeros and of censored rows do not.
double compute_loglik_shift(const Regression& model, ConstSpan x) {
  if (model.get_units().unit == 1) return 0;
  const Response& response = model.get_response();
  const ConstSpan counts = model.get_predictor_model().get_counts();
  const auto power = model.info().find(ParameterRole::variance_power);
  const bool zeros_are_atoms = power && model.get_parameters(x)[*power] != 0;
  double densities = model.get_observation_count();
  if (zeros_are_atoms || !response.censoring.empty()) {
    for (std::size_t i = 0; i < response.y.size(); ++i) {
      if (!response.is_exact(i) || (zeros_are_atoms && response.y[i] == 0)) {
        densities -= counts.empty() ? 1 : counts[i];
      }
    }
  }
  return -densities * std::log(model.get_units().unit);
}

// The observed curvature in the location jumps or is unbounded at a sharp mode.
Information select_information_kind(const OptimizationProblem& optimization, ConstSpan x) {
  const Regression& model = optimization.get_model();
  const FamilyInfo& info = optimization.info();
  if (!info.prefers_expected_information) return Information::observed;
  bool has_one_shape = model.get_response().is_complete();
  for (std::size_t k = 2; k < info.size(); ++k) has_one_shape &= model.is_constant(k);
  if (has_one_shape) return Information::expected;
  return optimization.get_peak_power(x) < min_regular_power ? Information::outer_product
                                                            : Information::observed;
}

// If the main formula drives a scale, it determines the mean only where the shapes are constant.
bool has_consistent_mean(const Regression& model, EvaluationSettings settings) {
  const FamilyInfo& info = model.info();
  if (!info.is_linear_exponential || model.has_criterion() || !model.get_response().is_complete() ||
      settings.is_fixed(info.primary_parameter())) {
    return false;
  }
  if (info.parameters[info.primary_parameter()].role == ParameterRole::mean) return true;
  for (std::size_t k = 0; k < info.size(); ++k) {
    if (model.is_constant(k) == (k == info.primary_parameter())) return false;
  }
  return true;
}

void mark_quasi_likelihood(const ParameterMap& parameter_map, CovarianceInputs& linear) {
  const LinearPredictorModel& indices = parameter_map.get_model().get_predictor_model();
  const std::size_t primary = parameter_map.info().primary_parameter();
  for (std::size_t local_index = 0; local_index < indices.get_predictors()[primary].size();
       ++local_index) {
    linear.quasi_likelihood_variables.push_back(indices.get_variable_index(primary, local_index));
  }
  linear.intercept_direction = parameter_map.get_intercept_direction(primary);
}

// True at a sharp peak, and for a likelihood that may be multimodal in the location.
bool may_have_tied_maxima(const Regression& model, double peak_power) {
  return peak_power < min_regular_power ||
         (model.info().equivariance == Equivariance::location_scale &&
          !model.info().has_single_maximum && !model.has_criterion());
}

void set_covariance_inputs(const OptimizationProblem& optimization,
                           const SearchResult& search_result, Fit& fit) {
  const Regression& model = optimization.get_model();
  const LocalOptimum& optimum = search_result.optimum;
  CovarianceInputs& linear = fit.covariance_inputs;

  // A location at a cusp is fixed only for the solver. It has no standard error only at a one-sided
  // limit or at peak power <= 1/2.
  EvaluationSettings settings = optimization.get_parameter_map().get_settings();
  const double power = optimization.get_peak_power(optimum.x);
  const auto skew = optimization.info().find(ParameterRole::skew);
  if (skew && std::abs(model.get_parameters(optimum.x)[*skew]) >= 1 - 1e-9) {
    settings = settings.with_fixed(0).with_fixed(*skew);
  }
  if (power <= 0.5 + 1e-9) settings = settings.with_fixed(0);
  settings.fixed_mask |= optimum.settings.fixed_mask & ~1U;
  for (std::size_t k = 0; k < optimization.info().size(); ++k) {
    for (std::size_t local_index = 0;
         settings.is_fixed(k) &&
         local_index < model.get_predictor_model().get_predictors()[k].size();
         ++local_index) {
      const std::size_t i = model.get_predictor_model().get_variable_index(k, local_index);
      if (i < model.get_predictor_model().get_dense_size())
        linear.active_constraints.push_back({{i, 1}});
    }
  }

  const Vector x = resolve_rows_on_peak(optimization, optimum.x);
  const auto computed = [&](EvaluationSettings at, Information kind) {
    return [model, x, at, kind] { return model.compute_information(x, at, kind); };
  };
  const auto known = [curvature = optimum.derivatives.negative_hessian] { return curvature; };
  const PeakBandwidths bandwidths = choose_peak_bandwidths(optimization, optimum.x);
  linear.bread = known;
  if (bandwidths.hessian > 0) {
    linear.bread = [model, x, fixed_mask = settings.fixed_mask, bandwidths,
                    pinned = linear.active_constraints] {
      return estimate_bread(model, x, fixed_mask, bandwidths, pinned);
    };
  }
  settings.smoothing = bandwidths.score;
  const Information kind = select_information_kind(optimization, optimum.x);
  linear.information = linear.bread;
  if (kind != Information::observed) {
    linear.information = computed(settings, kind);
    linear.information_name =
        kind == Information::expected ? "expected information" : "outer product of scores";
  }
  linear.score_products = computed(settings, Information::outer_product);
  linear.scores = [model, x, settings] { return model.compute_row_scores(x, settings); };
  linear.index_scores = [model, x, settings] { return compute_index_scores(model, x, settings); };
  if (has_consistent_mean(model, settings))
    mark_quasi_likelihood(optimization.get_parameter_map(), linear);
  if (may_have_tied_maxima(model, power) && !settings.is_fixed(0))
    detect_flat_directions(optimization, optimum.x, fit);
}

}  // namespace

Fit fit_regression(const RegressionProblem& problem, ConstSpan warm_start) {
  const ParameterMap parameter_map(problem);
  const OptimizationProblem optimization(parameter_map);
  return make_fit(optimization, find_maximum(optimization, warm_start));
}

Fit make_fit(const OptimizationProblem& optimization, const SearchResult& search_result) {
  const ParameterMap& parameter_map = optimization.get_parameter_map();
  const Regression& model = optimization.get_model();
  Fit fit{.observation_count = model.get_observation_count(),
          .iteration_count = search_result.optimum.iteration_count};
  for (std::size_t k = 0; k < parameter_map.info().size(); ++k) {
    add_estimates(parameter_map, k, search_result.optimum, fit);
  }
  fit.free_parameter_count =
      std::ranges::count(fit.estimates, Estimate::Kind::free, &ParameterEstimate::kind);
  const double shift = compute_loglik_shift(model, search_result.optimum.x);
  fit.loglik = search_result.optimum.get_value() + shift;
  diagnose_convergence(optimization, search_result, shift, fit);
  if (!search_result.weights.empty()) {
    fit.tables.emplace_back("weights", Table().add("weight", search_result.weights));
    fit.row_table_names.emplace_back("weights");
  }
  if (is_usable(fit.status)) set_covariance_inputs(optimization, search_result, fit);
  return fit;
}

}  // namespace skewfit
