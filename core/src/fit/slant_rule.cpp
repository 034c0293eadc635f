#include "fit/slant_rule.hpp"

#include <algorithm>
#include <cmath>

#include "fit/continuation.hpp"

namespace skewfit {
namespace {

constexpr std::size_t slant = 2;

// The limit at infinite slant is the one-sided limit of the epsilon-skew normal, and is fitted as
// such.
double compute_half_normal_loglik(const OptimizationProblem& optimization, Vector x, double sign,
                                  double cutoff) {
  const Regression& model = optimization.get_model();
  const OptimizationProblem esn_problem =
      optimization.with_model(model.with_family(find_family("esn")));
  const LocalOptimum half = fit_one_sided_limit(esn_problem, std::move(x),
                                                optimization.get_parameter_map().get_settings(),
                                                -sign, {.cutoff = cutoff});
  return half.termination == Termination::cutoff ? -infinity : half.get_value();
}

LocalOptimum find_penalised_optimum(const OptimizationProblem& optimization,
                                    const OptimizationProblem& screening_problem,
                                    const StartGenerator& starts) {
  const SolverStage stage{.settings = optimization.get_parameter_map().get_settings(),
                          .penalises_slant = true};
  std::vector<ParameterVector> shapes = starts.get_shapes();
  shapes.push_back({});  // a slant of 0 is always a local maximum
  LocalOptimum best;
  for (const ParameterVector& start : shapes) {
    LocalOptimum optimum = optimization.run_newton(
        screening_problem.run_newton(starts.make_start(start), stage).x, stage);
    if (best.x.empty() || optimum.get_value() > best.get_value()) best = std::move(optimum);
  }
  best.derivatives.value = optimization.compute_value(best.x);
  return best;
}

}  // namespace

SearchResult apply_slant_rule(const OptimizationProblem& optimization,
                              const OptimizationProblem& screening_problem,
                              const StartGenerator& starts, std::vector<LocalOptimum> found) {
  const SlantPenalty rule = optimization.get_parameter_map().get_problem().slant_penalty;
  if (rule == SlantPenalty::always || found.empty()) {
    return {.optimum = find_penalised_optimum(optimization, screening_problem, starts),
            .is_penalised = true};
  }
  const Regression& model = optimization.get_model();
  const std::size_t i = model.get_variable_index(slant);
  std::ranges::stable_sort(found, std::greater(), &LocalOptimum::get_value);
  const LocalOptimum highest = found.front();

  const auto is_at_slant_bound = [&](const LocalOptimum& optimum) {
    return std::ranges::any_of(optimization.get_constraints(), [&](const NamedConstraint& edge) {
      return edge.parameter == slant && edge.is_active(optimum.x);
    });
  };
  // A slant of 0 is stationary for any data, so a run that ends there has only stalled.
  std::erase_if(found, [&](const LocalOptimum& optimum) {
    const bool has_stalled =
        std::abs(optimum.x[i]) < 0.01 && optimum.get_value() < highest.get_value();
    return has_stalled || (is_at_slant_bound(optimum) && rule != SlantPenalty::never);
  });

  SearchResult search_result{.is_penalised = found.empty()};
  search_result.optimum = found.empty()
                              ? find_penalised_optimum(optimization, screening_problem, starts)
                              : found.front();

  double limit = is_at_slant_bound(highest) ? highest.get_value() : -infinity;
  const bool is_subsample = screening_problem.get_model().get_predictor_model().get_row_count() !=
                            model.get_predictor_model().get_row_count();
  for (const double sign : {-1.0, 1.0}) {
    const Vector& x = search_result.optimum.x;
    if (is_subsample) {
      const double fraction =
          10 /
          static_cast<double>(screening_problem.get_model().get_predictor_model().get_row_count());
      const double cutoff =
          screening_problem.get_model().compute_value(x) - fraction * model.get_observation_count();
      if (compute_half_normal_loglik(screening_problem, x, sign, cutoff) < cutoff) continue;
    }
    limit = std::max(limit, compute_half_normal_loglik(optimization, x, sign,
                                                       search_result.optimum.get_value()));
  }
  if (limit > search_result.optimum.get_value()) search_result.half_normal_loglik = limit;
  return search_result;
}

}  // namespace skewfit
