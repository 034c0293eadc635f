#include "models/ar_garch/garch_optimization_problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/optimization_problem.hpp"
#include "model/least_squares.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr double min_omega = 1e-14;
// The support bound of a one-sided limit would depend on every variable, so |skew| stays below 1.
constexpr double max_abs_skew = 0.99;
constexpr double max_abs_slant = 100;
constexpr int iterations_per_extrapolation = 30;
constexpr int max_extrapolation_count = 60;

Vector subtract_offset(const ArGarchProblem& problem) {
  Vector y(problem.y.begin(), problem.y.end());
  if (!problem.design.offset.empty()) arrays::add_multiple(-1, problem.design.offset, y);
  return y;
}

// Volatility clustering inflates the residuals' excess kurtosis, so that of the innovations starts
// at half of it.
ResidualMoments compute_residual_moments(ConstSpan standardised) {
  Vector squares(standardised.size());
  arrays::multiply(standardised, standardised, squares);
  const auto n = static_cast<double>(squares.size());
  return {.skewness = arrays::dot(squares, standardised) / n,
          .excess_kurtosis = std::min(0.5 * (arrays::dot(squares, squares) / n - 3), 2.0)};
}

FeasibleRegion with_fixed_variables(FeasibleRegion region,
                                    const std::vector<std::size_t>& variables) {
  for (const std::size_t i : variables) {
    if (std::ranges::count(region.fixed_indices, i) == 0) region.fixed_indices.push_back(i);
  }
  return region;
}

}  // namespace

double get_ranking_value(const SolverResult& solver_result) {
  if (solver_result.termination == Termination::undefined) return -infinity;
  return solver_result.derivatives.value -
         (solver_result.termination == Termination::converged ? 0 : 1e-6);
}

GarchOptimizationProblem::GarchOptimizationProblem(const ArGarchProblem& problem)
    : problem_(problem), basis_(problem.design, {}, problem.execution) {
  Vector y = subtract_offset(problem);
  const auto n = static_cast<double>(y.size());
  const double size = std::sqrt(arrays::dot(y, y) / n);
  mode_ = SampleSummary(y, {}).find_mode();
  mode_.count = static_cast<double>(std::ranges::count(y, mode_.value));
  mode_.fraction = mode_.count / n;

  Predictor predictor = basis_.make_predictor();
  predictor.offset = {};
  std::vector<Vector> columns(predictor.size());
  if (!columns.empty()) {
    const LinearPredictorModel model({std::move(predictor)}, y.size(), {}, problem.execution);
    const Vector line = solve_least_squares(model, y);
    arrays::add_multiple(-1, model.compute_predictor(line, 0), y);
    for (std::size_t local_index = 0; local_index < columns.size(); ++local_index) {
      Vector alone(line.size());
      alone[model.get_variable_index(0, local_index)] = 1;
      columns[local_index] = model.compute_predictor(alone, 0);
      line_.push_back(line[model.get_variable_index(0, local_index)]);
    }
  }
  unit_ = std::sqrt(arrays::dot(y, y) / n);
  if (unit_ <= 16 * epsilon * size) unit_ = 0;
  if (unit_ > 0) arrays::standardise(y, 0, 1 / unit_, y);
  residual_summary_.moments = compute_residual_moments(y);
  residual_summary_.median = estimate_quantile(y, {}, 0.5);
  const Interval range = arrays::finite_range(y);
  residual_summary_.has_outlier = square(std::max(-range.low, range.high)) > n / 4;

  const FamilyInfo& info = problem.family->info();
  for (std::size_t k = first_shape; k < info.size(); ++k) {
    free_shapes_[k] =
        std::isnan(problem.parameters[problem.parameters.size() - info.size() + k].value);
  }
  likelihood_ =
      std::make_shared<GarchLikelihood>(*problem.family, problem.lags, std::move(y),
                                        std::move(columns), free_shapes_, problem.execution);
  region_.max_step.assign(get_offsets().size, 1);
  for (std::size_t i = get_offsets().phi; i < get_offsets().size; ++i) {
    if (!std::isnan(get_parameter(i).value)) region_.fixed_indices.push_back(i);
  }
  add_variance_constraints();
  add_shape_constraints();
}

void GarchOptimizationProblem::add_constraint(SparseVector function, double bound,
                                              std::string description) {
  const auto is_free = [&](const auto& term) {
    return std::isnan(get_parameter(term.first).value);
  };
  if (std::ranges::none_of(function, is_free)) return;
  region_.constraints.push_back({std::move(function), bound});
  constraint_descriptions_.push_back(std::move(description));
}

