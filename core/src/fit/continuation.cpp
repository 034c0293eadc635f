#include "fit/continuation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fit/active_set.hpp"
#include "fit/piecewise_linear.hpp"
#include "fit/vertex.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Below this peak power the Hessian in loc is too erratic for Newton's method without smoothing.
constexpr double sharp_power = 1.2;
constexpr double smoothing_ratio = 0.2;
constexpr double min_smoothing = 1e-10;

// The last stages of smoothing work at the level of rounding, where the line search may fail. Such
// a stage has converged only if its Newton decrement, like its gain, is below any statistical
// effect.
constexpr double max_rounding_decrement = 1e-3;

// Values of 1 - |skew| at which continuation in the skew starts and ends.
constexpr double skew_margin = 0.01;
constexpr double min_skew_margin = 1e-6;

// A residual of this size is a rounding error.
constexpr double residual_tolerance = 1e-10;

// A log-likelihood gain below this ends the continuation.
double get_gain_tolerance(const OptimizationProblem& optimization) {
  return 1e-8 + 1e-11 * optimization.get_observation_count();
}

double find_nearest_value(const Regression& sample, double loc) {
  const ConstSpan y = sample.get_response().y;
  return sample.to_working_units(std::ranges::min(
      y, {}, [&](double value) { return std::abs(sample.to_working_units(value) - loc); }));
}

// The range of the residuals. A censored row counts as residual 0, since it need not reach the
// support bound of a one-sided limit. With such rows the bound only moves outwards.
Interval compute_residual_range(const Regression& model, ConstSpan x) {
  Vector residuals = model.compute_residuals(x);
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    if (!model.get_response().is_exact(i)) residuals[i] = 0;
  }
  return arrays::finite_range(residuals);
}

// -1 or 1 if all residuals lie in the support of the one-sided limit with that skew; otherwise 0.
double detect_one_sided_skew(const Regression& model, ConstSpan x) {
  if (!model.get_response().censoring.empty()) return 0;
  const Interval range = compute_residual_range(model, x);
  if (range.low > -residual_tolerance) return -1;
  return range.high < residual_tolerance ? 1 : 0;
}

bool has_free_support_bound(const OptimizationProblem& optimization, EvaluationSettings settings) {
  const auto skew = optimization.info().find(ParameterRole::skew);
  return skew && !optimization.get_parameter_map().get_basis(*skew) && !settings.is_fixed(0) &&
         !optimization.get_parameter_map().get_intercept_direction(0).empty();
}

std::vector<LinearConstraint> make_skew_constraints(std::size_t variable, double short_side) {
  return {{{{variable, 1}}, 1 - short_side}, {{{variable, -1}}, 1 - short_side}};
}

class ContinuationSolver {
 public:
  ContinuationSolver(const OptimizationProblem& optimization, EvaluationSettings settings,
                     const ContinuationOptions& continuation)
      : optimization_(optimization),
        model_(optimization.get_model()),
        settings_(settings),
        continuation_(continuation) {}

  LocalOptimum run(Vector start) {
    SolverStage stage{settings_};
    stage.options.cutoff_value = continuation_.cutoff;
    if (!has_free_support_bound(optimization_, settings_)) {
      return solve_stage(std::move(start), stage, continuation_.is_warm_start);
    }
    const std::size_t i = model_.get_variable_index(skew());
    if (const double side = start[i]; std::abs(side) == 1) {
      return fit_one_sided_limit(optimization_, std::move(start), settings_, side, continuation_);
    }
    stage.constraints = make_skew_constraints(i, skew_margin);
    LocalOptimum optimum = solve_stage(std::move(start), stage, continuation_.is_warm_start);
    if (settings_.is_fixed(skew()) || optimum.termination == Termination::cutoff ||
        std::abs(optimum.x[i]) < 1 - 1.001 * skew_margin || stop_if_visited(stage, optimum)) {
      return optimum;
    }
    const double side = std::copysign(1, optimum.x[i]);
    return run_skew_continuation(std::move(optimum.x), side, skew_margin / 10);
  }

