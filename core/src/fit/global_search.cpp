#include "fit/global_search.hpp"

#include <algorithm>
#include <cmath>

#include "fit/binning.hpp"
#include "fit/continuation.hpp"
#include "fit/cusp_search.hpp"
#include "fit/multistart.hpp"
#include "fit/peak_smoothing.hpp"
#include "fit/piecewise_linear.hpp"
#include "fit/slant_rule.hpp"
#include "fit/subsample.hpp"
#include "fit/vertex_search.hpp"
#include "model/winsorise.hpp"

namespace skewfit {
namespace {

constexpr std::size_t min_screening_row_count = 1500;
constexpr std::size_t subsample_rows = 1500;
constexpr std::size_t subsample_rows_per_variable = 50;
// Below this bandwidth factor, an outlier has inflated the scale so far that moving the location
// by the spread of the other rows changes the log-likelihood by less than `unresolved_gain` a row.
constexpr double unresolved_gain = 1e-6;

// The binned sample or subsample on which starts are screened. Unset if all rows are used.
std::optional<OptimizationProblem> make_screening_problem(const OptimizationProblem& optimization) {
  const Regression& model = optimization.get_model();
  const FamilyInfo& info = optimization.info();
  const LinearPredictorModel& indices = model.get_predictor_model();
  const PreliminaryFit& preliminary_fit = optimization.get_parameter_map().get_preliminary_fit();
  if (indices.get_row_count() < min_screening_row_count) return std::nullopt;
  if (model.is_iid_sample()) return make_binned_problem(optimization);
  const bool has_mean = info.equivariance == Equivariance::mean_dispersion;
  if (has_mean ? optimization.get_parameter_map().get_problem().fixed[2] <= 1
               : preliminary_fit.linear_fits.front().scale_estimate == 0) {
    return std::nullopt;
  }

  // These models need only one start, and a subsample of mostly zeros would be unrepresentative.
  const bool is_concave = info.has_single_maximum && info.peak_power == 2;
  const ConstSpan y = model.get_response().y;
  if (is_concave || (has_mean && (!info.parameters[1].domain.includes_low ||
                                  std::ranges::count(y, 0.0) > std::ssize(y) * 3 / 4))) {
    return std::nullopt;
  }
  const ConstSpan extremity = has_mean ? y : preliminary_fit.residuals;
  const std::size_t size = std::max(subsample_rows, subsample_rows_per_variable * indices.size());
  if (extremity.empty() || indices.get_row_count() < 3 * size) return std::nullopt;
  return optimization.with_model(make_weighted_subsample(model, extremity, size));
}

// Whether the location may sit on any value, each of them a local maximum.
bool has_cusps(const OptimizationProblem& optimization) {
  if (!optimization.get_model().is_iid_sample() ||
      !optimization.find_free_parameter(ParameterRole::location))
    return false;
  if (is_linear_programme(optimization, optimization.get_parameter_map().get_settings()))
    return false;
  return optimization.find_free_parameter(ParameterRole::peak_power) ||
         optimization.get_peak_power(optimization.get_parameter_map().make_initial_point()) < 1.2;
}

class GlobalSearch {
 public:
  explicit GlobalSearch(const OptimizationProblem& optimization)
      : optimization_(optimization),
        screening_problem_(make_screening_problem(optimization)),
        multistart_problem_(screening_problem_ ? *screening_problem_ : optimization),
        starts_(multistart_problem_),
        settings_(optimization.get_parameter_map().get_settings()) {}

  SearchResult run() && {
    SearchResult search_result;
    std::optional<LocalOptimum> on_ties = solve_at_tied_value();
    search_result.is_unbounded_on_ties = on_ties && is_spike(*on_ties);
    if (search_result.is_unbounded_on_ties) {
      // The likelihood is unbounded. Report a local maximum, if there is one, instead of the
      // degenerate point.
      record_optimum(run_continuation(optimization_,
                                      starts_.make_start(starts_.get_shapes().front()), settings_));
      record_optimum(*std::move(on_ties));
      search_result.optimum = get_best_optimum();
      return search_result;
    }

    optima_ = run_multistart(multistart_problem_, starts_);
    if (screening_problem_) refine_on_all_rows();
    if (optimization_.find_free_parameter(ParameterRole::slant))
      return apply_slant_rule(optimization_, multistart_problem_, starts_, optima_);
    if (on_ties)
      record_optimum(
          run_continuation(optimization_, on_ties->x, settings_, {.is_warm_start = true}));
    if (has_cusps(optimization_)) try_cusps();
    if (optima_.empty()) {
      search_result.optimum.x = starts_.make_start(starts_.get_shapes().front());
      return search_result;
    }
    search_result.optimum = get_best_optimum();
    search_result.has_higher_degenerate_optimum =
        std::ranges::any_of(optima_, [&](const LocalOptimum& optimum) {
          return optimization_.has_collapsed(optimum.x) &&
                 optimum.get_value() > search_result.optimum.get_value();
        });
    std::ranges::stable_sort(optima_, std::greater(), &LocalOptimum::get_value);
    search_vertices(optimization_, optima_, search_result);
    if (is_linear_programme(optimization_, settings_)) return search_result;
    resolve_location(search_result.optimum);
    // Smoothing can stall on tied rows, which also give a vertex more edges than are searched.
    refine_piecewise_linear(optimization_, search_result.optimum);
    return search_result;
  }

