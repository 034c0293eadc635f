// The tests and intervals of an IvEstimator that are valid for weak instruments.

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "inference/standard_errors.hpp"
#include "models/coefficients.hpp"
#include "models/iv/conditional_likelihood_ratio.hpp"
#include "models/iv/iv_estimator.hpp"
#include "numeric/special.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// A coefficient whose squared multiple correlation with the endogenous ones is below this is
// orthogonal to them by design, and keeps its Wald test.
constexpr double min_squared_correlation = 1e-16;

// Each row's score in the location over the mean information, which for the normal family is its
// residual. Least squares on these is a Newton step of maximum likelihood (Bickel 1975), so linear
// tests on them have the family's efficiency. Empty unless the mean information is positive.
Vector compute_pseudo_residuals(const Family& family, const Outcomes& outcomes) {
  const auto parameters = outcomes.distributions.parameters();
  const std::size_t row_count = outcomes.response.y.size();
  const double scale = parameters[1].second[0];
  Vector errors(row_count);
  for (std::size_t i = 0; i < row_count; ++i) {
    errors[i] = (outcomes.response.y[i] - parameters[0].second[i]) / scale;
  }
  KernelPlan plan{.shared = {0, 1}, .row_count = row_count, .needs_derivatives = true};
  for (std::size_t k = 2; k < parameters.size(); ++k) plan.shared[k] = parameters[k].second[0];
  const std::unique_ptr<Kernel> kernel = family.make_kernel(plan);

  Vector scores(row_count);
  double information = 0;
  for (std::size_t first = 0; first < row_count; first += tile_rows) {
    const RowRange rows{first, std::min(tile_rows, row_count - first)};
    Tile tile;
    kernel->compute_derivatives(rows.slice(errors), {}, tile);
    std::copy_n(tile.gradient[0].begin(), rows.count, &scores[first]);
    const ConstSpan curvature = tile.hessian[0].first(rows.count);
    information -= outcomes.counts.empty() ? arrays::sum(curvature)
                                           : arrays::dot(curvature, rows.slice(outcomes.counts));
  }
  arrays::standardise(scores, 0, scale * static_cast<double>(row_count) / information, scores);
  return information > 0 && std::isfinite(arrays::sum(scores)) ? scores : Vector();
}

double compute_correlation(const Covariance& covariance, std::size_t i, std::size_t j) {
  return covariance.get_scaled(i, j) /
         std::sqrt(covariance.get_scaled(i, i) * covariance.get_scaled(j, j));
}

void set_curve(const ConfidenceCurve& standardized, ParameterEstimate& estimate) {
  estimate.confidence_curve =
      std::make_shared<ConfidenceCurve>(standardized.rescale(estimate.value, estimate.std_error));
}

// In standard errors, each other coefficient is its regression on the endogenous ones plus an error
// that is proportional to the structural residuals at their true values.
void add_dependent_curves(const InstrumentMoments& moments, std::span<const std::size_t> endogenous,
                          const ConfidenceCurve& first_curve, const Covariance& covariance,
                          std::span<ParameterEstimate> estimates) {
  Matrix correlations(endogenous.size(), endogenous.size());
  for (std::size_t a = 0; a < endogenous.size(); ++a) {
    for (std::size_t b = 0; b < endogenous.size(); ++b) {
      correlations(a, b) = compute_correlation(covariance, endogenous[a], endogenous[b]);
    }
  }
  const ModifiedCholeskySolver solver(std::move(correlations));
  // One endogenous term has only one contrast, whose curve then serves every coefficient.
  ConfidenceCurve curve = first_curve;
  Vector ratios;
  if (endogenous.size() == 1)
    ratios = ConditionalLikelihoodRatio(moments, {1}).compute_residual_ratios(curve);
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    ParameterEstimate& estimate = estimates[i];
    if (estimate.term.empty() || estimate.confidence_curve || !(estimate.std_error > 0)) continue;
    Vector with_endogenous;
    for (const std::size_t e : endogenous) {
      with_endogenous.push_back(compute_correlation(covariance, i, e));
    }
    Vector contrast = solver.solve(with_endogenous);
    const double explained = arrays::dot(contrast, with_endogenous);
    if (!(explained > min_squared_correlation)) continue;
    double slope = contrast[0];
    if (endogenous.size() > 1) {
      slope = std::sqrt(explained);
      arrays::standardise(contrast, 0, 1 / slope, contrast);
      const ConditionalLikelihoodRatio test(moments, std::move(contrast));
      curve = test.tabulate_curve(0);
      ratios = test.compute_residual_ratios(curve);
    }
    Vector std_errors(ratios.size());
    arrays::standardise(ratios, 0, std::sqrt(std::max(1 - explained, 0.0)), std_errors);
    set_curve(curve.add_independent_error(slope, std_errors, estimate.df), estimate);
  }
}