  // Continuation in short_side = 1 - |skew|, which acts as an increasing penalty on rows beyond the
  // support bound. A free skew may converge to an interior value first.
  LocalOptimum run_skew_continuation(Vector x, double side, double first_short_side) {
    const std::size_t i = model_.get_variable_index(skew());
    bool is_warm_start = false;
    Vector earlier;
    for (short_side_ = first_short_side; short_side_ > min_skew_margin / 2; short_side_ /= 10) {
      x[i] = side * (1 - short_side_);
      SolverStage stage{settings_.with_fixed(skew())};
      if (is_warm_start || !settings_.is_fixed(skew()))
        x = predict_support_bound(x, std::exchange(earlier, x), side);
      stage.options.tolerance = 1e-2 * short_side_;
      // The density of the one-sided limit is at most 1 / (1 - short_side / 2) times the current
      // density.
      stage.options.cutoff_value =
          continuation_.cutoff + model_.get_observation_count() * std::log1p(-short_side_ / 2);
      LocalOptimum optimum = solve_stage(std::move(x), stage, std::exchange(is_warm_start, true));
      if (optimum.termination == Termination::undefined) return optimum;
      if (optimum.get_value() < stage.options.cutoff_value)
        optimum.termination = Termination::cutoff;
      if (optimum.termination == Termination::cutoff || stop_if_visited(stage, optimum))
        return optimum;
      x = std::move(optimum.x);
      // At a cusp the penalty is exact before short_side reaches its minimum.
      if (optimum.settings.is_fixed(0) && detect_one_sided_skew(model_, x) == side) break;
      if (settings_.is_fixed(skew()) || short_side_ > skew_margin / 2) continue;
      LocalOptimum rest = solve_stage(x, {settings_, make_skew_constraints(i, short_side_)}, true);
      if (rest.termination == Termination::cutoff || side * rest.x[i] < 1 - 1.001 * short_side_)
        return rest;
    }
    return solve_one_sided_limit(std::move(x), side);
  }

  // Sets the skew to `side` and the location to the most extreme residual, then optimises the other
  // parameters.
  LocalOptimum solve_one_sided_limit(Vector x, double side) const {
    x[model_.get_variable_index(skew())] = side;
    if (model_.is_constant(0) && model_.get_response().censoring.empty()) {
      const Interval range = arrays::finite_range(model_.get_response().y);
      x[model_.get_variable_index(0)] = model_.to_working_units(side < 0 ? range.low : range.high);
    } else {
      const Interval range = compute_residual_range(model_, x);
      // The margin keeps every row inside the support despite rounding in the conversion to data
      // units.
      const double size =
          std::abs(model_.get_units().origin / model_.get_units().unit) + range.high - range.low;
      const double margin = 1e-11 + 64 * epsilon * size;
      optimization_.get_parameter_map().shift_predictor(
          0, side * margin + (side < 0 ? range.low : range.high), x);
    }
    SolverStage stage{settings_.with_fixed(0).with_fixed(skew())};
    stage.options.cutoff_value = continuation_.cutoff;
    return optimization_.run_newton(std::move(x), stage);
  }

 private:
  std::size_t skew() const { return *optimization_.info().find(ParameterRole::skew); }

  // Predictor step. After short_side is divided by 10, rows beyond the bound would dominate the
  // first Newton step and discard the shapes. At the next optimum their residuals shrink by
  // 0.1^(power / (power - 1)).
  Vector predict_support_bound(const Vector& x, ConstSpan earlier, double side) const {
    const double power = optimization_.get_peak_power(x);
    if (power <= sharp_power) return x;
    const double ratio = std::pow(0.1, power / (power - 1));
    const Interval range = compute_residual_range(model_, x);
    const double beyond = side < 0 ? std::min(range.low, 0.0) : std::max(range.high, 0.0);
    std::vector<Vector> candidates(earlier.empty() ? 2 : 3, x);
    optimization_.get_parameter_map().shift_predictor(0, (1 - ratio) * beyond, candidates[1]);
    for (std::size_t i = 0; i < earlier.size(); ++i) {
      if (i < model_.get_variable_index(1)) candidates[2][i] += ratio * (x[i] - earlier[i]);
    }
    return std::ranges::max(candidates, {}, [&](const Vector& predicted) {
      return optimization_.compute_value(predicted);
    });
  }

  bool stop_if_visited(const SolverStage& stage, LocalOptimum& optimum) const {
    const VisitedPointCache::StageKey stage_key{settings_.fixed_mask, stage.settings.fixed_mask,
                                                stage.settings.smoothing, short_side_};
    if (continuation_.visited_points == nullptr || !continuation_.visited_points->check_and_insert(
                                                       stage_key, optimum, stage.options.tolerance))
      return false;
    optimum.termination = Termination::cutoff;
    return true;
  }