 private:
  // Refits the location on winsorised residuals, if an outlier leaves it unresolved and no shape
  // has a formula.
  void resolve_location(LocalOptimum& optimum) const {
    const Regression& model = optimization_.get_model();
    if (optimization_.get_peak_power(optimum.x) > 1 || settings_.is_fixed(0) ||
        model.has_nonlinear_term() ||
        !(compute_bandwidth_factor(model, optimum.x) < unresolved_gain)) {
      return;
    }
    ParameterVector shapes = model.get_parameters(optimum.x);
    shapes[0] = 0;
    if (std::ranges::any_of(shapes, [](double value) { return std::isnan(value); })) return;
    const Vector start = starts_.make_start(shapes);
    EvaluationSettings shapes_fixed = settings_;
    for (std::size_t k = 2; k < optimization_.info().size(); ++k)
      shapes_fixed = shapes_fixed.with_fixed(k);
    const OptimizationProblem winsorised =
        optimization_.with_model(winsorise_residuals(model, start));
    Vector x = run_continuation(winsorised, start, shapes_fixed).x;
    x[model.get_variable_index(1)] = optimum.x[model.get_variable_index(1)];
    LocalOptimum resolved = optimization_.run_newton(std::move(x), {settings_.with_fixed(0)});
    if (resolved.termination == Termination::converged &&
        resolved.get_value() > optimum.get_value() - unresolved_gain) {
      optimum = std::move(resolved);
    }
  }

  // Prefers any optimum whose scale has not collapsed. A run that did not converge is penalised by
  // 1e-3.
  const LocalOptimum& get_best_optimum() const {
    return *std::ranges::max_element(optima_, {}, [&](const LocalOptimum& optimum) {
      const double nonconvergence_penalty =
          optimum.termination == Termination::converged ? 0 : 1e-3;
      return std::pair(!optimization_.has_collapsed(optimum.x),
                       optimum.get_value() - nonconvergence_penalty);
    });
  }

  void record_optimum(LocalOptimum optimum) {
    if (optimum.termination != Termination::undefined) optima_.push_back(std::move(optimum));
  }

  // With a cusp, a subsample has many adjacent optima that converge to the same optimum on all
  // rows.
  void drop_near_duplicates() {
    std::vector<LocalOptimum> apart;
    for (LocalOptimum& optimum : optima_) {
      const auto is_near = [&](const LocalOptimum& other) {
        for (std::size_t i = 0; i < optimum.x.size(); ++i) {
          if (!(std::abs(optimum.x[i] - other.x[i]) <
                0.2 * optimum.derivatives.get_variable_scale(i)))
            return false;
        }
        return true;
      };
      if (std::ranges::none_of(apart, is_near)) apart.push_back(std::move(optimum));
    }
    optima_ = std::move(apart);
  }

  void refine_on_all_rows() {
    if (!optimization_.get_model().is_iid_sample()) drop_near_duplicates();
    for (LocalOptimum& screened : std::exchange(optima_, {})) {
      // A location at a bin value stays fixed here; search_cusps refines it on the data values.
      const bool is_on_a_bin = screened.settings.is_fixed(0) && has_cusps(optimization_) &&
                               optimization_.get_peak_power(screened.x) <= 1;
      const bool is_at_a_limit = std::ranges::count(screened.x, -infinity) > 0;
      record_optimum(is_on_a_bin || is_at_a_limit
                         ? optimization_.run_newton(std::move(screened.x), {screened.settings})
                         : run_continuation(optimization_, std::move(screened.x), settings_,
                                            {.is_warm_start = true}));
    }
    if (optima_.empty()) optima_ = run_multistart(optimization_, starts_);
  }

