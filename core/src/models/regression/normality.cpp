#include "models/regression/normality.hpp"

#include <algorithm>
#include <cmath>

#include "fit/regression_fit.hpp"
#include "inference/vuong.hpp"
#include "inference/wald.hpp"
#include "model/least_squares.hpp"
#include "models/coefficients.hpp"
#include "simd/arrays.hpp"
#include "skewfit/distribution.hpp"

namespace skewfit {
namespace {

constexpr double null_alpha = 0.1436;
constexpr double null_sd = 1.4450812;  // of the null distribution at a scale of 1
const Execution one_thread{.threads = 1};

Vector compute_log_densities(const Distribution& distributions, ConstSpan y) {
  Vector values(y.size());
  distributions.density(y, Scale::log, values);
  return values;
}

// gradient' information^-1 gradient, or NaN if the information is not positive definite.
double compute_inverse_quadratic_form(const BlockArrowheadMatrix& information, ConstSpan gradient) {
  const SchurComplement schur(information, information.diagonal);
  const ModifiedCholeskySolver solver(schur.get_matrix());
  if (!solver.is_definite() ||
      std::ranges::any_of(information.diagonal, [](double d) { return d < 0; })) {
    return not_a_number;
  }
  return arrays::dot(
      gradient, schur.back_substitute(solver.solve(schur.reduce_right_side(gradient)), gradient));
}

// The null distribution, made wide enough for its support to hold every residual.
Vector make_null_start(const Design& design, ConstSpan standardised) {
  const Interval range = arrays::finite_range(standardised);
  const double scale = std::max(1 / null_sd, 1.05 * null_alpha * std::max(-range.low, range.high));
  Vector start(design.names.size());
  start.insert(start.end(), {scale, null_alpha, 0});
  return start;
}

}  // namespace

NormalityTester::NormalityTester(Design design, Information information, bool fits_gtl)
    : design_(std::move(design)),
      predictor_(Basis(design_, {}, one_thread).make_predictor()),
      information_(information),
      fits_gtl_(fits_gtl) {}

Vector NormalityTester::compute_residuals(ConstSpan y) const {
  const LinearPredictorModel line({predictor_}, y.size(), {}, one_thread);
  Vector residuals(y.begin(), y.end());
  arrays::add_multiple(-1, line.compute_predictor(solve_least_squares(line, y), 0), residuals);
  return residuals;
}

NormalityStatistics NormalityTester::compute_statistics(const Array<double>& y,
                                                        bool is_normal) const {
  Vector residuals = compute_residuals(y);
  const double sd = std::sqrt(arrays::sum_of_squares(residuals, 0) / static_cast<double>(y.size()));
  arrays::standardise(residuals, 0, 1 / sd, residuals);

  NormalityStatistics found{run_score_test(residuals)};
  if (fits_gtl_) compare_fits(std::move(residuals), is_normal, found);
  return found;
}

LagrangeMultiplier NormalityTester::run_score_test(ConstSpan standardised) const {
  Vector z(standardised.size());
  arrays::standardise(standardised, 0, null_sd, z);
  std::vector<std::size_t> inside;
  for (std::size_t i = 0; i < z.size(); ++i) {
    if (std::abs(z[i]) < 1 / null_alpha) inside.push_back(i);
  }
  LagrangeMultiplier test{.range_violations = z.size() - inside.size()};

  const Predictor constant = Predictor::constant();
  Regression model(
      find_family("gtl"),
      LinearPredictorModel({predictor_, constant, constant, constant}, z.size(), {}, one_thread),
      {Link::identity, Link::log, Link::identity, Link::identity}, {z}, {});
  if (test.range_violations > 0) model = model.select_rows(inside, {});
  Vector x(model.get_predictor_model().size());
  x[model.get_variable_index(2)] = null_alpha;

  Derivatives local;
  model.get_predictor_model().compute_derivatives(x, *model.make_terms(x, {}, true), 0, local);
  const bool is_observed = information_ == Information::observed;
  test.statistic = compute_inverse_quadratic_form(
      is_observed ? local.negative_hessian : model.compute_information(x, {}, information_),
      local.gradient);
  test.used_outer_product = is_observed && std::isnan(test.statistic);
  if (test.used_outer_product) {
    test.statistic = compute_inverse_quadratic_form(
        model.compute_information(x, {}, Information::outer_product), local.gradient);
  }
  return test;
}

void NormalityTester::compare_fits(const Array<double>& standardised, bool is_normal,
                                   NormalityStatistics& found) const {
  RegressionProblem problem{
      .family = &find_family("gtl"), .response = {standardised}, .execution = one_thread};
  problem.designs[0] = design_;
  RegressionProblem null = problem;
  null.fixed[2] = null_alpha;
  null.fixed[3] = 0;
  const Fit restricted =
      fit_regression(null, is_normal ? make_null_start(design_, standardised) : Vector());
  const bool has_warm_start = is_normal && is_usable(restricted.status);
  const Fit free = fit_regression(problem, has_warm_start ? restricted.get_values() : Vector());
  found.regular = free.regular;
  if (!is_usable(free.status)) return;

  const Vector values = free.get_values();
  const std::size_t alpha = values.size() - 2;
  const std::size_t delta = values.size() - 1;
  const Distribution fitted("gtl",
                            {{"loc", evaluate_linear_predictor(design_, values)},
                             {"scale", {values[alpha - 1]}},
                             {"alpha", {values[alpha]}},
                             {"delta", {values[delta]}}},
                            one_thread);
  found.vuong = compute_vuong_statistic(
      compute_log_densities(Distribution("normal", {}, one_thread), standardised),
      compute_log_densities(fitted, standardised), {});
  if (free.regular && free.status == Status::converged) {
    found.wald = compute_wald_statistic(
        std::array{LinearForm{-null_alpha, {{alpha, 1}}}, LinearForm{0, {{delta, 1}}}}, free,
        compute_model_covariance(free.covariance_inputs));
  }
  if (is_usable(restricted.status)) found.lr = 2 * std::max(free.loglik - restricted.loglik, 0.0);
}

}  // namespace skewfit