// Multiplies the error of one estimate by `factor`, and with it the part of every other estimate's
// error that it explains.
void inflate_error(std::size_t index, double factor, Covariance& covariance) {
  Vector loadings(covariance.variances.size());
  const double multiplier = std::sqrt((square(factor) - 1) / covariance.get_scaled(index, index));
  for (std::size_t i = 0; i < loadings.size(); ++i) {
    loadings[i] = multiplier * covariance.get_scaled(i, index);
  }
  for (std::size_t i = 0; i < loadings.size(); ++i) {
    covariance.variances[i] += square(loadings[i]);
    if (covariance.row_indices[i] == Covariance::no_row) continue;
    arrays::add_multiple(loadings[i], loadings, covariance.rows.row(covariance.row_indices[i]));
  }
}

}  // namespace

// The structural residual and then each free endogenous column, in units such that the coefficients
// are measured in standard errors. Empty if the residuals cannot be linearised.
std::vector<Vector> IvEstimator::build_structural_columns(const Table& rows, const Fit& fit) const {
  const Vector estimates = fit.get_values();
  Vector residuals =
      compute_pseudo_residuals(second_stage_->get_family(), compute_outcomes(rows, estimates));
  if (residuals.empty()) return {};
  arrays::add_multiple(1, compute_control_function(rows, estimates), residuals);
  const Interval range = arrays::finite_range(residuals);
  const double unit = std::max(-range.low, range.high);
  arrays::standardise(residuals, 0, 1 / unit, residuals);

  std::vector<Vector> columns{std::move(residuals)};
  std::vector<Vector> endogenous = build_endogenous_columns(rows);
  for (std::size_t e = 0; e < endogenous.size(); ++e) {
    const double std_error = fit.estimates[find_coefficient(endogenous_[e])].std_error;
    if (!(std_error > 0)) continue;
    arrays::standardise(endogenous[e], 0, std_error / unit, endogenous[e]);
    columns.push_back(std::move(endogenous[e]));
  }
  return columns;
}