  // With j of n values tied, a tail of index below j / (n - j) lets the scale shrink to nothing.
  // The heaviest tail in the range of the t distribution has index 1/2, which takes a third of the
  // values.
  std::optional<LocalOptimum> solve_at_tied_value() const {
    const ParameterMap& parameter_map = optimization_.get_parameter_map();
    const Mode& mode = parameter_map.get_preliminary_fit().mode;
    const auto scale = optimization_.find_free_parameter(ParameterRole::scale);
    if (mode.fraction < 0.3 || mode.count < 2 || !scale ||
        optimization_.info().has_single_maximum ||
        optimization_.info().equivariance != Equivariance::location_scale ||
        optimization_.info().find(ParameterRole::slant)) {
      return std::nullopt;
    }
    const Regression& model = optimization_.get_model();
    Vector x = starts_.make_start(starts_.get_shapes().front());
    if (!settings_.is_fixed(0)) {
      for (std::size_t local_index = 0;
           local_index < model.get_predictor_model().get_predictors()[0].size(); ++local_index) {
        x[model.get_predictor_model().get_variable_index(0, local_index)] = 0;
      }
      parameter_map.shift_predictor(0, model.to_working_units(mode.value), x);
    }
    x[model.get_variable_index(*scale)] = std::log(1e-6);
    x = optimization_.run_newton(std::move(x), {settings_.with_fixed(0).with_fixed(*scale)}).x;
    LocalOptimum optimum = optimization_.run_newton(std::move(x), {settings_.with_fixed(0)});
    if (optimum.termination == Termination::undefined) return std::nullopt;
    return optimum;
  }

  // With over half of the values tied, a peak power at its lower bound is degenerate: only the
  // bound keeps the likelihood finite.
  bool is_spike(const LocalOptimum& on_ties) const {
    const bool is_sharpest = optimization_.find_free_parameter(ParameterRole::peak_power) &&
                             optimization_.get_peak_power(on_ties.x) < 0.5 + 1e-9;
    return optimization_.has_collapsed(on_ties.x) ||
           (is_sharpest &&
            optimization_.get_parameter_map().get_preliminary_fit().mode.fraction > 0.5);
  }

  // Just above peak power 1 there is still a local maximum near each of many data values. Solve
  // from the best optima at power 1.
  void search_cusps_from(const Vector& seed) {
    const bool is_smooth = optimization_.get_peak_power(seed) > 1;
    const bool has_incumbent = !is_smooth && !optimization_.has_collapsed(get_best_optimum().x);
    const double cutoff = has_incumbent ? get_best_optimum().get_value() - 1e-9 : -infinity;
    for (LocalOptimum& cusp : search_cusps(optimization_, seed, cutoff, is_smooth ? 0.05 : 0)) {
      if (optimization_.get_peak_power(cusp.x) > 1)
        cusp = run_continuation(optimization_, cusp.x, settings_, {.is_warm_start = true});
      record_optimum(std::move(cusp));
    }
  }

  void try_cusps() {
    if (optima_.empty()) return;
    const Regression& model = optimization_.get_model();
    const Vector seed = get_best_optimum().x;
    const bool is_few = model.get_observation_count() < 300;
    const double power = optimization_.get_peak_power(seed);
    if (power < (is_few ? 1.5 : 1.1)) search_cusps_from(seed);

    // The optimum may be at the minimum peak power, with loc at a chance cluster or at tied values.
    const auto k = optimization_.find_free_parameter(ParameterRole::peak_power);
    if (!k || power < 0.6) return;
    ParameterVector sharpest = starts_.get_shapes().front();
    sharpest[*k] = optimization_.info().parameters[*k].search_range.low;
    const Vector start = starts_.make_start(sharpest);
    const Mode& mode = optimization_.get_parameter_map().get_preliminary_fit().mode;
    if (is_few || (mode.fraction > 0.03 && mode.count > 2)) search_cusps_from(start);
  }

  const OptimizationProblem& optimization_;
  std::optional<OptimizationProblem> screening_problem_;
  const OptimizationProblem& multistart_problem_;
  StartGenerator starts_;
  EvaluationSettings settings_;
  std::vector<LocalOptimum> optima_;
};

}  // namespace

SearchResult find_global_optimum(const OptimizationProblem& optimization) {
  return GlobalSearch(optimization).run();
}

std::optional<SearchResult> search_from_warm_start(const OptimizationProblem& optimization,
                                                   Vector start) {
  if (has_cusps(optimization) && optimization.get_peak_power(start) < 1.2) return std::nullopt;
  if (optimization.get_parameter_map().get_problem().slant_penalty == SlantPenalty::always)
    return std::nullopt;
  LocalOptimum optimum =
      run_continuation(optimization, std::move(start),
                       optimization.get_parameter_map().get_settings(), {.is_warm_start = true});
  if (!is_regular_optimum(optimization, optimum)) return std::nullopt;
  return SearchResult{std::move(optimum)};
}

}  // namespace skewfit
