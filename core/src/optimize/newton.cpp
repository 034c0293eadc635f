#include "optimize/newton.hpp"

#include <algorithm>
#include <cmath>

#include "optimize/newton_step.hpp"

namespace skewfit {
namespace {

// A step whose scaled norm exceeds this, with a negligible predicted increase, indicates a
// direction of recession.
constexpr double min_recession_step = 0.05;
// If the squared Newton decrement is below this, a failed line search is due to rounding error.
constexpr double negligible_decrement = 1e-6;

bool are_all_finite(ConstSpan values) {
  return std::ranges::all_of(values, [](double x) { return std::isfinite(x); });
}

bool has_finite_derivatives(const Derivatives& derivatives) {
  return std::isfinite(derivatives.value) && are_all_finite(derivatives.gradient) &&
         are_all_finite(derivatives.negative_hessian.dense_columns.entries()) &&
         are_all_finite(derivatives.negative_hessian.diagonal);
}

Vector scale_vector(Vector direction, double factor) {
  for (double& x : direction) x *= factor;
  return direction;
}

class NewtonSolver {
 public:
  NewtonSolver(Objective& objective, Vector start, const FeasibleRegion& region,
               const NewtonOptions& options)
      : objective_(objective), region_(region), options_(options), result_{.x = std::move(start)} {}

  SolverResult run() && {
    objective_.compute_derivatives(result_.x, result_.derivatives);
    if (has_finite_derivatives(result_.derivatives)) result_.termination = iterate();
    if (std::isnan(result_.derivatives.value)) result_.derivatives.value = -infinity;
    return std::move(result_);
  }

 private:
  Termination iterate() {
    int stagnant_step_count = 0;
    int flat_step_count = 0;
    for (; result_.iteration_count < options_.max_iterations; ++result_.iteration_count) {
      const double previous_value = result_.derivatives.value;
      if (previous_value > options_.target_value) return Termination::target_reached;
      const NewtonStep step = compute_newton_step(result_.derivatives, result_.x, region_);
      result_.active_constraints = step.active_constraints;
      result_.decrement = step.directional_derivative;
      if (is_below_cutoff(step)) return Termination::cutoff;

      const bool is_flat = step.directional_derivative <= options_.tolerance;
      // On a narrow ridge, a long step with a small increase may still reach a maximum. Allow two
      // such steps before reporting a direction of recession.
      const bool should_continue =
          !is_flat ||
          (compute_scaled_norm(step.direction) > min_recession_step && flat_step_count++ < 2);
      if (should_continue && stagnant_step_count < 3 && run_line_search(step)) {
        stagnant_step_count =
            result_.derivatives.value > previous_value + options_.rounding_tolerance
                ? 0
                : stagnant_step_count + 1;
      } else if (!is_flat && !(step.directional_derivative <=
                               negligible_decrement + 100 * options_.rounding_tolerance)) {
        return Termination::stalled;
      } else if (!step.is_saddle || !escape_saddle(step.min_curvature_direction)) {
        finalise_result(step, is_flat);
        return Termination::converged;
      }
    }
    return Termination::iteration_limit;
  }

  // The quadratic model is used as a bound only for a short, unmodified Newton step, and with six
  // times its predicted increase.
  bool is_below_cutoff(const NewtonStep& step) const {
    return step.is_exact &&
           result_.derivatives.value + 3 * step.directional_derivative < options_.cutoff_value &&
           compute_scaled_norm(step.direction) < 0.3;
  }

  double compute_scaled_norm(ConstSpan direction) const {
    double largest = 0;
    for (std::size_t i = 0; i < direction.size(); ++i) {
      largest =
          std::max(largest, std::abs(direction[i]) / result_.derivatives.get_variable_scale(i));
    }
    return largest;
  }

  double get_max_step_size(ConstSpan direction) const {
    return compute_max_step_size(direction, result_.derivatives, result_.x, region_);
  }

  ConstSpan set_trial_point(ConstSpan direction, double step_size) {
    trial_x_ = result_.x;
    for (std::size_t i = 0; i < direction.size(); ++i) trial_x_[i] += step_size * direction[i];
    return trial_x_;
  }

  bool accept_trial_if_finite() {
    if (!has_finite_derivatives(trial_)) return false;
    std::swap(result_.x, trial_x_);
    std::swap(result_.derivatives, trial_);
    return true;
  }

