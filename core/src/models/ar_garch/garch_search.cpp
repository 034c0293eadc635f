#include "models/ar_garch/garch_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "fit/optimization_problem.hpp"

namespace skewfit {
namespace {

constexpr double first_smoothing = 0.05;
// Multistart is used on shorter series, and if a row's log density is below outlier_log_density.
constexpr std::size_t min_single_start_row_count = 1500;
constexpr std::size_t small_sample_size = 400;
constexpr int max_round_count = 4;
// A perturbed shape is discarded if its profile log-likelihood is this far below the best.
constexpr double max_restart_gap = 8;
constexpr std::size_t max_refined_count = 3;
constexpr double outlier_log_density = -30;

struct VarianceStart {
  double arch;
  double garch;
};
constexpr std::array<VarianceStart, 5> variance_starts{
    {{0.08, 0.9}, {0.2, 0.55}, {0.015, 0.98}, {0.2, 0.0}, {0.9, 0.05}}};

// Inserts a result into the distinct results, sorted by decreasing value.
void record_optimum(SolverResult solver_result, std::vector<SolverResult>& found) {
  const auto position = std::ranges::lower_bound(found, get_ranking_value(solver_result) + 1e-9,
                                                 std::greater(), get_ranking_value);
  const auto is_same = [&](const SolverResult& other) {
    return std::abs(get_ranking_value(other) - get_ranking_value(solver_result)) < 1e-4;
  };
  if (position != found.end() &&
      get_ranking_value(*position) < get_ranking_value(solver_result) - 1e-9 &&
      is_same(*position)) {
    *position = std::move(solver_result);
  } else if (std::ranges::none_of(found, is_same)) {
    found.insert(position, std::move(solver_result));
  }
}

// Values of a shape that give a special case of the family, or lie near a bound.
Vector list_extreme_values(const ParameterInfo& shape) {
  if (shape.role == ParameterRole::skew) return {-0.9, 0, 0.9};
  if (shape.role == ParameterRole::slant) return {-10, 10};
  if (shape.role == ParameterRole::peak_power) return {1, 2, shape.search_range.high};
  return shape.coordinate == Coordinate::reciprocal ? Vector{infinity} : Vector{};
}

class GarchSearch {
 public:
  explicit GarchSearch(const GarchOptimizationProblem& optimization)
      : optimization_(optimization),
        likelihood_(*optimization.get_likelihood()),
        info_(optimization.get_problem().family->info()),
        offsets_(optimization.get_offsets()),
        smoothing_(may_be_sharp(info_) ? first_smoothing : 0) {}

  SolverResult run(ConstSpan warm_start) {
    const std::size_t rows = likelihood_.get_row_count();
    if (!warm_start.empty()) {
      solve_from_start(optimization_.to_variables(warm_start));
      if (is_regular_optimum(optima_.front()) && rows >= small_sample_size)
        return refine_best_optima();
    }
    const std::vector<ParameterVector> shapes =
        optimization_.get_problem().family->get_starting_values(
            optimization_.get_residual_summary().moments);
    const bool has_many_lags =
        optimization_.get_problem().lags.garch > 1 || optimization_.get_problem().lags.arch > 1;
    for (const auto& [arch, garch] : variance_starts) {
      solve_from_start(optimization_.make_start(arch, garch, false, shapes.front()));
      if (has_many_lags)
        solve_from_start(optimization_.make_start(arch, garch, true, shapes.front()));
      if (rows >= min_single_start_row_count && !has_many_lags &&
          is_regular_optimum(optima_.front()) &&
          likelihood_.get_min_log_density() > outlier_log_density) {
        return refine_best_optima();
      }
    }
    const auto [arch, garch] = variance_starts.front();
    for (std::size_t s = 1; s < shapes.size() && optimization_.has_free_shape(); ++s) {
      solve_from_start(optimization_.make_start(arch, garch, false, shapes[s]));
    }
    if (rows < small_sample_size || optimization_.get_residual_summary().has_outlier)
      try_large_arch_starts();
    // Short or erratic series have more maxima than those starts can reach.
    double before = -infinity;
    for (int round = 0;
         round < max_round_count && get_ranking_value(optima_.front()) > before + 1e-3; ++round) {
      if (rows >= small_sample_size && !has_large_arch(optima_.front().x)) break;
      before = get_ranking_value(optima_.front());
      restart_by_block();
    }
    return refine_best_optima();
  }

 private:
  // With arch above 0.3 the likelihood may have a maximum for each of several levels of the mean.
  bool has_large_arch(ConstSpan x) const { return x[offsets_.arch] > 0.3; }

  // A fixed shape may bound the support: then omega is increased until every row has positive
  // density.
  void solve_from_start(Vector x) {
    const double cutoff = optima_.empty() ? -infinity : get_ranking_value(optima_.front()) - 1;
    SolverResult best = optimization_.run_newton(x, {smoothing_, cutoff});
    const bool can_widen = std::isnan(optimization_.get_parameter(offsets_.omega).value);
    for (int attempt = 0; can_widen && attempt < 12 && best.termination == Termination::undefined;
         ++attempt) {
      x[offsets_.omega] *= 4;
      best = optimization_.run_newton(x, {smoothing_, cutoff});
    }
    if (best.termination != Termination::cutoff) record_optimum(std::move(best), optima_);
  }

