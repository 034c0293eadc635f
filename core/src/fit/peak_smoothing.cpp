#include "fit/peak_smoothing.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/subspace.hpp"

namespace skewfit {
namespace {

// These three constants are calibrated by the rejection rates in validation/size/peaks.py.
constexpr double score_bandwidth_factor = 0.1;
constexpr double hessian_bandwidth_factor = 0.85;
constexpr double hessian_bandwidth_exponent = 0.45;  // below 1/2, for consistency at any power
// A scale above this multiple of the residual spread is due to outliers.
constexpr double max_scale_to_spread = 2;
// In working units, this exceeds the residual of any row that a fit puts on the peak.
constexpr double peak_shift = 1e-8;

}  // namespace

PeakBandwidths choose_peak_bandwidths(double power, double observation_count,
                                      std::size_t coefficient_count) {
  if (power >= 2) return {};
  const auto p = static_cast<double>(coefficient_count);
  const double n = observation_count;
  return {.score = power < min_regular_power ? score_bandwidth_factor * std::sqrt(p / n) : 0,
          .hessian = hessian_bandwidth_factor *
                     std::pow((p + std::log1p(n)) / n, hessian_bandwidth_exponent)};
}

PeakBandwidths choose_peak_bandwidths(const OptimizationProblem& optimization, ConstSpan x) {
  const Regression& model = optimization.get_model();
  const std::size_t coefficient_count =
      optimization.get_parameter_map().get_settings().is_fixed(0)
          ? 0
          : model.get_predictor_model().get_predictors()[0].size();
  const PeakBandwidths bandwidths = choose_peak_bandwidths(
      optimization.get_peak_power(x), model.get_observation_count(), coefficient_count);
  const double factor = bandwidths.hessian > 0 ? compute_bandwidth_factor(model, x) : 1;
  return {factor * bandwidths.score, factor * bandwidths.hessian};
}

// The working unit is an outlier-resistant spread of the residuals.
double compute_bandwidth_factor(const Regression& model, ConstSpan x) {
  if (!model.is_constant(1)) return 1;
  return std::min(1.0, max_scale_to_spread / std::exp(x[model.get_variable_index(1)]));
}

BlockArrowheadMatrix estimate_bread(const Regression& model, ConstSpan x,
                                    LinearPredictorModel::FixedMask fixed_mask,
                                    PeakBandwidths bandwidths,
                                    const std::vector<SparseVector>& pinned) {
  BlockArrowheadMatrix bread =
      model.compute_information(x, {fixed_mask, bandwidths.hessian}, Information::observed);
  Subspace free_directions(bread.get_dense_size());
  for (const SparseVector& function : pinned) free_directions.add_constraint(function);
  const SchurComplement schur(bread, bread.diagonal);
  if (std::ranges::none_of(bread.diagonal, [](double entry) { return entry < 0; }) &&
      !ModifiedCholeskySolver(free_directions.restrict(schur.get_matrix())).is_indefinite()) {
    return bread;
  }
  return model.compute_information(x, {fixed_mask, bandwidths.score}, Information::outer_product);
}

Vector resolve_rows_on_peak(const OptimizationProblem& optimization, Vector x) {
  const auto skew = optimization.info().find(ParameterRole::skew);
  if (!skew || optimization.get_peak_power(x) >= min_regular_power) return x;
  const double value = optimization.get_model().get_parameters(x)[*skew];
  // A positive skew widens the left side. A one-sided limit keeps its support bound.
  if (std::abs(value) != 1)
    optimization.get_parameter_map().shift_predictor(0, value > 0 ? peak_shift : -peak_shift, x);
  return x;
}

}  // namespace skewfit