  bool try_step(ConstSpan direction, double step_size) {
    objective_.compute_derivatives(set_trial_point(direction, step_size), trial_);
    return accept_trial_if_finite();
  }

  bool run_line_search(const NewtonStep& step) {
    const double start = result_.derivatives.value;
    const auto satisfies_armijo = [&](double value, double t) {
      return value < infinity &&
             value >= start + 1e-4 * t * step.directional_derivative - options_.rounding_tolerance;
    };
    const double max_step_size = get_max_step_size(step.direction);
    double t = std::min(1.0, max_step_size);

    // The full step is usually accepted, so evaluate it with the derivatives for the next
    // iteration.
    objective_.compute_derivatives(set_trial_point(step.direction, t), trial_);
    double value = trial_.value;
    if (satisfies_armijo(value, t) && has_finite_derivatives(trial_)) {
      const bool steeper_than_modelled =
          value - start > 0.61 * step.directional_derivative + options_.rounding_tolerance;
      const double expanded_step_size =
          steeper_than_modelled ? expand_step(step.direction, t, value, max_step_size) : t;
      if (expanded_step_size > t)
        return try_step(step.direction, expanded_step_size) || try_step(step.direction, t);
      set_trial_point(step.direction, t);
      return accept_trial_if_finite();
    }

    for (int attempt = 0;
         attempt < 60 && t * step.directional_derivative > 0.01 * options_.rounding_tolerance;
         ++attempt) {
      // Backtrack by quadratic interpolation, safeguarded to between 0.1 and 0.5 of the step.
      const double interpolated_fraction =
          0.5 * step.directional_derivative * t / (start + t * step.directional_derivative - value);
      t *= std::isfinite(value) && interpolated_fraction > 0
               ? std::clamp(interpolated_fraction, 0.1, 0.5)
               : 0.5;
      value = objective_.compute_value(set_trial_point(step.direction, t));
      if (satisfies_armijo(value, t) && try_step(step.direction, t)) return true;
    }
    return false;
  }

  // Where the objective is exponential, Newton steps have a constant, too short length. Double the
  // step size while the value increases.
  double expand_step(ConstSpan direction, double t, double value, double max_step_size) {
    for (int doubling = 0; doubling < 12 && t < max_step_size; ++doubling) {
      const double expanded_step_size = std::min(2 * t, max_step_size);
      const double trial_value =
          objective_.compute_value(set_trial_point(direction, expanded_step_size));
      if (!(trial_value > value + options_.rounding_tolerance)) break;
      t = expanded_step_size;
      value = trial_value;
    }
    return t;
  }

  bool escape_saddle(const Vector& ascent_direction) {
    for (double length = 0.5; length > 1e-3; length /= 8) {
      for (const double sign : {1.0, -1.0}) {
        const Vector direction =
            scale_vector(ascent_direction, sign * length / compute_scaled_norm(ascent_direction));
        const double t = std::min(1.0, get_max_step_size(direction));
        const double min_value =
            result_.derivatives.value + options_.tolerance + options_.rounding_tolerance;
        if (objective_.compute_value(set_trial_point(direction, t)) > min_value &&
            try_step(direction, t))
          return true;
      }
    }
    return false;
  }

  void finalise_result(const NewtonStep& step, bool is_flat) {
    const double length = compute_scaled_norm(step.direction);
    if (length > min_recession_step) {
      result_.recession_direction = scale_vector(step.direction, 1 / length);
    } else if (!step.min_curvature_direction.empty()) {
      result_.recession_direction = scale_vector(
          step.min_curvature_direction, 1 / compute_scaled_norm(step.min_curvature_direction));
    } else if (is_flat && step.is_exact && get_max_step_size(step.direction) >= 1) {
      set_trial_point(step.direction, 1);
      result_.x = trial_x_;
      result_.derivatives.value += 0.5 * step.directional_derivative;
    }
  }

  Objective& objective_;
  const FeasibleRegion& region_;
  const NewtonOptions& options_;
  SolverResult result_;
  Vector trial_x_;
  Derivatives trial_;
};

}  // namespace

SolverResult maximise_by_newton(Objective& objective, Vector start, const FeasibleRegion& region,
                                const NewtonOptions& options) {
  return NewtonSolver(objective, std::move(start), region, options).run();
}

}  // namespace skewfit
