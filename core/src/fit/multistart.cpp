#include "fit/multistart.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "fit/continuation.hpp"
#include "fit/sample_summary.hpp"
#include "fit/subsample.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Below these sample sizes, sampling noise often creates a second maximum: for any family with
// shapes, for one with two, and for one with a free skew or peak power.
constexpr double small_sample_size = 100;
constexpr double small_sample_size_for_two_shapes = 400;
constexpr double small_sample_size_for_free_peak = 1000;
constexpr std::size_t large_sample_size = 30'000;

class MultistartSearch {
 public:
  MultistartSearch(const OptimizationProblem& optimization, const StartGenerator& starts)
      : optimization_(optimization),
        model_(optimization.get_model()),
        starts_(starts),
        settings_(optimization.get_parameter_map().get_settings()) {}

  std::vector<LocalOptimum> run() && {
    const FamilyInfo& info = optimization_.info();
    record_optimum(run_continuation(optimization_, make_first_start(), settings_,
                                    {.visited_points = &visited_points_}));
    const bool is_simple = !optima_.empty() && is_regular_optimum(optimization_, optima_.front());
    if (is_simple && info.has_single_maximum && model_.get_response().is_complete()) return optima_;

    // Skip multistart if the first optimum is regular and the row count exceeds large_sample_size,
    // which means that no screening problem was available.
    if ((is_simple || has_only_empty_levels()) &&
        model_.get_predictor_model().get_row_count() > large_sample_size && !has_cluster() &&
        starts_.get_variant_count() == 1) {
      return optima_;
    }

    const double n = model_.get_observation_count();
    const bool has_flexible_shape = optimization_.find_free_parameter(ParameterRole::skew) ||
                                    optimization_.find_free_parameter(ParameterRole::slant) ||
                                    optimization_.find_free_parameter(ParameterRole::peak_power) ||
                                    (info.size() > 2 && info.equivariance == Equivariance::scale);
    const bool has_two_shapes =
        info.equivariance == Equivariance::location_scale && info.size() > 3;
    const bool may_be_multimodal =
        !is_simple || has_cluster() ||
        n < (has_flexible_shape ? small_sample_size_for_free_peak : small_sample_size) ||
        (has_two_shapes && n < small_sample_size_for_two_shapes);
    std::vector<ParameterVector> shapes = starts_.get_shapes();
    if (may_be_multimodal || has_flexible_shape || starts_.get_variant_count() > 1)
      solve_from_each_start(shapes);
    for (const ParameterVector& outlying : starts_.list_extreme_shapes(may_be_multimodal)) {
      solve_from_extreme_shapes(outlying);
      shapes.push_back(outlying);
    }

    if (optimization_.find_free_parameter(ParameterRole::skew)) try_one_sided_limits(shapes);
    if (model_.is_iid_sample() && optimization_.find_free_parameter(ParameterRole::location) &&
        !info.has_single_maximum && !info.find(ParameterRole::slant) &&
        (info.find(ParameterRole::skew) || may_have_location_modes())) {
      if (n >= small_sample_size_for_free_peak && !optima_.empty() &&
          has_infinite_variance(get_best_optimum()) &&
          optimization_.get_peak_power(get_best_optimum().x) > 1 &&
          is_interior_optimum(optimization_, get_best_optimum())) {
        scan_location_profile(Vector(get_best_optimum().x), true);
      } else {
        if (!may_be_multimodal) shapes.resize(1);
        for (const ParameterVector& start : shapes) scan_locations(start);
      }
    }
    try_lattices();
    try_zero_dispersion();
    std::ranges::stable_sort(optima_, std::greater(), &LocalOptimum::get_value);
    if (model_.get_predictor_model().get_row_count() !=
        optimization_.get_parameter_map().get_model().get_predictor_model().get_row_count())
      drop_optima_below_cutoff();
    return std::move(optima_);
  }

 private:
  // A Tweedie regression starts at a constant mean. If the means vary widely, a few iterations on a
  // subsample save as many on all rows.
  Vector make_first_start() const {
    Vector start = starts_.make_start(starts_.get_shapes().front());
    const LinearPredictorModel& indices = model_.get_predictor_model();
    const std::size_t size = std::max<std::size_t>(3000, 40 * indices.size());
    const ConstSpan y = model_.get_response().y;
    if (optimization_.info().equivariance != Equivariance::mean_dispersion ||
        model_.is_iid_sample() || indices.get_row_count() < 20 * size ||
        std::ranges::count(y, 0.0) > std::ssize(y) / 2) {
      return start;
    }
    const std::vector<std::size_t> rows = draw_stratified_rows(indices.get_row_count(), size);
    const OptimizationProblem part =
        optimization_.with_model(model_.select_rows(rows, indices.get_counts().take(rows)));
    LocalOptimum rough =
        part.run_newton(start, {settings_, {}, {.tolerance = 1, .max_iterations = 10}});
    if (!is_interior_optimum(part, rough)) return start;
    // A level with few positive responses in the subsample may be estimated worse than by the
    // start.
    const BlockArrowheadMatrix& information = rough.derivatives.negative_hessian;
    for (std::size_t screening_row_count = 0;
         screening_row_count < indices.get_predictors()[0].size(); ++screening_row_count) {
      const std::size_t i = indices.get_variable_index(0, screening_row_count);
      const double known = i < information.get_dense_size()
                               ? information.dense_columns(i, i)
                               : information.diagonal[i - information.get_dense_size()];
      if (known < 2) return start;
    }
    return rough.x;
  }