  LocalOptimum solve_stage(Vector x, const SolverStage& stage, bool is_warm_start) const {
    if (!may_be_sharp(optimization_.info()) || stage.settings.is_fixed(0))
      return optimization_.run_newton(std::move(x), stage);

    if (optimization_.get_peak_power(x) > sharp_power) {
      SolverStage smooth_stage = stage;
      smooth_stage.options.max_iterations = 100;
      if (const auto power = optimization_.find_free_parameter(ParameterRole::peak_power)) {
        const double least = apply_link(model_.get_link(*power), sharp_power);
        smooth_stage.constraints.push_back({{{model_.get_variable_index(*power), -1}}, -least});
      }
      LocalOptimum optimum = optimization_.run_newton(std::move(x), smooth_stage);
      const bool is_sharp = optimization_.get_peak_power(optimum.x) < sharp_power + 1e-6;
      const bool is_stuck = optimum.termination == Termination::stalled ||
                            optimum.termination == Termination::iteration_limit;
      if (optimum.termination == Termination::undefined || !(is_sharp || is_stuck)) return optimum;
      x = std::move(optimum.x);
    }
    return run_smoothing_continuation(std::move(x), stage, is_warm_start ? 0.005 : 0.1, true);
  }

  // Smooths the peak, then multiplies the smoothing width by smoothing_ratio until the gain is
  // negligible.
  LocalOptimum run_smoothing_continuation(Vector x, SolverStage stage, double smoothing,
                                          bool may_use_active_set) const {
    const double tolerance = stage.options.tolerance;
    const double cutoff = std::exchange(stage.options.cutoff_value, -infinity);
    // A stage need not converge, since the next one continues from its last point.
    stage.options.max_iterations = 60;
    LocalOptimum optimum;
    Vector earlier;
    int steps = 0;
    for (;; smoothing *= smoothing_ratio) {
      stage.settings.smoothing = smoothing;
      stage.options.tolerance = std::max(tolerance, 1e-4 * smoothing);
      if (!earlier.empty()) x = extrapolate_solution(std::move(x), earlier, stage.settings);
      const double before = optimum.get_value();
      earlier = optimum.x;
      optimum = optimization_.run_newton(x, stage);
      steps += optimum.iteration_count;
      x = optimum.x;
      if (optimum.termination == Termination::undefined || optimization_.has_collapsed(x)) break;
      if (stop_if_visited(stage, optimum)) break;

      stage.options.tolerance = tolerance;
      if (auto finished = solve_at_cusp(optimum, stage)) return *std::move(finished);
      const double gain = std::abs(optimum.get_value() - before);
      // Each stage gains less than half as much as the one before.
      if (optimum.get_value() + 3 * gain + 0.05 < cutoff) {
        optimum.termination = Termination::cutoff;
        break;
      }
      if (smoothing < 0.01 && std::exchange(may_use_active_set, false)) {
        if (auto focused = solve_on_active_set(x, stage, smoothing * smoothing_ratio))
          return *std::move(focused);
      }
      if (gain < 1e-3 && smoothing < 1e-4 && optimum.decrement < max_rounding_decrement) {
        optimum.termination = Termination::converged;
      }
      if (smoothing < min_smoothing || gain < get_gain_tolerance(optimization_) + tolerance) break;
    }
    if (optimum.termination == Termination::undefined) return optimum;
    optimum.iteration_count = steps;
    optimum.settings.smoothing = 0;
    optimum.derivatives.value = optimization_.compute_value(x);
    if (!has_shape_recession(optimum)) optimum.recession_direction.clear();
    return optimum;
  }

  // At peak power 1 the objective is often flat in loc, which the solver cannot distinguish from
  // divergence. diagnose_convergence tests loc for both, so only a recession direction in the scale
  // or a shape is kept.
  bool has_shape_recession(const LocalOptimum& optimum) const {
    constexpr double min_component = 0.5;  // relative to the largest component
    const LinearPredictorModel& indices = model_.get_predictor_model();
    for (std::size_t k = 1; k < optimization_.info().size() && !optimum.recession_direction.empty();
         ++k) {
      for (std::size_t j = 0; j < indices.get_predictors()[k].size(); ++j) {
        if (std::abs(optimum.recession_direction[indices.get_variable_index(k, j)]) > min_component)
          return true;
      }
    }
    return false;
  }

  // Linear extrapolation: the optimum moves in proportion to the smoothing width.
  Vector extrapolate_solution(Vector x, ConstSpan earlier, EvaluationSettings settings) const {
    Vector predicted = x;
    for (std::size_t i = 0; i < x.size(); ++i)
      predicted[i] += smoothing_ratio * (x[i] - earlier[i]);
    return optimization_.compute_value(predicted, settings) >
                   optimization_.compute_value(x, settings)
               ? predicted
               : x;
  }

