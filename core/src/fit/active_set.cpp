#include "fit/active_set.hpp"

#include <algorithm>
#include <cmath>

namespace skewfit {

std::optional<OptimizationProblem> make_active_set_problem(const OptimizationProblem& optimization,
                                                           ConstSpan x,
                                                           EvaluationSettings settings) {
  const Regression& model = optimization.get_model();
  const LinearPredictorModel& indices = model.get_predictor_model();
  const std::size_t rows = indices.get_row_count();
  // A fitted line is off by about sqrt(variables / rows) scales, so this is several times as far.
  const auto active_row_count =
      static_cast<std::size_t>(6 * std::sqrt(static_cast<double>(rows * indices.size())));
  if (4 * active_row_count > rows || indices.size() > indices.get_dense_size() ||
      model.is_iid_sample() || !model.get_response().is_complete() || model.has_criterion()) {
    return std::nullopt;
  }

  if (model.has_nonlinear_term())
    return make_active_set_problem(optimization.with_model(model.linearise_at(x)), x, settings);

  Vector distance = model.compute_residuals(x);
  for (double& residual : distance) residual = std::abs(residual);
  Vector far_counts = distance;
  std::ranges::nth_element(far_counts,
                           far_counts.begin() + static_cast<std::ptrdiff_t>(active_row_count));
  const double band = far_counts[active_row_count];
  std::vector<std::size_t> active_rows;
  for (std::size_t i = 0; i < rows; ++i) {
    if (distance[i] <= band) active_rows.push_back(i);
    far_counts[i] =
        distance[i] <= band ? 0 : (indices.get_counts().empty() ? 1 : indices.get_counts()[i]);
  }

  Regression kept = model.select_rows(active_rows, indices.get_counts().take(active_rows));
  QuadraticSurrogate surrogate{
      .expansion_point = {x.begin(), x.end()},
      .observations = model.get_observation_count() - kept.get_observation_count(),
      .trust_radius = 2 * band};
  const LinearPredictorModel far(indices.get_predictors(), rows, std::move(far_counts),
                                 indices.get_execution());
  far.compute_derivatives(x, *model.make_terms(x, {settings.fixed_mask}, true), settings.fixed_mask,
                          surrogate.local);
  return optimization.with_model(std::move(kept),
                                 std::make_shared<const QuadraticSurrogate>(std::move(surrogate)));
}

}  // namespace skewfit