  double get_best_value() const {
    double best_value = -infinity;
    for (const LocalOptimum& optimum : optima_) {
      if (!optimization_.has_collapsed(optimum.x))
        best_value = std::max(best_value, optimum.get_value());
    }
    return best_value;
  }

  // On a screening problem, allow a margin: an optimum slightly below the best may be the best on
  // all rows.
  double get_cutoff() const {
    const auto all = static_cast<double>(
        optimization_.get_parameter_map().get_model().get_predictor_model().get_row_count());
    const auto screening_row_count =
        static_cast<double>(model_.get_predictor_model().get_row_count());
    if (screening_row_count == all) return get_best_value();
    const double per_row = model_.is_iid_sample() ? 1e-3 : 10 / screening_row_count;
    return get_best_value() - 3 - per_row * model_.get_observation_count();
  }

  // An optimum at the slant bound may be rejected later, so the best regular optimum is always
  // kept.
  void drop_optima_below_cutoff() {
    const double least = get_cutoff();
    bool needs_regular = optimization_.find_free_parameter(ParameterRole::slant).has_value();
    std::erase_if(optima_, [&](const LocalOptimum& optimum) {
      const bool is_first_regular = needs_regular && is_regular_optimum(optimization_, optimum);
      needs_regular &= !is_first_regular;
      return optimum.get_value() < least && !is_first_regular;
    });
  }

  void record_optimum(LocalOptimum optimum) {
    if (optimum.termination == Termination::undefined || optimum.termination == Termination::cutoff)
      return;
    ++completed_run_count_;
    const double tie = 1e-7 + 1e-11 * model_.get_observation_count();
    for (LocalOptimum& known : optima_) {
      if (std::abs(known.get_value() - optimum.get_value()) > tie) continue;
      // Replace a run that did not converge, or has a recession direction, by an equal later one.
      if (known.termination != Termination::converged || !known.recession_direction.empty())
        known = std::move(optimum);
      return;
    }
    optima_.push_back(std::move(optimum));
  }

  // No cutoff for a free slant, since apply_slant_rule may select a lower optimum. Otherwise allow
  // a margin of 1: a run near the cutoff may still gain at a cusp or a one-sided limit.
  void solve_from_start(Vector x, bool warm = false) {
    const double least =
        optimization_.find_free_parameter(ParameterRole::slant) ? -infinity : get_cutoff() - 1;
    record_optimum(
        run_continuation(optimization_, std::move(x), settings_, {warm, least, &visited_points_}));
  }

  // A level whose responses are all 0 has a mean that tends to 0 from every start, without
  // affecting other estimates.
  bool has_only_empty_levels() const {
    if (optimization_.info().equivariance != Equivariance::mean_dispersion || optima_.empty())
      return false;
    LocalOptimum optimum = optima_.front();
    const Vector drift = std::exchange(optimum.recession_direction, {});
    for (std::size_t k = 1; k < optimization_.info().size() && !drift.empty(); ++k) {
      if (!model_.is_constant(k) || std::abs(drift[model_.get_variable_index(k)]) > 1e-3)
        return false;
    }
    return is_regular_optimum(optimization_, optimum);
  }

  bool has_cluster() const {
    return std::ranges::any_of(optimization_.get_parameter_map().get_preliminary_fit().linear_fits,
                               &PreliminaryFit::LinearFit::has_cluster);
  }

  const LocalOptimum& get_best_optimum() const {
    return *std::ranges::max_element(optima_, {}, &LocalOptimum::get_value);
  }

  bool has_infinite_variance(const LocalOptimum& optimum) const {
    return !(model_.get_family().moments(model_.get_parameters(optimum.x)).variance < infinity);
  }

  // On a large sample, stop once three starts have reached the same interior optimum and no other.
  bool is_confirmed() const {
    return model_.get_observation_count() >= small_sample_size_for_free_peak &&
           completed_run_count_ >= 3 && optima_.size() == 1 &&
           is_interior_optimum(optimization_, optima_.front());
  }

