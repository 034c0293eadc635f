#include "fit/robust_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/input_error.hpp"
#include "criterion/power_integral.hpp"
#include "fit/binning.hpp"
#include "fit/continuation.hpp"
#include "fit/implosion.hpp"
#include "fit/least_trimmed_squares.hpp"
#include "fit/lid_correction.hpp"
#include "fit/multistart.hpp"
#include "fit/peak_smoothing.hpp"
#include "fit/regression_fit.hpp"
#include "fit/robust_starts.hpp"
#include "fit/subsample.hpp"
#include "model/winsorise.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

using Kind = EstimationMethod::Kind;

constexpr std::size_t min_screening_row_count = 5000;
constexpr std::size_t screening_rows_per_variable = 300;
constexpr double max_abs_skew = 0.99;
// Below this ratio, sandwich errors would be under a third of the sampling error.
constexpr double max_imploded_curvature_ratio = 1.0 / 3;

std::optional<OptimizationProblem> make_screening_problem(const OptimizationProblem& optimization) {
  const Regression& model = optimization.get_model();
  const LinearPredictorModel& indices = model.get_predictor_model();
  const PreliminaryFit& preliminary_fit = optimization.get_parameter_map().get_preliminary_fit();
  if (indices.get_row_count() < min_screening_row_count) return std::nullopt;
  if (model.is_iid_sample()) return make_binned_problem(optimization);
  // Zeros carry little information, so the subsample size counts only nonzero responses.
  const ConstSpan y = model.get_response().y;
  const std::size_t zeros = preliminary_fit.linear_fits.empty() ? std::ranges::count(y, 0.0) : 0;
  const std::size_t size =
      screening_rows_per_variable * indices.size() * y.size() / (y.size() - zeros);
  if (indices.get_row_count() < 3 * size ||
      std::ranges::any_of(indices.get_predictors(), has_levels)) {
    return std::nullopt;
  }
  const std::vector<std::size_t> rows = draw_stratified_rows(y.size(), size);
  return optimization.with_model(model.select_rows(rows, indices.get_counts().take(rows)));
}

Calibration make_calibration(const ParameterMap& parameter_map) {
  const Regression& model = parameter_map.get_model();
  const auto coefficients =
      static_cast<double>(parameter_map.get_settings().is_fixed(0)
                              ? 0
                              : model.get_predictor_model().get_predictors()[0].size());
  Calibration calibration{.residual_df_fraction = 1 - coefficients / model.get_observation_count()};
  if (parameter_map.info().equivariance == Equivariance::mean_dispersion) {
    calibration.log_unit = compute_log_positive_median(model.get_response().y,
                                                       model.get_predictor_model().get_counts()) -
                           std::log(model.get_units().unit);
  } else if (parameter_map.info().equivariance != Equivariance::location_scale) {
    calibration.log_unit = std::log(
        estimate_quantile(model.get_response().y, model.get_predictor_model().get_counts(), 0.5));
  }
  return calibration;
}

void check_implosion(const RobustSearch::Solution& solution, Fit& fit) {
  if (!is_usable(fit.status) || !fit.regular) return;
  // The location of a one-sided limit has no standard error already.
  const auto skew = solution.optimization.info().find(ParameterRole::skew);
  if (skew &&
      std::abs(solution.optimization.get_model().get_parameters(solution.optimum.x)[*skew]) == 1)
    return;
  const double ratio = compute_curvature_ratio(solution.optimization, solution.optimum.x,
                                               fit.covariance_inputs.bread());
  if (!(ratio < max_imploded_curvature_ratio)) return;
  fit.status = Status::boundary;
  fit.regular = false;
  fit.warnings.push_back(fmt::format(
      "At q = {:g} the peak or one side of the fitted density has narrowed onto the few rows that "
      "the formula fits exactly, so there are no standard errors. Increase q, or fix the shapes.",
      solution.q));
}

