#include "fit/piecewise_linear.hpp"

#include <algorithm>
#include <cmath>

#include "fit/peak_smoothing.hpp"
#include "model/quantile_regression.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The alternation moves between vertices, and usually ends in its first or second round.
constexpr int max_rounds = 30;
// A step of the location below this, in working units, is the error of the linear programme.
constexpr double step_tolerance = 1e-8;
// A step of this size leaves a rounding error near step_tolerance, which another step removes.
constexpr double max_accurate_step = 1e6;
// A change of the log-likelihood below this, for each observation, is rounding error.
constexpr double value_tolerance = 1e-12;
// Beyond this the fit is a one-sided limit or next to one, whose edge the alternation cannot move.
constexpr double max_skew = 0.999;

bool is_piecewise_linear(const OptimizationProblem& optimization) {
  const Regression& model = optimization.get_model();
  const FamilyInfo& info = optimization.info();
  const ParameterVector& fixed = optimization.get_parameter_map().get_problem().fixed;
  const auto power = info.find(ParameterRole::peak_power);
  const auto tail = info.find(ParameterRole::shape);
  const bool has_all_rows = optimization.get_observation_count() == model.get_observation_count();
  return (power ? fixed[*power] : info.peak_power) == 1 && (!tail || fixed[*tail] == infinity) &&
         !optimization.get_parameter_map().get_settings().is_fixed(0) &&
         model.get_response().is_complete() && !model.has_criterion() && has_all_rows;
}

Vector compute_parameter_values(const Regression& model, ConstSpan x, std::size_t parameter) {
  Vector values = model.get_predictor_model().compute_predictor(x, parameter);
  apply_inverse_link_in_place(model.get_link(parameter), values);
  return values;
}

// The slopes of minus the log density, up to a common factor.
CheckLoss make_check_loss(const Regression& model, ConstSpan x) {
  const ConstSpan counts = model.get_predictor_model().get_counts();
  Vector costs(counts.begin(), counts.end());
  costs.resize(model.get_predictor_model().get_row_count(), 1);
  if (!model.is_constant(1)) {
    const Vector scales = compute_parameter_values(model, x, 1);
    std::ranges::transform(costs, scales, costs.begin(), std::divides());
  }
  CheckLoss loss{costs, std::move(costs)};
  if (const auto skew = model.info().find(ParameterRole::skew)) {
    const Vector skews = compute_parameter_values(model, x, *skew);
    for (std::size_t i = 0; i < skews.size(); ++i) {
      loss.positive_cost[i] /= 1 - skews[i];
      loss.negative_cost[i] /= 1 + skews[i];
    }
  }
  return loss;
}

// Returns the largest change of a variable. A nonlinear location is replaced by its tangent at x.
double update_location(const Regression& model, Vector& x) {
  const LinearPredictorModel tangent = model.linearise_predictors(x, true);
  const Vector step =
      solve_quantile_regression(tangent.get_predictors()[0], model.compute_residuals(x),
                                make_check_loss(model, x), tangent.get_execution());
  for (std::size_t j = 0; j < step.size(); ++j) x[tangent.get_variable_index(0, j)] += step[j];
  const Interval range = arrays::finite_range(step);
  return std::max(-range.low, range.high);
}

// Under a scale that an outlier has inflated, smoothing moves the location far from the other rows.
// The tangent of a nonlinear location is useless there, so it returns to the preliminary fit.
void restart_far_location(const OptimizationProblem& optimization, Vector& x) {
  if (compute_bandwidth_factor(optimization.get_model(), x) > 1 / max_accurate_step) return;
  const Vector& initial =
      optimization.get_parameter_map().get_preliminary_fit().linear_fits.front().variables;
  for (std::size_t j = 0; j < initial.size(); ++j) {
    x[optimization.get_model().get_predictor_model().get_variable_index(0, j)] = initial[j];
  }
}

}  // namespace

bool is_linear_programme(const OptimizationProblem& optimization, EvaluationSettings settings) {
  const Regression& model = optimization.get_model();
  const auto skew = model.info().find(ParameterRole::skew);
  return is_piecewise_linear(optimization) && model.is_constant(1) &&
         (!skew || settings.is_fixed(*skew)) && !model.has_nonlinear_term();
}

std::optional<LocalOptimum> solve_linear_programme(const OptimizationProblem& optimization,
                                                   Vector start, SolverStage stage) {
  for (int round = 0; round < max_rounds; ++round) {
    if (!(update_location(optimization.get_model(), start) > max_accurate_step)) break;
  }
  stage.settings = {stage.settings.with_fixed(0).fixed_mask, 0};
  LocalOptimum optimum = optimization.run_newton(std::move(start), stage);
  if (optimum.termination != Termination::converged) return std::nullopt;
  return optimum;
}

void refine_piecewise_linear(const OptimizationProblem& optimization, LocalOptimum& optimum) {
  if (!is_piecewise_linear(optimization) || optimum.termination == Termination::undefined) return;
  const Regression& model = optimization.get_model();
  const auto skew = model.info().find(ParameterRole::skew);
  if (skew && std::abs(model.get_parameters(optimum.x)[*skew]) > max_skew) return;
  const double noise = value_tolerance * model.get_observation_count();
  for (int round = 0; round < max_rounds; ++round) {
    Vector x = optimum.x;
    if (round == 0 && model.has_nonlinear_term()) restart_far_location(optimization, x);
    const double step_size = update_location(model, x);
    LocalOptimum next = optimization.run_newton(
        std::move(x), {optimization.get_parameter_map().get_settings().with_fixed(0)});
    const double gain = next.get_value() - optimum.get_value();
    if (next.termination != Termination::converged || gain < -noise) return;
    next.iteration_count += optimum.iteration_count;
    optimum = std::move(next);
    // If an outlier has inflated the scale, even a long step gains less than the noise.
    const bool is_gain_reliable = compute_bandwidth_factor(model, optimum.x) == 1;
    if (step_size < step_tolerance || (is_gain_reliable && gain < noise)) return;
  }
}

}  // namespace skewfit
