#include "fit/preliminary_fit.hpp"

#include <algorithm>
#include <cmath>

#include "model/least_squares.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// With fewer rows than this for each coefficient, a heavy-tailed fit often has several maxima.
constexpr std::size_t min_rows_per_variable = 40;
// Residuals that are spread this many times wider than the response are due to an outlier.
constexpr double max_spread_ratio = 10;

// The summary uses a subsample, which may miss the only rows that differ.
double estimate_scale(const SampleSummary& summary, ConstSpan values, bool in_logs) {
  if (summary.estimate_scale() > 0) return summary.estimate_scale();
  const Interval range = arrays::finite_range(values);
  return in_logs ? std::log(range.high / range.low) : range.high - range.low;
}

struct FitWithResiduals {
  PreliminaryFit::LinearFit line;
  Vector residuals;
};

FitWithResiduals fit_line(const LinearPredictorModel& model, ConstSpan y, ConstSpan weight) {
  const Vector x = solve_least_squares(model, y, weight);
  FitWithResiduals fit{.residuals = model.compute_predictor(x, 0)};
  for (std::size_t local_index = 0; local_index < x.size(); ++local_index) {
    fit.line.variables.push_back(x[model.get_variable_index(0, local_index)]);
  }
  arrays::standardise(fit.residuals, 0, -1, fit.residuals);
  arrays::add_multiple(1, y, fit.residuals);
  const SampleSummary summary(fit.residuals, model.get_counts());
  fit.line.median = summary.median();
  fit.line.has_cluster = summary.has_cluster();
  fit.line.scale_estimate = estimate_scale(summary, fit.residuals, false);
  return fit;
}

// One huge response can leave least squares with residuals that are all rounding error. Weights
// from the response's own distance to its median exclude that row at once.
FitWithResiduals choose_robust_start(const LinearPredictorModel& model, ConstSpan y,
                                     const FitWithResiduals& least_squares_fit) {
  const SampleSummary summary(y, model.get_counts());
  const double scale_estimate = summary.estimate_scale();
  if (!(scale_estimate > 0 &&
        least_squares_fit.line.scale_estimate > max_spread_ratio * scale_estimate)) {
    return least_squares_fit;
  }
  const double median = summary.median();
  Vector weights(y.size());
  for (std::size_t i = 0; i < y.size(); ++i)
    weights[i] = 1 / (1 + square((y[i] - median) / scale_estimate));
  return fit_line(model, y, weights);
}

// Reweights with Cauchy's weights until the residuals stop shrinking.
FitWithResiduals fit_robust_line(const LinearPredictorModel& model, ConstSpan y,
                                 FitWithResiduals fit) {
  Vector weight(y.size());
  for (int pass = 0; pass < 20 && fit.line.scale_estimate > 0; ++pass) {
    const double width = 1.5 * fit.line.scale_estimate;
    for (std::size_t i = 0; i < y.size(); ++i) {
      weight[i] = 1 / (1 + square((fit.residuals[i] - fit.line.median) / width));
    }
    FitWithResiduals next = fit_line(model, y, weight);
    const bool shrinks = next.line.scale_estimate < 0.9 * fit.line.scale_estimate;
    if (next.line.scale_estimate < 1e-10 * fit.line.scale_estimate)
      break;  // it has found tied responses
    fit = std::move(next);
    if (!shrinks && pass > 0) break;
  }
  return fit;
}

bool has_gross_residual(const FitWithResiduals& fit) {
  const Interval range = arrays::finite_range(fit.residuals);
  const auto rows = static_cast<double>(fit.residuals.size());
  // One residual of this size moves least squares by about its standard error.
  return range.high - range.low > (10 + std::sqrt(rows)) * fit.line.scale_estimate;
}

}  // namespace

void PreliminaryFit::rescale(double unit) {
  for (LinearFit& line : linear_fits) {
    for (double& variable : line.variables) variable /= unit;
    line.median /= unit;
    line.scale_estimate /= unit;
  }
  arrays::standardise(residuals, 0, 1 / unit, residuals);
}

PreliminaryFit compute_preliminary_fit(const RegressionProblem& problem,
                                       const std::optional<Basis>& primary_basis) {
  const FamilyInfo& info = problem.family->info();
  const bool in_logs = info.equivariance != Equivariance::location_scale;
  const ConstSpan y = problem.response.y;
  const SampleSummary summary(y, problem.counts, in_logs);
  PreliminaryFit preliminary_fit{.mode = summary.find_mode()};
  if (in_logs) preliminary_fit.mode.value = std::exp(preliminary_fit.mode.value);

  if (!primary_basis) {
    preliminary_fit.origin = in_logs ? 0 : summary.median();
    preliminary_fit.linear_fits = {{{},
                                    summary.median() - preliminary_fit.origin,
                                    estimate_scale(summary, y, in_logs),
                                    summary.has_cluster()}};
    return preliminary_fit;
  }

  preliminary_fit.origin =
      in_logs || primary_basis->get_intercept_direction().empty() ? 0 : summary.median();
  Vector shifted(y.size());
  arrays::standardise(y, preliminary_fit.origin, 1, shifted);
  if (in_logs) arrays::log(shifted, shifted);
  const LinearPredictorModel model({primary_basis->make_predictor()}, y.size(), problem.counts,
                                   problem.execution);

  FitWithResiduals least_squares_line = fit_line(model, shifted, {});
  // Residuals at the level of rounding mean a perfect fit.
  const double size = std::max(std::abs(summary.quantile(0.1)), std::abs(summary.quantile(0.9)));
  const Interval range = arrays::finite_range(least_squares_line.residuals);
  if (range.high - range.low <= 64 * epsilon * (size + summary.estimate_scale()))
    least_squares_line.line.scale_estimate = 0;

  const bool gross = has_gross_residual(least_squares_line);
  const bool few = y.size() < min_rows_per_variable * model.get_dense_size();
  preliminary_fit.linear_fits = {least_squares_line.line};
  // A Laplace likelihood has one maximum, but outliers do not move it.
  const bool needs_robust_line =
      info.has_single_maximum ? gross && info.peak_power < 2 : gross || few;
  if (needs_robust_line && least_squares_line.line.scale_estimate > 0) {
    FitWithResiduals robust =
        fit_robust_line(model, shifted, choose_robust_start(model, shifted, least_squares_line));
    preliminary_fit.linear_fits.insert(
        gross ? preliminary_fit.linear_fits.begin() : preliminary_fit.linear_fits.end(),
        robust.line);
    if (gross) least_squares_line = std::move(robust);
  }
  preliminary_fit.residuals = std::move(least_squares_line.residuals);
  return preliminary_fit;
}

}  // namespace skewfit