  // Removes the smoothing: in one step if the peak power exceeds 1.2, and otherwise by
  // continuation.
  SolverResult run_smoothing_continuation(SolverResult rounded) const {
    if (!may_be_sharp(info_) || rounded.termination == Termination::undefined) return rounded;
    if (optimization_.get_peak_power(rounded.x) > 1.2) {
      SolverResult exact = optimization_.run_newton(rounded.x, {});
      if (exact.termination == Termination::converged &&
          optimization_.get_peak_power(exact.x) > 1.2)
        return exact;
    }
    for (double smoothing = first_smoothing / 5; smoothing > 1e-10; smoothing /= 5) {
      SolverResult next = optimization_.run_newton(rounded.x, {smoothing});
      // At so small a smoothing width, rounding errors may stall a run that has already converged.
      if (next.termination != Termination::converged && smoothing < 1e-6) break;
      const double gain = std::abs(next.derivatives.value - rounded.derivatives.value);
      next.iteration_count += rounded.iteration_count;
      rounded = std::move(next);
      if (gain < 1e-8) break;
    }
    likelihood_.set_smoothing(0);
    rounded.derivatives.value = likelihood_.compute_value(rounded.x);
    if (!has_variance_or_shape_recession(rounded)) rounded.recession_direction.clear();
    return rounded;
  }

  // At peak power 1 the objective is often flat in the mean between adjacent rows, which the solver
  // cannot distinguish from divergence. That does not apply to the variables from omega onwards.
  bool has_variance_or_shape_recession(const SolverResult& solver_result) const {
    constexpr double min_component = 0.5;  // relative to the largest component
    const Vector& direction = solver_result.recession_direction;
    for (std::size_t i = offsets_.omega; i < direction.size(); ++i) {
      if (std::abs(direction[i]) > min_component * solver_result.derivatives.get_variable_scale(i))
        return true;
    }
    return false;
  }

  bool is_regular_optimum(const SolverResult& solver_result) const {
    const auto slant = info_.find(ParameterRole::slant);
    // A slant of 0 is stationary for any data.
    if (slant && optimization_.is_shape_free(*slant) &&
        std::abs(solver_result.x[offsets_.get_shape_index(*slant)]) < 0.1)
      return false;
    return solver_result.termination == Termination::converged &&
           solver_result.recession_direction.empty() && solver_result.active_constraints.empty();
  }

  // Copies of x with one shape set to an extreme value, each with the index of that variable.
  std::vector<std::pair<std::size_t, Vector>> perturb_each_shape(const Vector& x) const {
    std::vector<std::pair<std::size_t, Vector>> moved;
    for (std::size_t k = first_shape; k < info_.size(); ++k) {
      const std::size_t i = offsets_.get_shape_index(k);
      for (const double value : list_extreme_values(info_.parameters[k])) {
        const double coordinate = optimization_.to_working_value(i, value);
        if (!optimization_.is_shape_free(k) || std::abs(coordinate - x[i]) < 0.05) continue;
        moved.emplace_back(i, x).second[i] = coordinate;
      }
    }
    return moved;
  }

  // With one extreme outlier, the optimum may have an arch coefficient far above 1.
  void try_large_arch_starts() {
    std::vector<std::size_t> shapes(offsets_.size - offsets_.shapes);
    std::iota(shapes.begin(), shapes.end(), offsets_.shapes);
    for (const double level : {0.0, optimization_.get_residual_summary().median}) {
      Vector x = optimization_.make_start(
          30, 0, false, optimization_.get_problem().family->get_starting_values({}).front());
      for (const auto& [i, weight] : optimization_.get_intercept_direction()) x[i] = level * weight;
      // Optimise the other variables with the shapes fixed; otherwise the first Newton step
      // discards the initial shapes.
      solve_from_start(
          optimization_.run_newton(std::move(x), {.smoothing = smoothing_, .fixed_indices = shapes})
              .x);
    }
  }

  // The likelihood may be multimodal in the variance, the mean and each shape. Restart each block
  // in turn, with the others at the best optimum.
  void restart_by_block() {
    const Vector incumbent = optima_.front().x;
    for (const auto& [arch, garch] : variance_starts) {
      Vector x = optimization_.make_start(arch, garch, false, likelihood_.get_shapes(incumbent));
      std::copy_n(incumbent.begin(), offsets_.omega, x.begin());
      solve_from_start(std::move(x));
    }
    for (const double shift : {-1.0, -0.5, 0.5, 1.0}) {
      if (!has_large_arch(incumbent) || optimization_.get_intercept_direction().empty()) break;
      Vector x = incumbent;
      for (const auto& [i, weight] : optimization_.get_intercept_direction())
        x[i] += shift * weight;
      solve_from_start(std::move(x));
    }
    for (auto& [i, x] : perturb_each_shape(incumbent)) {
      const double cutoff = get_ranking_value(optima_.front()) - max_restart_gap;
      SolverResult conditional_optimum =
          optimization_.run_newton(std::move(x), {smoothing_, cutoff, {i}});
      if (get_ranking_value(conditional_optimum) > cutoff)
        solve_from_start(std::move(conditional_optimum.x));
    }
  }

  // Smoothing may have changed the order of close maxima, so several are refined.
  SolverResult refine_best_optima() {
    const double least = get_ranking_value(optima_.front()) - (may_be_sharp(info_) ? 0.5 : 0);
    std::vector<SolverResult> finished;
    for (SolverResult& rounded : optima_) {
      if (get_ranking_value(rounded) < least || finished.size() == max_refined_count) break;
      record_optimum(run_smoothing_continuation(std::move(rounded)), finished);
    }
    return std::move(finished.front());
  }

  const GarchOptimizationProblem& optimization_;
  GarchLikelihood& likelihood_;
  const FamilyInfo& info_;
  const GarchOffsets& offsets_;
  double smoothing_;
  std::vector<SolverResult> optima_;
};

}  // namespace

SolverResult search_garch(const GarchOptimizationProblem& optimization, ConstSpan warm_start) {
  return GarchSearch(optimization).run(warm_start);
}

}  // namespace skewfit
