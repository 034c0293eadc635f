#include "model/regression_scores.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/exposure.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// A row keeps its full working weight while its score or its curvature is at least this fraction of
// the average. An ordinary row has one or the other, so its leverage does not depend on its
// residual.
constexpr double min_relative_contribution = 0.1;

bool varies_by_row(const Regression& model, std::size_t parameter) {
  return !model.is_constant(parameter) ||
         (!model.get_response().dispersion_factor.empty() &&
          model.info().parameters[parameter].exposure_exponent != 0);
}

Vector compute_parameter(const Regression& model, ConstSpan x, std::size_t parameter) {
  Vector values = model.get_predictor_model().compute_predictor(x, parameter);
  apply_inverse_link_in_place(model.get_link(parameter), values);
  const ParameterInfo& info = model.info().parameters[parameter];
  if (!model.get_response().dispersion_factor.empty() && info.exposure_exponent != 0) {
    apply_exposure(info, model.get_response().dispersion_factor, values);
  }
  return values;
}

// Adds exponent * log(parameter) to log_weights, unless the parameter is constant.
void add_log_power(const Regression& model, ConstSpan x, std::size_t parameter, double exponent,
                   Vector& log_weights) {
  if (!varies_by_row(model, parameter)) return;
  Vector values = compute_parameter(model, x, parameter);
  arrays::log(values, values);
  log_weights.resize(values.size());
  arrays::add_multiple(exponent, values, log_weights);
}

// Empty if every row has the same information about the main formula's predictor.
Vector compute_working_weights(const Regression& model, ConstSpan x) {
  const FamilyInfo& info = model.info();
  Vector weights;
  if (info.equivariance == Equivariance::mean_dispersion) {
    add_log_power(model, x, 0,
                  2 - model.get_parameters(x)[*info.find(ParameterRole::variance_power)], weights);
    add_log_power(model, x, *info.find(ParameterRole::dispersion), -1, weights);
  } else if (info.equivariance != Equivariance::scale) {
    add_log_power(model, x, 1, -2, weights);
  } else if (info.is_linear_exponential) {
    add_log_power(model, x, *info.find(ParameterRole::shape), 1, weights);
  }
  arrays::exp(weights, weights);
  return weights;
}

// Divides `values` by their mean, after replacing those that are not finite with 0.
void normalize_by_mean(const IndexScores& rows, double observation_count, Vector& values) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) values[i] = 0;
    sum += rows.get_count(i) * values[i];
  }
  if (sum > 0) arrays::standardise(values, 0, observation_count / sum, values);
}

// A row that a redescending criterion rejects has neither score nor curvature, and so no leverage,
// however extreme its predictors are. Compare the robustness-weighted leverages of Koller and
// Stahel (2011).
void downweight_rejected_rows(std::size_t predictor, Vector curvatures, double observation_count,
                              IndexScores& rows) {
  Vector& weights = rows.weights[predictor];
  Vector scores = rows.scores[predictor];
  weights.resize(scores.size(), 1);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    scores[i] = std::abs(scores[i]) / std::sqrt(weights[i]);
    curvatures[i] /= weights[i];
  }
  normalize_by_mean(rows, observation_count, scores);
  normalize_by_mean(rows, observation_count, curvatures);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double factor = std::max(scores[i], curvatures[i]) / min_relative_contribution;
    // The weight of a rejected row may have overflowed.
    weights[i] = factor > 0 ? weights[i] * std::min(factor, 1.0) : 0;
  }
}

}  // namespace

IndexScores compute_index_scores(const Regression& model, ConstSpan x,
                                 EvaluationSettings settings) {
  IndexScores result = compute_index_scores(
      model.linearise_predictors(x, true), x, *model.make_terms(x, settings, true),
      settings.fixed_mask,
      model.has_criterion() ? WorkingWeights::curvature : WorkingWeights::constant);
  std::vector<Vector> curvatures =
      std::exchange(result.weights, std::vector<Vector>(result.scores.size()));
  result.weights[model.info().primary_parameter()] = compute_working_weights(model, x);
  for (std::size_t k = 0; k < curvatures.size(); ++k) {
    if (curvatures[k].empty() || model.is_constant(k)) continue;
    downweight_rejected_rows(k, std::move(curvatures[k]), model.get_observation_count(), result);
  }
  return result;
}

}  // namespace skewfit