void IvEstimator::add_confidence_curves(const Table& rows, const ErrorOptions& options,
                                        const Covariance& covariance, Fit& fit) const {
  std::vector<std::size_t> endogenous;
  for (std::size_t e = 0; e < endogenous_.size(); ++e) {
    // With its residual's coefficient fixed, a term is not identified by the instruments.
    if (fit.estimates[find_control_index(e)].kind == Estimate::Kind::fixed) return;
    const std::size_t index = find_coefficient(endogenous_[e]);
    if (fit.estimates[index].std_error > 0) endogenous.push_back(index);
  }
  std::vector<Vector> columns = build_structural_columns(rows, fit);
  if (endogenous.empty() || columns.empty()) return;

  // An exogenous term whose coefficient is fixed serves as an instrument.
  const Design exogenous = exogenous_.build_design(rows);
  Vector excluded(exogenous.names.size(), not_a_number);
  std::vector<Vector> instruments;
  for (std::size_t j = 0; j < excluded.size(); ++j) {
    const std::size_t index = find_coefficient(exogenous.names[j]);
    if (index < count_second_stage_estimates() &&
        fit.estimates[index].kind != Estimate::Kind::fixed)
      continue;
    excluded[j] = 0;
    instruments.push_back(extract_column(exogenous, j));
  }
  const Array<double> weights = evaluate_counts(rows);
  const InstrumentMoments moments = compute_instrument_moments(
      FirstStage(move_fixed_to_offset(exogenous, excluded), weights, {.threads = 1}),
      std::move(columns), std::move(instruments), weights,
      build_dependence(options, rows, fit.observation_count));
  if (moments.get_instrument_count() < endogenous.size()) return;

  const std::span<ParameterEstimate> coefficients =
      std::span(fit.estimates).first(count_second_stage_estimates());
  if (moments.residual_df <= static_cast<double>(moments.get_instrument_count())) {
    for (ParameterEstimate& estimate : coefficients) {
      if (!estimate.term.empty() && estimate.std_error > 0)
        set_curve(ConfidenceCurve({{0, 0}}), estimate);
    }
    fit.warnings.push_back(
        fmt::format("{} independent rows or clusters are too few to estimate the covariance of {} "
                    "instruments, so "
                    "no value of a coefficient can be rejected. Use fewer instruments.",
                    moments.unit_count, moments.get_instrument_count()));
    return;
  }

  std::vector<ConfidenceCurve> curves;
  for (std::size_t e = 0; e < endogenous.size(); ++e) {
    ParameterEstimate& estimate = fit.estimates[endogenous[e]];
    Vector contrast(endogenous.size());
    contrast[e] = 1;
    const ConditionalLikelihoodRatio test(moments, std::move(contrast));
    const double zero = -estimate.value / estimate.std_error;
    set_curve(curves.emplace_back(test.tabulate_curve(zero)), estimate);
    fit.tests.push_back(test.run_test(zero));
    fit.tests.back().name = fmt::format("coefficient({})", estimate.term);
  }
  add_dependent_curves(moments, endogenous, curves.front(), covariance, coefficients);

  const std::string method = ConditionalLikelihoodRatio::get_method_name(moments);
  fit.corrections.push_back(fmt::format("{} test for weak instruments", method));
  fit.notes.push_back(fmt::format(
      "P-values and intervals of the endogenous terms invert the {} test, which is valid for weak "
      "instruments, and do not follow from z. Those of the formula's other coefficients "
      "profile that test. correction = 'none' gives Wald's.",
      method));
}

// Each endogenous coefficient's Wald interval is inflated until it
// contains the valid one.
void IvEstimator::widen_confidence_intervals(const Table& rows, const Fit& fit,
                                             Covariance covariance, const PredictOptions& options,
                                             Table& predictions) const {
  for (const std::string& term : endogenous_) {
    const std::size_t index = find_coefficient(term);
    if (index == count_second_stage_estimates() || !fit.estimates[index].confidence_curve) continue;
    const ParameterEstimate& estimate = fit.estimates[index];
    const auto [low, high] = estimate.confidence_curve->compute_interval(options.level);
    if (std::isinf(high - low)) {
      predictions.replace("lower", Column::numeric(Vector(rows.rows(), -infinity)));
      predictions.replace("upper", Column::numeric(Vector(rows.rows(), infinity)));
      return;
    }
    const double wald_half_width =
        -student_quantile((1 - options.level) / 2, estimate.df) * covariance.get_std_error(index);
    const double factor = std::max(high - estimate.value, estimate.value - low) / wald_half_width;
    if (factor > 1) inflate_error(index, factor, covariance);
  }
  const Table widened = second_stage_->predict(with_zero_controls(rows), fit, covariance, options);
  for (const char* name : {"lower", "upper"}) predictions.replace(name, widened[name]);
}

}  // namespace skewfit