void GarchOptimizationProblem::add_variance_constraints() {
  const GarchOffsets& at = get_offsets();
  add_constraint({{at.omega, -1}}, -min_omega, "omega is approximately 0");
  SparseVector memory;
  for (std::size_t i = at.arch; i < at.shapes; ++i) {
    if (i >= at.gjr && i < at.garch) {
      const std::size_t arch = i - problem_.lags.arch;
      add_constraint({{arch, -1}, {i, -1}}, 0,
                     fmt::format("{} + {} is 0", get_parameter(arch).name, get_parameter(i).name));
    } else {
      add_constraint({{i, -1}}, 0, get_parameter(i).name + " is 0");
    }
    if (i >= at.garch) memory.emplace_back(i, 1);
    if (i >= at.garch) region_.max_step[i] = 0.3;
  }
  add_constraint(std::move(memory), 1, "the garch coefficients sum to 1");
}

void GarchOptimizationProblem::add_shape_constraints() {
  const FamilyInfo& info = problem_.family->info();
  for (std::size_t k = first_shape; k < info.size(); ++k) {
    const ParameterInfo& shape = info.parameters[k];
    const std::size_t i = get_offsets().get_shape_index(k);
    region_.max_step[i] = std::min(shape.max_step, 2.0);
    Interval search = shape.search_range;
    if (shape.role == ParameterRole::skew) search = {-max_abs_skew, max_abs_skew};
    if (shape.role == ParameterRole::slant) search = {-max_abs_slant, max_abs_slant};
    for (const bool is_low : {true, false}) {
      const double value = is_low ? search.low : search.high;
      const double coordinate = to_coordinate(shape.coordinate, value);
      if (!std::isfinite(coordinate)) continue;
      const double sign = is_low == (shape.coordinate == Coordinate::reciprocal) ? 1 : -1;
      const std::string_view limit_description =
          is_low ? shape.low_limit_description : shape.high_limit_description;
      const bool is_short = value != (is_low ? shape.search_range.low : shape.search_range.high);
      add_constraint({{i, sign}}, sign * coordinate,
                     fmt::format("{} is {:g}, the {} end of its range{}{}{}", shape.name, value,
                                 is_low ? "lower" : "upper", limit_description.empty() ? "" : ": ",
                                 is_short ? "nearly " : "", limit_description));
    }
  }
  std::vector<SearchConstraint> joint = make_finite_variance_constraints(info);
  joint.insert(joint.end(), info.constraints.begin(), info.constraints.end());
  for (const SearchConstraint& limit : joint) {
    SparseVector function;
    for (std::size_t k = first_shape; k < info.size(); ++k) {
      if (limit.weights[k] != 0)
        function.emplace_back(get_offsets().get_shape_index(k), limit.weights[k]);
    }
    add_constraint(std::move(function), limit.upper_bound, std::string(limit.description));
  }
}

double GarchOptimizationProblem::to_working_value(std::size_t variable, double value) const {
  if (variable == get_offsets().omega) return value / square(unit_);
  return variable < get_offsets().shapes ? value : apply_link(get_parameter(variable).link, value);
}

Vector GarchOptimizationProblem::to_variables(ConstSpan estimates) const {
  Vector x = basis_.to_variables(estimates, {});
  for (std::size_t a = 0; a < x.size(); ++a) x[a] = (x[a] - line_[a]) / unit_;
  for (const double value : estimates.subspan(basis_.get_column_count())) {
    x.push_back(to_working_value(x.size(), value));
  }
  for (const std::size_t i : region_.fixed_indices)
    x[i] = to_working_value(i, get_parameter(i).value);
  return x;
}

Fit GarchOptimizationProblem::make_estimates(ConstSpan x) const {
  Fit fit;
  std::vector<SparseVector>& slopes = fit.covariance_inputs.estimate_gradients;
  for (std::size_t column = 0; column < basis_.get_column_count(); ++column) {
    SparseVector& slope = slopes.emplace_back(basis_.get_weights(column));
    ParameterEstimate& estimate = fit.estimates.emplace_back();
    estimate.value = evaluate(slope, line_) + unit_ * evaluate(slope, x);
    for (auto& [variable, weight] : slope) weight *= unit_;
    if (slope.empty()) estimate = {{.kind = Estimate::Kind::aliased}};
  }
  for (std::size_t i = get_offsets().phi; i < get_offsets().size; ++i) {
    ParameterEstimate& estimate = fit.estimates.emplace_back(get_parameter(i));
    SparseVector& slope = slopes.emplace_back();
    if (!std::isnan(estimate.value)) continue;
    const Link link = i < get_offsets().shapes ? Link::identity : estimate.link;
    const double factor = i == get_offsets().omega ? square(unit_) : 1;
    estimate.value = std::clamp(factor * apply_inverse_link(link, x[i]), estimate.range.low,
                                estimate.range.high);
    slope = {{i, factor * compute_inverse_link_derivative(link, estimate.value)}};
  }
  return fit;
}