  bool may_have_location_modes() const {
    return model_.get_observation_count() < small_sample_size / 2 || has_cluster() ||
           optima_.empty() || std::ranges::any_of(optima_, [&](const LocalOptimum& optimum) {
             return has_infinite_variance(optimum);
           });
  }

  void solve_from_each_start(const std::vector<ParameterVector>& shapes) {
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      for (std::size_t variant = i == 0 ? 1 : 0; variant < starts_.get_variant_count(); ++variant) {
        if (is_confirmed()) return;
        Vector x = starts_.make_start(shapes[i], variant);
        if (optimization_.info().equivariance == Equivariance::scale)
          x = optimise_with_fixed_shapes(std::move(x));
        solve_from_start(std::move(x));
      }
    }
  }

  // Used to optimise location and scale with the shapes fixed; otherwise the first Newton step
  // discards the initial shapes.
  EvaluationSettings get_fixed_shape_settings() const {
    EvaluationSettings settings = settings_;
    for (std::size_t k = 0; k < optimization_.info().size(); ++k) {
      if (is_shape(optimization_.info().parameters[k].role)) settings = settings.with_fixed(k);
    }
    return settings;
  }

  Vector optimise_with_fixed_shapes(Vector x) const {
    EvaluationSettings settings = get_fixed_shape_settings();
    settings.smoothing = optimization_.get_peak_power(x) < 1.5 ? 0.1 : 0;
    return optimization_
        .run_newton(std::move(x), {settings, {}, {.tolerance = 0.01, .max_iterations = 30}})
        .x;
  }

  void solve_from_extreme_shapes(const ParameterVector& shapes) {
    for (std::size_t variant = 0; variant < starts_.get_variant_count(); ++variant) {
      solve_from_start(optimise_with_fixed_shapes(starts_.make_start(shapes, variant)));
    }
  }

  // The shapes, without those that differ only in their skew.
  std::vector<ParameterVector> with_skew(std::vector<ParameterVector> shapes, double value) const {
    std::vector<ParameterVector> distinct;
    for (ParameterVector& point : shapes) {
      point[*optimization_.info().find(ParameterRole::skew)] = value;
      if (std::ranges::count(distinct, point) == 0) distinct.push_back(point);
    }
    return distinct;
  }

  void try_one_sided_limits(const std::vector<ParameterVector>& shapes) {
    for (const double side : {-1.0, 1.0}) {
      for (const ParameterVector& start : with_skew(shapes, 0.9 * side)) {
        Vector x = starts_.make_start(start);
        if (model_.is_iid_sample() &&
            model_.get_observation_count() < small_sample_size_for_free_peak) {
          LocalOptimum half =
              fit_one_sided_limit(optimization_, x, get_fixed_shape_settings(), side);
          if (half.termination != Termination::undefined) x = std::move(half.x);
        }
        record_optimum(
            fit_one_sided_limit(optimization_, std::move(x), settings_, side,
                                {.cutoff = get_cutoff(), .visited_points = &visited_points_}));
      }
    }
  }

  void scan_locations(const ParameterVector& shapes) {
    const auto skew = optimization_.find_free_parameter(ParameterRole::skew);
    ParameterVector symmetric = shapes;
    if (skew) symmetric[*skew] = 0;
    if (std::ranges::count(scanned_, symmetric) > 0) return;
    scanned_.push_back(symmetric);
    scan_location_profile(starts_.make_start(symmetric), false);
  }

  // Profiles loc over a grid of quantiles that is finer in the tails, and solves from each local
  // maximum. If `is_fitted`, two iterations are used to discard locations far below the best.
  void scan_location_profile(const Vector& start, bool is_fitted) {
    if (optimization_.get_peak_power(start) <= 1) return;
    const auto skew = optimization_.find_free_parameter(ParameterRole::skew);
    constexpr int points = 24;
    const SampleSummary summary(model_.get_response().y, model_.get_predictor_model().get_counts());
    SolverStage stage{settings_.with_fixed(0)};
    stage.options = {.tolerance = 0.01, .max_iterations = 20, .cutoff_value = get_best_value() - 5};
    SolverStage short_stage = stage;
    short_stage.options.max_iterations = 2;
    std::vector<LocalOptimum> profile;
    for (int i = 1; i < points; ++i) {
      const double p = 0.5 - 0.5 * std::cos(std::numbers::pi * i / points);
      Vector x = start;
      const double loc = x[model_.get_variable_index(0)] =
          model_.to_working_units(summary.quantile(p));
      if (!profile.empty() && profile.back().x[model_.get_variable_index(0)] == loc) continue;
      if (skew) x[model_.get_variable_index(*skew)] = 2 * p - 1;
      LocalOptimum optimum =
          optimization_.run_newton(std::move(x), is_fitted ? short_stage : stage);
      if (optimum.termination == Termination::iteration_limit && is_fitted &&
          optimum.get_value() > get_best_value() - 0.2 * model_.get_observation_count()) {
        optimum = optimization_.run_newton(std::move(optimum.x), stage);
      }
      profile.push_back(std::move(optimum));
    }
    for (std::size_t i = 0; i < profile.size(); ++i) {
      const double value = profile[i].get_value();
      const bool is_peak = (i == 0 || value >= profile[i - 1].get_value()) &&
                           (i + 1 == profile.size() || value >= profile[i + 1].get_value());
      if (value > get_best_value() - (is_peak ? 5 : 0.3)) solve_from_start(profile[i].x, true);
    }
  }

  // Near power 1 the density has modes at multiples of the dispersion. The likelihood may be
  // highest when they match the spacing of rounded values, or chance clusters in a small sample.
  void try_lattices() {
    const auto power = optimization_.find_free_parameter(ParameterRole::variance_power);
    const auto dispersion = optimization_.find_free_parameter(ParameterRole::dispersion);
    if (!power || !dispersion || !model_.get_response().dispersion_factor.empty()) return;
    ParameterVector shapes{};
    shapes[*power] = optimization_.info().parameters[*power].search_range.low;
    Vector x = starts_.make_start(shapes);
    double& spacing = x[model_.get_variable_index(*dispersion)];
    const double natural = spacing;

    Vector spacings;
    const double gap = std::log(
        model_.to_working_units(SampleSummary(model_.get_response().y, {}).find_min_gap()));
    if (gap > natural - 4) spacings.push_back(gap);
    for (int i = -120; i <= 15 && model_.get_observation_count() < small_sample_size / 2; ++i) {
      spacings.push_back(natural + 0.05 * i);
    }
    std::vector<std::pair<double, double>> ranked;
    for (const double at : spacings) {
      spacing = at;
      if (const double value = model_.compute_value(x);
          value > get_best_value() - 10 - 0.05 * model_.get_observation_count())
        ranked.emplace_back(-value, at);
    }
    std::ranges::sort(ranked);
    for (std::size_t i = 0; i < std::min<std::size_t>(3, ranked.size()); ++i) {
      spacing = ranked[i].second;
      record_optimum(optimization_.run_newton(
          optimization_.run_newton(x, {settings_.with_fixed(*power)}).x, {settings_}));
    }
  }

  // Dispersion 0 is at minus infinity on the log scale, so it is solved as a separate model.
  void try_zero_dispersion() {
    const auto dispersion = optimization_.find_free_parameter(ParameterRole::dispersion);
    if (!dispersion || !optimization_.info().parameters[*dispersion].domain.includes_low) return;
    // The limit has no atom, and its density at 0 is not to be ranked against a probability.
    if (arrays::finite_range(model_.get_response().y).low <= 0) return;
    Vector x = starts_.make_start(starts_.get_shapes().front());
    x[model_.get_variable_index(*dispersion)] = -infinity;
    const EvaluationSettings settings =
        settings_.with_fixed(*dispersion).with_fixed(*dispersion + 1);
    LocalOptimum limit = optimization_.run_newton(std::move(x), {settings});
    std::erase_if(optima_, [&](const LocalOptimum& optimum) {
      return !is_regular_optimum(optimization_, optimum) &&
             optimum.get_value() <
                 limit.get_value() + 1e-7 + 1e-11 * model_.get_observation_count();
    });
    record_optimum(std::move(limit));
  }

  const OptimizationProblem& optimization_;
  const Regression& model_;
  const StartGenerator& starts_;
  EvaluationSettings settings_;
  std::vector<LocalOptimum> optima_;
  std::vector<ParameterVector> scanned_;
  VisitedPointCache visited_points_;
  int completed_run_count_ = 0;
};

}  // namespace

bool is_interior_optimum(const OptimizationProblem& optimization, const LocalOptimum& optimum) {
  const auto is_reached = [&](const NamedConstraint& edge) { return edge.is_active(optimum.x); };
  return optimum.termination == Termination::converged && optimum.recession_direction.empty() &&
         std::ranges::none_of(optimization.get_constraints(), is_reached);
}

bool is_regular_optimum(const OptimizationProblem& optimization, const LocalOptimum& optimum) {
  if (!is_interior_optimum(optimization, optimum)) return false;
  const Regression& model = optimization.get_model();
  const ParameterVector point = model.get_parameters(optimum.x);
  for (std::size_t k = 0; k < optimization.info().size(); ++k) {
    if (model.get_link(k) == Link::reciprocal && point[k] < 1.5)
      return false;  // the tail index is near 1
  }
  return model.get_family().diagnose_fit(point).warnings.empty();
}

std::vector<LocalOptimum> run_multistart(const OptimizationProblem& optimization,
                                         const StartGenerator& starts) {
  return MultistartSearch(optimization, starts).run();
}

}  // namespace skewfit
