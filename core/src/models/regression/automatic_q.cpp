#include "models/regression/automatic_q.hpp"

#include <algorithm>
#include <cmath>

#include "fit/implosion.hpp"
#include "fit/regression_fit.hpp"
#include "fit/sample_summary.hpp"
#include "inference/covariance.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

using RobustSolution = RobustSearch::Solution;

constexpr int q_grid_size = 20;
// Without a finite fourth moment of the scores the sandwich variance is usually underestimated,
// which would bias the selected q downwards.
constexpr double min_score_moments = 4;
// Below this ratio the sandwich is too small to compare. See implosion.hpp.
constexpr double min_curvature_ratio = 0.85;
// From this q on every usable fit is a candidate, so that the pilot still resists gross outliers.
constexpr double max_pilot_q = 0.9;
constexpr std::size_t pilot_stride = 4;  // q = 0.5, 0.7 and 0.9

// The fit at one value of q, in the variables other than the levels of a wide factor.
struct Candidate {
  RobustSolution solution;
  Matrix covariance;
  double variance = 0;  // trace(I V)
  double risk = 0;      // that plus the squared bias
};

// Otherwise minimising the estimated variance would select the fit whose sandwich is most
// underestimated, or a one-sided limit, whose location has no sandwich variance.
bool has_valid_sandwich(const RobustSolution& solution, const Fit& fit) {
  const std::string_view primary_name =
      solution.optimization.info()
          .parameters[solution.optimization.info().primary_parameter()]
          .name;
  for (std::size_t i = 0; i < fit.estimates.size(); ++i) {
    if (fit.estimates[i].parameter == primary_name &&
        !fit.covariance_inputs.estimate_gradients[i].empty()) {
      return fit.regular &&
             compute_curvature_ratio(solution.optimization, solution.optimum.x,
                                     fit.covariance_inputs.bread()) >= min_curvature_ratio;
    }
  }
  return fit.regular && solution.optimization.get_parameter_map().get_settings().is_fixed(
                            solution.optimization.info().primary_parameter());
}

// The matrix I of the risk. The levels of a wide factor are eliminated by a Schur complement.
Matrix compute_risk_metric(const RobustSolution& pilot, const CovarianceInputs& inputs) {
  const Regression& model = pilot.optimization.get_model();
  if (model.is_iid_sample()) {
    Matrix information = model.get_family().information(model.get_parameters(pilot.optimum.x));
    if (std::isfinite(arrays::sum(information.entries()))) return information;
  }
  const BlockArrowheadMatrix bread = inputs.bread();
  return ModifiedCholeskySolver(
             ModifiedCholeskySolver(SchurComplement(bread, bread.diagonal).get_matrix())
                 .compute_inverse())
      .compute_inverse();
}

Candidate evaluate_candidate(RobustSolution solution, CovarianceInputs inputs, ConstSpan pilot,
                             const Matrix& metric) {
  const std::size_t size = metric.rows();
  inputs.estimate_gradients.clear();
  Vector shift(size);
  for (std::size_t i = 0; i < size; ++i) {
    inputs.estimate_gradients.push_back({{i, 1}});
    if (solution.optimum.x[i] != pilot[i]) shift[i] = solution.optimum.x[i] - pilot[i];
  }
  Matrix covariance = compute_sandwich_covariance(inputs, {Dependence{}}).rows;
  const double variance = arrays::dot(metric.entries(), covariance.entries());
  const double risk = arrays::dot(shift, product(metric, shift)) + variance;
  return {std::move(solution), std::move(covariance), variance, std::isnan(risk) ? infinity : risk};
}

// The root mean squared error of `function` at the estimate x, taking `candidate` as the true
// model.
double compute_rms_error(const Candidate& candidate, const SparseVector& function, ConstSpan x) {
  double variance = 0;
  double bias = 0;
  for (const auto& [i, left] : function) {
    if (x[i] != candidate.solution.optimum.x[i])
      bias += left * (x[i] - candidate.solution.optimum.x[i]);
    for (const auto& [j, right] : function) variance += left * right * candidate.covariance(i, j);
  }
  return std::sqrt(variance + square(bias));
}