double GarchOptimizationProblem::get_peak_power(ConstSpan x) const {
  const FamilyInfo& info = problem_.family->info();
  const auto k = info.find(ParameterRole::peak_power);
  return k ? likelihood_->get_shapes(x)[*k] : info.peak_power;
}

Vector GarchOptimizationProblem::make_start(double arch, double garch, bool on_last_lag,
                                            const ParameterVector& shapes) const {
  const GarchOffsets& at = get_offsets();
  const Lags& lags = problem_.lags;
  Vector x(at.size);
  x[on_last_lag ? at.gjr - 1 : at.arch] = arch;
  if (lags.garch > 0) x[on_last_lag ? at.shapes - 1 : at.garch] = garch;
  for (std::size_t i = at.shapes; i < at.size; ++i) {
    x[i] = to_working_value(i, shapes[i - at.shapes + first_shape]);
  }
  for (const std::size_t i : region_.fixed_indices)
    x[i] = to_working_value(i, get_parameter(i).value);
  if (std::isnan(get_parameter(at.omega).value)) {
    x[at.omega] = std::max(
        1 - VarianceRule(lags, ConstSpan(x).subspan(at.omega)).compute_persistence(0.5), 5e-3);
  }
  return x;
}

SolverResult GarchOptimizationProblem::run_newton(GarchLikelihood& likelihood, Vector x,
                                                  FeasibleRegion region, double smoothing,
                                                  double cutoff) const {
  project_onto_constraints(region, x);
  const auto n = static_cast<double>(likelihood.get_row_count());
  likelihood.set_smoothing(smoothing);
  NewtonOptions options{.tolerance = std::max(1e-12 * n, 1e-4 * smoothing),
                        .rounding_tolerance = 1e-14 * n,
                        .max_iterations = iterations_per_extrapolation,
                        .cutoff_value = cutoff};
  SolverResult best = maximise_by_newton(likelihood, x, region, options);

  // A row at a cusp or near a support bound creates a narrow curved ridge, along which Newton steps
  // are tiny. Extrapolate along the displacement so far, then solve again from there.
  double extrapolation_factor = 1;
  for (int round = 0;
       round < max_extrapolation_count && best.termination == Termination::iteration_limit;
       ++round) {
    Vector ahead = best.x;
    for (std::size_t i = 0; i < x.size(); ++i)
      ahead[i] += extrapolation_factor * (best.x[i] - x[i]);
    project_onto_constraints(region, ahead);
    SolverResult next = maximise_by_newton(likelihood, std::move(ahead), region, options);
    const bool has_gained = get_ranking_value(next) > get_ranking_value(best);
    extrapolation_factor = has_gained ? 2 : extrapolation_factor / 2;
    if (!has_gained) next = maximise_by_newton(likelihood, best.x, region, options);
    if (has_gained) x = best.x;
    next.iteration_count += best.iteration_count;
    best = std::move(next);
  }
  return best;
}

SolverResult GarchOptimizationProblem::run_newton(Vector x, const Stage& stage) const {
  return run_newton(*likelihood_, std::move(x), with_fixed_variables(region_, stage.fixed_indices),
                    stage.smoothing, stage.cutoff);
}

double GarchOptimizationProblem::compute_degenerate_loglik() const {
  const GarchOffsets& at = get_offsets();
  const bool can_reach = mode_.value == 0 || !basis_.get_intercept_direction().empty();
  if (mode_.fraction < 0.3 || !can_reach || !std::isnan(get_parameter(at.omega).value))
    return -infinity;

  Vector y = subtract_offset(problem_);
  arrays::standardise(y, mode_.value, 1 / unit_, y);
  GarchLikelihood spike(*problem_.family, problem_.lags, std::move(y),
                        std::vector<Vector>(at.phi, Vector(problem_.y.size())), free_shapes_,
                        problem_.execution);
  Vector x = make_start(0, 0, false,
                        problem_.family->get_starting_values(residual_summary_.moments).front());
  x[at.omega] = 1e-60;
  std::vector<std::size_t> others(at.shapes);
  std::iota(others.begin(), others.end(), 0);
  FeasibleRegion shapes_only = with_fixed_variables(region_, others);
  std::erase_if(shapes_only.constraints, [&](const LinearConstraint& limit) {
    return limit.coefficients[0].first < at.shapes;
  });
  return get_ranking_value(run_newton(spike, std::move(x), std::move(shapes_only), 0));
}

}  // namespace skewfit