// Ranks optima by: finite objective, then scale not collapsed, then converged, then value.
auto get_ranking_key(const OptimizationProblem& optimization, const LocalOptimum& optimum) {
  return std::tuple(optimum.termination != Termination::undefined,
                    !optimization.has_collapsed(optimum.x),
                    optimum.termination == Termination::converged, optimum.get_value());
}

}  // namespace

double compute_log_positive_median(ConstSpan y, ConstSpan counts) {
  CountedValues sample;
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (y[i] > 0) sample.values.push_back(y[i]);
    if (y[i] > 0 && !counts.empty()) sample.counts.push_back(counts[i]);
  }
  Vector& values = sample.values;
  if (counts.empty()) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    const double below =
        values.size() % 2 == 1 ? *middle : *std::max_element(values.begin(), middle);
    return std::log(std::midpoint(below, *middle));
  }
  sample = merge_duplicates(sample);
  double rest = arrays::sum(sample.counts) / 2;
  std::size_t i = 0;
  for (; rest > sample.counts[i]; ++i) rest -= sample.counts[i];
  return std::log(rest < sample.counts[i] ? values[i] : std::midpoint(values[i], values[i + 1]));
}

RobustSearch::RobustSearch(const RegressionProblem& problem, const EstimationMethod& method)
    : method_(method),
      parameter_map_(problem, method.kind == Kind::huber ? compute_quick_resistant_fit
                                                         : compute_resistant_fit),
      all_rows_(parameter_map_),
      screening_problem_(make_screening_problem(all_rows_)),
      calibration_(make_calibration(parameter_map_)),
      starts_(make_robust_starts(screening_problem_ ? *screening_problem_ : all_rows_)) {}

std::shared_ptr<const Criterion> RobustSearch::make_criterion_at(double q) const {
  EstimationMethod method = method_;
  method.q = q;
  return make_criterion(parameter_map_.get_model().get_family(), method, calibration_);
}

OptimizationProblem RobustSearch::make_problem_at(double q, const OptimizationProblem& rows) const {
  return rows.with_model(rows.get_model().with_criterion(make_criterion_at(q)));
}

LocalOptimum RobustSearch::solve_from_start(const OptimizationProblem& optimization, Vector start,
                                            bool warm) const {
  const EvaluationSettings settings = parameter_map_.get_settings();
  const auto skew = optimization.find_free_parameter(ParameterRole::skew);
  double* side = skew ? &start[optimization.get_model().get_variable_index(*skew)] : nullptr;
  if (side != nullptr) *side = std::clamp(*side, -max_abs_skew, max_abs_skew);
  LocalOptimum optimum = run_continuation(optimization, start, settings, {.is_warm_start = warm});

  if (method_.kind == Kind::huber && optimum.termination != Termination::converged) {
    const OptimizationProblem winsorised =
        optimization.with_model(winsorise_residuals(optimization.get_model(), start));
    return run_continuation(optimization, run_continuation(winsorised, start, settings).x,
                            settings);
  }
  if (!skew || std::abs(optimum.x[optimization.get_model().get_variable_index(*skew)]) < 1)
    return optimum;
  // A one-sided limit has its edge on the most extreme row, which may be an outlier.
  *side = max_abs_skew * optimum.x[optimization.get_model().get_variable_index(*skew)];
  LocalOptimum nearly =
      run_continuation(optimization, std::move(start), settings.with_fixed(*skew));
  return get_ranking_key(optimization, nearly) > get_ranking_key(optimization, optimum) ? nearly
                                                                                        : optimum;
}