// The unconditional standard error of Buckland, Burnham and Augustin (1997), with weights
// exp(-risk / 2). The risk is scaled like AIC, so that its median variance term counts the
// variables.
void correct_for_selection(const std::vector<Candidate>& candidates, const Candidate& best,
                           Fit& fit) {
  const std::size_t size = best.covariance.rows();
  Vector variances;
  for (const Candidate& candidate : candidates) {
    if (candidate.risk < infinity) variances.push_back(candidate.variance);
  }
  if (variances.empty()) return;
  const double risk_unit = estimate_quantile(variances, {}, 0.5) / static_cast<double>(size);
  const Vector& x = best.solution.optimum.x;
  for (std::size_t e = 0; e < fit.estimates.size(); ++e) {
    SparseVector function = fit.covariance_inputs.estimate_gradients[e];
    const auto is_level = [&](const auto& term) { return term.first >= size; };
    if (function.empty() || std::ranges::any_of(function, is_level)) continue;
    const double first_weight = function.front().second;  // its square may overflow
    for (auto& [variable, weight] : function) weight /= first_weight;

    double weighted_sum = 0;
    double total_weight = 0;
    for (const Candidate& candidate : candidates) {
      const double weight = std::exp((best.risk - candidate.risk) / (2 * risk_unit));
      const double error = compute_rms_error(candidate, function, x);
      if (!std::isfinite(weight * error)) continue;
      weighted_sum += weight * error;
      total_weight += weight;
    }
    const double ratio = weighted_sum / total_weight / compute_rms_error(best, function, x);
    if (ratio > 1 && ratio < infinity) fit.estimates[e].se_multiplier *= ratio;
  }
  fit.corrections.emplace_back("unconditional variance over the choice of q");
}

// The grid from 0.5 to 1. A density that is very steep at 0 rules out every grid value below 1, so
// a q with twice the needed moments is then added, to keep a pilot that resists gross outliers.
std::vector<double> list_q_values(const RobustSearch& search) {
  std::vector<double> values;
  for (int step = q_grid_size / 2; step < q_grid_size; ++step) {
    values.push_back(static_cast<double>(step) / q_grid_size);
  }
  const double moment_limit = search.compute_initial_moment_limit(values.back());
  if (moment_limit <= min_score_moments) {
    values.push_back(1 - (1 - values.back()) * moment_limit / (2 * min_score_moments));
  }
  values.push_back(1);
  return values;
}

}  // namespace

Fit fit_with_automatic_q(const RobustSearch& search) {
  std::vector<Candidate> candidates;
  Vector pilot;
  Matrix metric;
  const std::vector<double> q_values = list_q_values(search);
  for (std::size_t step = 0; step < q_values.size(); ++step) {
    const double q = q_values[step];
    if (candidates.empty() && search.compute_initial_moment_limit(q) <= min_score_moments) continue;
    RobustSolution solution =
        candidates.empty() ? search.solve_at(q) : search.solve_at(q, candidates.back().solution);
    const Fit fit = make_fit(solution.optimization, {solution.optimum});
    if (!is_usable(fit.status) || search.compute_moment_limit(solution) <= min_score_moments)
      continue;
    if (q < max_pilot_q && !has_valid_sandwich(solution, fit)) {
      // Each search for a pilot tries every start, so it tries fewer values of q.
      if (candidates.empty()) step += pilot_stride - 1 - step % pilot_stride;
      continue;
    }
    if (candidates.empty()) {
      pilot = solution.optimum.x;
      metric = compute_risk_metric(solution, fit.covariance_inputs);
    }
    candidates.push_back(
        evaluate_candidate(std::move(solution), fit.covariance_inputs, pilot, metric));
  }
  if (candidates.empty()) return search.make_final_fit(search.solve_at(1));

  const Candidate& best = *std::ranges::min_element(candidates, {}, &Candidate::risk);
  Fit fit = search.make_final_fit(best.solution);
  correct_for_selection(candidates, best, fit);
  return fit;
}

}  // namespace skewfit
