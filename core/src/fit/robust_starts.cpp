#include "fit/robust_starts.hpp"

#include <algorithm>
#include <cmath>

#include "fit/continuation.hpp"
#include "fit/least_trimmed_squares.hpp"
#include "fit/start_generator.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// A row whose fitted log mean is this far above the median has an extreme predictor value.
constexpr double max_index_distance = 50;

// `line` holds the variables of the mean's predictor.
void remove_leverage_points(const LinearPredictorModel& indices, ConstSpan line,
                            std::vector<std::size_t>& rows) {
  Vector x(indices.size());
  for (std::size_t j = 0; j < line.size(); ++j) x[indices.get_variable_index(0, j)] = line[j];
  const Vector index = indices.compute_predictor(x, 0);
  const double median = estimate_quantile(index, indices.get_counts(), 0.5);
  std::erase_if(rows, [&](std::size_t row) { return index[row] > median + max_index_distance; });
}

// Zeros rule out a regression of log y. The start is the MLE without the positive values whose
// logarithms lie far above a resistant fit to the positive rows.
Vector fit_trimmed_likelihood(const OptimizationProblem& optimization) {
  const Regression& model = optimization.get_model();
  const LinearPredictorModel& indices = model.get_predictor_model();
  const ConstSpan y = model.get_response().y;
  std::vector<std::size_t> kept;
  std::vector<std::size_t> above_zero;
  Vector logs;
  for (std::size_t i = 0; i < y.size(); ++i) {
    (y[i] > 0 ? above_zero : kept).push_back(i);
    if (y[i] > 0) logs.push_back(std::log(model.to_working_units(y[i])));
  }
  const Predictor& mean = indices.get_predictors()[0];
  const Predictor columns =
      !mean.is_constant() && logs.size() > 5 * mean.size() ? mean : Predictor::constant();
  const LinearPredictorModel alone({columns.select_rows(above_zero)}, logs.size(),
                                   indices.get_counts().take(above_zero), indices.get_execution());
  const ResistantLine fit = columns.is_constant() ? fit_resistant_location(logs, alone.get_counts())
                                                  : fit_resistant_line(alone, logs);
  for (std::size_t j = 0; j < logs.size(); ++j) {
    if (fit.residuals[j] <= fit.line.median + 2.5 * fit.line.scale_estimate)
      kept.push_back(above_zero[j]);
  }
  if (!columns.is_constant()) remove_leverage_points(indices, fit.line.variables, kept);
  std::ranges::sort(kept);

  const OptimizationProblem trimmed =
      optimization.with_model(model.select_rows(kept, indices.get_counts().take(kept)));
  const StartGenerator starts(trimmed);
  const Vector first = starts.make_start(starts.get_shapes().front());
  const LocalOptimum optimum =
      run_continuation(trimmed, first, optimization.get_parameter_map().get_settings());
  return optimum.termination == Termination::undefined ? first : optimum.x;
}

}  // namespace

std::vector<Vector> make_robust_starts(const OptimizationProblem& optimization) {
  const StartGenerator starts(optimization);
  if (optimization.info().equivariance == Equivariance::mean_dispersion) {
    Vector trimmed = fit_trimmed_likelihood(optimization);
    const Interval range = arrays::finite_range(
        optimization.get_model().get_predictor_model().compute_predictor(trimmed, 0));
    if (range.high - range.low < max_index_distance) return {std::move(trimmed)};
    // The criterion may be undefined at so extreme a mean, so a constant mean is tried next.
    return {std::move(trimmed), starts.make_start(starts.get_shapes().front())};
  }
  std::vector<Vector> points;
  for (const ParameterVector& shapes : starts.get_shapes())
    points.push_back(starts.make_start(shapes));
  return points;
}

}  // namespace skewfit