// A contaminant with a cusp creates a local maximum between each two data values. Scan loc within
// half a scale estimate of the median, and refine the best points.
LocalOptimum RobustSearch::scan_locations(const OptimizationProblem& optimization) const {
  constexpr int steps = 100;
  constexpr std::size_t polished = 8;
  const std::size_t loc = optimization.get_model().get_variable_index(0);
  const std::size_t scale = optimization.get_model().get_variable_index(1);
  const SolverStage profile{parameter_map_.get_settings().with_fixed(0),
                            {{{{scale, -1}}, std::log(2)}, {{{scale, 1}}, std::log(4)}}};
  std::vector<LocalOptimum> scan;
  Vector x = starts_.front();
  for (int step = 0; step <= steps; ++step) {
    x[loc] = static_cast<double>(step) / steps - 0.5;
    scan.push_back(optimization.run_newton(x, profile));
    if (scan.back().termination == Termination::converged) x = scan.back().x;
  }
  // Near q = 1 the best grid points may all lie at one end, where the criterion diverges, so the
  // best interior peak is kept too.
  std::vector<LocalOptimum> peaks;
  for (std::size_t i = 1; i + 1 < scan.size(); ++i) {
    if (scan[i].get_value() > std::max(scan[i - 1].get_value(), scan[i + 1].get_value()))
      peaks.push_back(scan[i]);
  }
  std::ranges::stable_sort(scan, std::greater(), &LocalOptimum::get_value);
  scan.resize(polished);
  if (!peaks.empty()) scan.push_back(std::ranges::max(peaks, {}, &LocalOptimum::get_value));
  for (LocalOptimum& optimum : scan) optimum = solve_from_start(optimization, optimum.x, true);
  scan.push_back(solve_from_start(optimization, starts_.front(), true));
  // Near q = 1 the criterion also flattens as the scale tends to infinity. Such a point is not an
  // estimate.
  for (LocalOptimum& optimum : scan) {
    if (optimum.termination == Termination::converged && optimum.x[scale] > std::log(100))
      optimum.termination = Termination::iteration_limit;
  }
  return std::ranges::max(scan, {},
                          [&](const LocalOptimum& s) { return get_ranking_key(optimization, s); });
}

RobustSearch::Solution RobustSearch::solve_at(double q) const {
  Solution solution{
      q, make_problem_at(q, screening_problem_ ? *screening_problem_ : all_rows_), {}};
  const OptimizationProblem& optimization = solution.optimization;
  solution.optimum.x = starts_.front();
  if (method_.kind == Kind::lid &&
      parameter_map_.info().equivariance == Equivariance::location_scale &&
      optimization.find_free_parameter(ParameterRole::location)) {
    solution.optimum = scan_locations(optimization);
    return solution;
  }
  // The second start of a Tweedie-like family has a constant mean. It serves criteria that cannot
  // reject a leverage point, and leads to the local maximum that fits that point.
  const bool has_one_resistant_start =
      parameter_map_.info().equivariance == Equivariance::mean_dispersion && method_.is_centred() &&
      q < 1;
  for (const Vector& start : starts_) {
    LocalOptimum optimum = solve_from_start(optimization, start, false);
    const bool agrees = is_interior_optimum(optimization, optimum) &&
                        std::abs(optimum.get_value() - solution.optimum.get_value()) < 1e-6;
    if (get_ranking_key(optimization, optimum) > get_ranking_key(optimization, solution.optimum))
      solution.optimum = std::move(optimum);
    if (agrees || is_regular_optimum(optimization, solution.optimum) || has_one_resistant_start)
      break;
  }
  if (!screening_problem_ || parameter_map_.get_model().is_iid_sample()) return solution;
  solution.optimization = make_problem_at(q, all_rows_);
  const bool is_regular = is_regular_optimum(optimization, solution.optimum);
  solution.optimum =
      solve_from_start(optimization, is_regular ? solution.optimum.x : starts_.front(), is_regular);
  return solution;
}

RobustSearch::Solution RobustSearch::solve_at(double q, const Solution& from) const {
  const OptimizationProblem optimization = make_problem_at(q, from.optimization);
  return {q, optimization, solve_from_start(optimization, from.optimum.x, true)};
}

double RobustSearch::compute_moment_limit(double q, ConstSpan x) const {
  const FamilyInfo& info = parameter_map_.info();
  const bool in_logs =
      uses_log_response(info, !parameter_map_.get_model().is_constant(get_scale_parameter(info)));
  if (!method_.is_centred() || q == 1 || in_logs) return infinity;
  return compute_max_tilt(parameter_map_.get_model().get_family(),
                          parameter_map_.get_model().get_parameters(x)) /
         (1 - q);
}