  // At peak power <= 1 the optimal location of a sample is a data value. At power < 1 that of a
  // regression is the vertex whose pivot rows lie within the smoothing width.
  std::optional<LocalOptimum> solve_at_cusp(const LocalOptimum& rounded, SolverStage stage) const {
    const double smoothing = stage.settings.smoothing;
    const double power = optimization_.get_peak_power(rounded.x);
    if (smoothing >= 0.01 || power > 1) return std::nullopt;
    if (is_linear_programme(optimization_, stage.settings)) {
      return solve_linear_programme(optimization_, rounded.x, stage);
    }
    Vector x = rounded.x;
    if (model_.is_iid_sample()) {
      x[model_.get_variable_index(0)] = find_nearest_value(model_, x[model_.get_variable_index(0)]);
    } else {
      if (power == 1 || model_.has_criterion() || !Vertex::is_applicable(model_))
        return std::nullopt;
      const Vertex vertex(model_, x);
      if (!(vertex.get_max_pivot_residual() <
            2 * smoothing * rounded.derivatives.get_variable_scale(0)))
        return std::nullopt;
      x = vertex.compute_point();
      if (!(optimization_.compute_value(x) >= optimization_.compute_value(rounded.x)))
        return std::nullopt;
    }
    stage.settings = {stage.settings.with_fixed(0).fixed_mask, 0};
    LocalOptimum optimum = optimization_.run_newton(std::move(x), stage);
    if (optimum.termination != Termination::converged ||
        optimization_.get_peak_power(optimum.x) > 1)
      return std::nullopt;
    return optimum;
  }

  // Continues on the active set of rows near the mode. Accepts the result if the objective on all
  // rows matches the surrogate's value.
  std::optional<LocalOptimum> solve_on_active_set(Vector x, const SolverStage& stage,
                                                  double smoothing) const {
    for (int round = 0; round < 4; ++round, smoothing /= 10) {
      const std::optional<OptimizationProblem> active_problem =
          make_active_set_problem(optimization_, x, stage.settings);
      if (!active_problem) break;
      LocalOptimum optimum = ContinuationSolver(*active_problem, settings_, {})
                                 .run_smoothing_continuation(x, stage, smoothing, false);
      const double modelled =
          std::exchange(optimum.derivatives.value, optimization_.compute_value(optimum.x));
      if (!(optimum.get_value() >
            optimization_.compute_value(x) - 10 * get_gain_tolerance(optimization_)))
        break;
      if (optimum.termination == Termination::converged &&
          std::abs(optimum.get_value() - modelled) < 10 * get_gain_tolerance(optimization_))
        return optimum;
      x = std::move(optimum.x);
    }
    return std::nullopt;
  }

  const OptimizationProblem& optimization_;
  const Regression& model_;
  EvaluationSettings settings_;
  ContinuationOptions continuation_;
  double short_side_ = 0;  // 1 - |skew| during skew continuation
};

}  // namespace

LocalOptimum run_continuation(const OptimizationProblem& optimization, Vector start,
                              EvaluationSettings settings,
                              const ContinuationOptions& continuation) {
  return ContinuationSolver(optimization, settings, continuation).run(std::move(start));
}

LocalOptimum fit_one_sided_limit(const OptimizationProblem& optimization, Vector start,
                                 EvaluationSettings settings, double side,
                                 const ContinuationOptions& continuation) {
  if (!has_free_support_bound(optimization, settings)) return {};
  ContinuationSolver ascent(optimization,
                            settings.with_fixed(*optimization.info().find(ParameterRole::skew)),
                            continuation);
  if (optimization.get_model().is_constant(0) &&
      optimization.get_model().get_response().censoring.empty()) {
    return ascent.solve_one_sided_limit(std::move(start), side);
  }
  return ascent.run_skew_continuation(std::move(start), side, 0.1);
}

Vector clamp_skew_to_interior(const OptimizationProblem& optimization, Vector x,
                              EvaluationSettings settings) {
  if (const auto skew = optimization.find_free_parameter(ParameterRole::skew);
      skew && !settings.is_fixed(*skew)) {
    double& value = x[optimization.get_model().get_variable_index(*skew)];
    value = std::clamp(value, skew_margin - 1, 1 - skew_margin);
  }
  return x;
}

LocalOptimum optimise_at_vertex(const OptimizationProblem& optimization, Vector start,
                                EvaluationSettings settings, double cutoff) {
  if (has_free_support_bound(optimization, settings)) {
    const std::size_t skew = *optimization.info().find(ParameterRole::skew);
    const double side = detect_one_sided_skew(optimization.get_model(), start);
    if (side != 0 && (!settings.is_fixed(skew) ||
                      start[optimization.get_model().get_variable_index(skew)] == side)) {
      return ContinuationSolver(optimization, settings, {.cutoff = cutoff})
          .solve_one_sided_limit(std::move(start), side);
    }
  }
  return optimization.run_newton(
      clamp_skew_to_interior(optimization, std::move(start), settings),
      {.settings = settings.with_fixed(0), .options = {.tolerance = 0, .cutoff_value = cutoff}});
}

}  // namespace skewfit
