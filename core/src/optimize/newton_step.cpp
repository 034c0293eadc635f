#include "optimize/newton_step.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>

#include "linalg/subspace.hpp"

namespace skewfit {
namespace {

double get_step_bound(const Derivatives& derivatives, const FeasibleRegion& region, std::size_t i) {
  return region.max_step.empty() ? infinity
                                 : region.max_step[i] * derivatives.get_variable_scale(i);
}

bool is_at_bound(const LinearConstraint& constraint, ConstSpan x) {
  return constraint.compute_slack(x) <= 1e-12 * (1 + std::abs(constraint.bound));
}

// The quadratic model with the diagonal block eliminated. Damping adds |gradient| / max_step to
// each diagonal entry, which bounds that variable's step. Unlike a trust radius, it vanishes with
// the gradient.
class QuadraticModel {
 public:
  QuadraticModel(const Derivatives& derivatives, const FeasibleRegion& region, bool damped)
      : derivatives_(derivatives),
        region_(region),
        is_exact_(!damped),
        schur_(derivatives.negative_hessian, regularise_diagonal()),
        dense_block_(schur_.get_matrix()),
        gradient_(schur_.reduce_right_side(derivatives.gradient)) {
    for (std::size_t i = 0; damped && i < dense_block_.rows(); ++i) {
      const double damping = std::abs(gradient_[i]) / get_step_bound(derivatives, region, i);
      dense_block_(i, i) += std::copysign(damping, dense_block_(i, i));
    }
  }

  NewtonStep compute_step(std::vector<std::size_t> active_constraints) const {
    Subspace subspace(dense_block_.rows());
    for (const std::size_t variable : region_.fixed_indices) subspace.add_constraint(variable);
    for (const std::size_t constraint : active_constraints)
      subspace.add_constraint(region_.constraints[constraint].coefficients);

    const ModifiedCholeskySolver solver(subspace.restrict(dense_block_));
    NewtonStep step{.active_constraints = std::move(active_constraints),
                    .is_exact = is_exact_ && solver.is_definite(),
                    .is_saddle = solver.is_indefinite()};
    step.direction = schur_.back_substitute(
        subspace.extend(solver.solve(subspace.restrict(gradient_))), derivatives_.gradient);
    for (std::size_t i = 0; i < step.direction.size(); ++i) {
      if (step.direction[i] != 0)
        step.directional_derivative += step.direction[i] * derivatives_.gradient[i];
    }
    if (!solver.is_definite()) {
      step.min_curvature_direction = schur_.back_substitute(
          subspace.extend(solver.get_min_eigenvector()), Vector(derivatives_.gradient.size()));
    }
    return step;
  }

 private:
  // A level with few rows often has little or negative curvature, and must not shorten the step of
  // the other variables.
  Vector regularise_diagonal() {
    Vector diagonal = derivatives_.negative_hessian.diagonal;
    for (std::size_t level = 0; level < diagonal.size(); ++level) {
      const std::size_t i = derivatives_.negative_hessian.get_dense_size() + level;
      const double min_entry =
          std::abs(derivatives_.gradient[i]) / get_step_bound(derivatives_, region_, i);
      if (diagonal[level] >= min_entry) continue;
      diagonal[level] = std::max(std::abs(diagonal[level]), min_entry);
      is_exact_ = false;
    }
    return diagonal;
  }

  const Derivatives& derivatives_;
  const FeasibleRegion& region_;
  bool is_exact_;
  SchurComplement schur_;
  Matrix dense_block_;
  Vector gradient_;
};

// Finds the smallest active set among the `binding` constraints whose step satisfies the others.
// Few constraints bind at once, so all subsets are enumerated.
NewtonStep find_feasible_step(const QuadraticModel& model, const FeasibleRegion& region,
                              const std::vector<std::size_t>& binding) {
  const auto violates_constraint = [&](const NewtonStep& step) {
    return std::ranges::any_of(binding, [&](std::size_t constraint) {
      return std::ranges::find(step.active_constraints, constraint) ==
                 step.active_constraints.end() &&
             evaluate(region.constraints[constraint].coefficients, step.direction) > 0;
    });
  };
  for (int count = 0; count < std::ssize(binding); ++count) {
    std::optional<NewtonStep> best;
    for (unsigned subset = 0; subset < 1U << binding.size(); ++subset) {
      if (std::popcount(subset) != count) continue;
      std::vector<std::size_t> active_constraints;
      for (std::size_t i = 0; i < binding.size(); ++i) {
        if ((subset >> i & 1U) != 0) active_constraints.push_back(binding[i]);
      }
      NewtonStep step = model.compute_step(std::move(active_constraints));
      if (!violates_constraint(step) &&
          (!best || step.directional_derivative > best->directional_derivative))
        best = std::move(step);
    }
    if (best) return *std::move(best);
  }
  return model.compute_step(binding);
}

double compute_step_bound_ratio(ConstSpan direction, const Derivatives& derivatives,
                                const FeasibleRegion& region) {
  double step_size = infinity;
  for (std::size_t i = 0; i < region.max_step.size(); ++i) {
    step_size =
        std::min(step_size, get_step_bound(derivatives, region, i) / std::abs(direction[i]));
  }
  return step_size;
}

}  // namespace

NewtonStep compute_newton_step(const Derivatives& derivatives, ConstSpan x,
                               const FeasibleRegion& region) {
  std::vector<std::size_t> binding;
  for (std::size_t i = 0; i < region.constraints.size(); ++i) {
    if (is_at_bound(region.constraints[i], x)) binding.push_back(i);
  }
  NewtonStep step = find_feasible_step(QuadraticModel(derivatives, region, false), region, binding);
  // Use damping if max_step would scale the whole step by 0.25 or less, stalling the other
  // variables.
  if (compute_step_bound_ratio(step.direction, derivatives, region) > 0.25) return step;
  return find_feasible_step(QuadraticModel(derivatives, region, true), region, binding);
}

double compute_max_step_size(ConstSpan direction, const Derivatives& derivatives, ConstSpan x,
                             const FeasibleRegion& region) {
  double step_size = compute_step_bound_ratio(direction, derivatives, region);
  for (const LinearConstraint& constraint : region.constraints) {
    const double rate = evaluate(constraint.coefficients, direction);
    // For an active constraint, `rate` is zero up to rounding error.
    if (rate > (is_at_bound(constraint, x) ? 1e-13 : 0)) {
      step_size = std::min(step_size, std::max(0.0, constraint.compute_slack(x)) / rate);
    }
  }
  return step_size;
}

}  // namespace skewfit