Fit RobustSearch::make_final_fit(Solution solution) const {
  if (screening_problem_ && parameter_map_.get_model().is_iid_sample()) {
    solution.optimization = make_problem_at(solution.q, all_rows_);
    solution.optimum = solve_from_start(solution.optimization, solution.optimum.x, true);
  }
  Fit fit = make_fit(solution.optimization, {solution.optimum});
  if (const auto skew = all_rows_.find_free_parameter(ParameterRole::skew);
      skew && solution.optimum.settings.is_fixed(*skew) && fit.status == Status::converged) {
    const std::size_t i = fit.find_estimate("skew");
    fit.status = Status::boundary;
    fit.estimates[i].kind = Estimate::Kind::boundary;
    fit.covariance_inputs.estimate_gradients[i].clear();
    fit.warnings.push_back(
        fmt::format("Boundary estimate skew = {}: the fit tends to a one-sided distribution. The "
                    "skew has no standard error.",
                    fit.estimates[i].value));
  }
  check_tilt(solution, fit);
  if (method_.kind == Kind::lq) check_implosion(solution, fit);
  if (method_.kind == Kind::lid && is_usable(fit.status)) {
    if (!method_.raw) {
      fit = correct_lid_bias(solution.optimization, make_criterion_at(solution.q), solution.optimum,
                             std::move(fit));
    } else if (method_.contaminant.family->info().equivariance == Equivariance::location_scale) {
      // The contaminant may have a cusp, whose curvature the unsmoothed Hessian omits.
      const EvaluationSettings settings{
          parameter_map_.get_settings().fixed_mask,
          choose_peak_bandwidths(1, fit.observation_count, 1).hessian};
      fit.covariance_inputs.bread = [model = solution.optimization.get_model(),
                                     x = solution.optimum.x, settings] {
        return model.compute_information(x, settings, Information::observed);
      };
    }
  }
  fit.loglik = not_a_number;
  fit.covariance_inputs.information = nullptr;
  const bool is_huber = method_.kind == Kind::huber;
  fit.statistics.emplace_back(is_huber ? "tuning" : "q", is_huber ? method_.tuning : solution.q);
  if (method_.raw && is_usable(fit.status)) add_raw_criteria(solution, fit);
  return fit;
}

void RobustSearch::check_tilt(const Solution& solution, Fit& fit) const {
  if (compute_moment_limit(solution) > 2) return;
  const double tilt = compute_moment_limit(solution) * (1 - solution.q);
  if (is_usable(fit.status)) fit.status = Status::failed;
  fit.regular = false;
  if (solution.optimum.termination == Termination::undefined) fit.warnings.clear();
  fit.warnings.push_back(
      fmt::format("The fitted density is unbounded at 0, and the scores have infinite variance at "
                  "q = {:g}: the estimates are unreliable and have no standard errors. Set q above "
                  "{:.2f}, or omit q to choose it from the data.",
                  solution.q, std::min(0.99, 1 - tilt / 2)));
}

// In data units each density is divided by exp(shift), and so f^h by exp(h shift).
void RobustSearch::add_raw_criteria(const Solution& solution, Fit& fit) const {
  const double h = 1 - solution.q;
  const double shift =
      calibration_.log_unit + std::log(parameter_map_.get_model().get_units().unit);
  const bool has_units = parameter_map_.info().equivariance != Equivariance::mean_dispersion;
  double objective = solution.optimum.get_value() * (has_units ? std::exp(-h * shift) : 1);
  if (method_.kind == Kind::lid) {
    objective = -objective;
  } else if (h == 0) {
    objective = make_fit(solution.optimization, {solution.optimum}).loglik;
  } else if (has_units) {
    objective += fit.observation_count * std::expm1(-h * shift) / h;
  }
  const auto free = static_cast<double>(fit.free_parameter_count);
  fit.statistics.emplace_back("raic", 2 * free - 2 * objective);
  fit.statistics.emplace_back("rbic", std::log(fit.observation_count) * free - 2 * objective);
}

}  // namespace skewfit
