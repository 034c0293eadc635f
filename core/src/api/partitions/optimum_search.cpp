#include "api/partitions/optimum_search.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "fit/global_search.hpp"
#include "fit/multistart.hpp"
#include "fit/subsample.hpp"

namespace skewfit::partitions {
namespace {

// Below this power, the search and the standard errors smooth the peak.
constexpr double min_smooth_peak_power = 1.5;
constexpr double max_abs_skew = 0.99;
constexpr std::size_t screening_row_count = 1500;

// The reason why an optimum cannot be computed over partitions, or "" if it can.
std::string_view find_unsupported_reason(const OptimizationProblem& optimization,
                                         const SearchResult& search_result) {
  const LocalOptimum& optimum = search_result.optimum;
  if (search_result.is_unbounded_on_ties || optimization.has_collapsed(optimum.x)) {
    return "the likelihood has a spike on tied or exactly fitted values";
  }
  if (optimization.get_peak_power(optimum.x) < min_smooth_peak_power) {
    return "the density's peak is sharp (its power is below 1.5, or has a formula), which requires "
           "a search over individual rows";
  }
  const auto skew = optimization.info().find(ParameterRole::skew);
  const auto slant = optimization.find_free_parameter(ParameterRole::slant);
  const bool has_diverged =
      slant &&
      std::ranges::any_of(optimization.get_constraints(), [&](const NamedConstraint& edge) {
        return edge.parameter == slant && edge.is_active(optimum.x);
      });
  if (search_result.is_penalised || search_result.half_normal_loglik || has_diverged ||
      (skew &&
       std::abs(optimization.get_model().get_parameters(optimum.x)[*skew]) > max_abs_skew)) {
    return "the best fit is at or near a one-sided limit, whose endpoint depends on individual "
           "rows";
  }
  if (optimum.termination != Termination::undefined &&
      optimum.settings.fixed_mask != optimization.get_parameter_map().get_settings().fixed_mask) {
    return "the best fit is a limiting case of the family, which requires a separate optimisation";
  }
  return {};
}

void require_supported_optimum(const OptimizationProblem& optimization,
                               const SearchResult& search_result) {
  const std::string_view reason = find_unsupported_reason(optimization, search_result);
  if (reason.empty()) return;
  throw_input_error(
      "this cannot be fitted over partitions: {}; fix the shapes, or choose another family",
      reason);
}

// The best optimum of the pilot sample, and other local optima close enough in log-likelihood to be
// best on all rows.
std::vector<Vector> list_starting_points(const OptimizationProblem& pilot,
                                         const LocalOptimum& best) {
  std::vector<Vector> starts{best.x};
  const Regression& model = pilot.get_model();
  if (pilot.info().has_single_maximum && model.get_response().is_complete()) return starts;

  const std::size_t rows = model.get_predictor_model().get_row_count();
  const Vector& residuals = pilot.get_parameter_map().get_preliminary_fit().residuals;
  const ConstSpan extremity = residuals.empty() ? ConstSpan(model.get_response().y) : residuals;
  const std::size_t size = std::max(screening_row_count, 50 * model.get_predictor_model().size());
  const OptimizationProblem screening_problem =
      rows < 3 * size ? pilot : pilot.with_model(make_weighted_subsample(model, extremity, size));
  const StartGenerator shapes(screening_problem);

  const double n = model.get_observation_count();
  Vector known{best.get_value()};
  for (const LocalOptimum& screened : run_multistart(screening_problem, shapes)) {
    if (!find_unsupported_reason(pilot, {screened}).empty()) continue;
    const LocalOptimum alternative =
        pilot.run_newton(screened.x, {pilot.get_parameter_map().get_settings()});
    const auto is_same = [&](double value) {
      return std::abs(value - alternative.get_value()) < 1e-9 * n;
    };
    if (alternative.get_value() <= best.get_value() - 10 * n / static_cast<double>(rows) ||
        std::ranges::any_of(known, is_same) ||
        !find_unsupported_reason(pilot, {alternative}).empty()) {
      continue;
    }
    known.push_back(alternative.get_value());
    starts.push_back(alternative.x);
  }

  // A small slant can have the wrong sign in the pilot sample, and the local solver cannot cross
  // slant = 0.
  if (const auto slant = pilot.find_free_parameter(ParameterRole::slant);
      slant && std::abs(model.get_parameters(best.x)[*slant]) < 1) {
    for (const double side : {-1.0, 1.0}) {
      ParameterVector point{};
      point[*slant] = side;
      starts.push_back(shapes.make_start(point));
    }
  }
  return starts;
}

}  // namespace

LocalOptimum find_best_optimum(const OptimizationProblem& pilot, Objective& all_rows) {
  SearchResult search_result = find_global_optimum(pilot);
  require_supported_optimum(pilot, search_result);
  if (search_result.optimum.termination == Termination::undefined)
    return std::move(search_result.optimum);

  LocalOptimum best;
  for (Vector& start : list_starting_points(pilot, search_result.optimum)) {
    LocalOptimum optimum =
        pilot.run_newton(all_rows, std::move(start), {pilot.get_parameter_map().get_settings()});
    // Penalise a run that did not converge, so that a converged run with the same value is
    // preferred.
    const auto rank = [](const LocalOptimum& s) {
      return s.get_value() - (s.termination == Termination::converged ? 0 : 1e-3);
    };
    if (best.x.empty() || rank(optimum) > rank(best)) best = std::move(optimum);
  }
  require_supported_optimum(pilot, {best});
  return best;
}

}  // namespace skewfit::partitions
