#include "inference/quasi_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "inference/bread.hpp"
#include "linalg/decomposition.hpp"
#include "model/index_scores.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The floor as a fraction of the pooled variance. The larger of two unbiased estimates is biased
// upwards, so that with a fraction of 1 joint tests on heavy-tailed claims reject 2% instead of 5%.
constexpr double floor_fraction = 0.9;

// An eigendecomposition cannot be interrupted, and takes about a quarter of a second at this size.
// Beyond it, the floor applies along the axes of the Cholesky basis.
constexpr std::size_t max_eigendecomposition_size = 500;

// The excess kurtosis of a gamma score, 6 / shape, times its information, which is the shape.
constexpr double gamma_kurtosis_factor = 6;
// Above this, the 97.5% quantile of Student's t is within 0.13% of the normal one.
constexpr double max_matched_df = 1000;

// The bread of the mean's variables, with the others held.
Bread condition_on_other_parameters(BlockArrowheadMatrix information, const CovarianceInputs& fit) {
  std::vector<bool> is_of_mean(information.size());
  for (const std::size_t variable : fit.quasi_likelihood_variables) is_of_mean[variable] = true;
  std::vector<SparseVector> pinned = fit.active_constraints;
  for (std::size_t variable = 0; variable < information.size(); ++variable) {
    if (is_of_mean[variable]) continue;
    if (variable < information.get_dense_size()) {
      pinned.push_back({{variable, 1}});
    } else {
      information.diagonal[variable - information.get_dense_size()] = 0;
    }
  }
  return {information, pinned};
}

double compute_quadratic_form(const BlockArrowheadMatrix& matrix, const SparseVector& vector) {
  Vector head(matrix.get_dense_size());
  for (const auto& [i, weight] : vector) {
    if (i < matrix.get_dense_size()) head[i] += weight;
  }
  double sum = 0;
  for (const auto& [i, weight] : vector) {
    const double cross = weight * arrays::dot(matrix.dense_columns.row(i), head);
    sum += i < matrix.get_dense_size()
               ? cross
               : 2 * cross + square(weight) * matrix.diagonal[i - matrix.get_dense_size()];
  }
  return sum;
}

// The ratio of the robust to the model-based variance of the overall mean, which is a Pearson
// statistic over the fitted dispersion. Without an intercept, the ratio of the traces.
double compute_pooled_ratio(const BlockArrowheadMatrix& score_products,
                            const BlockArrowheadMatrix& information, const CovarianceInputs& fit) {
  if (!fit.intercept_direction.empty()) {
    return compute_quadratic_form(score_products, fit.intercept_direction) /
           compute_quadratic_form(information, fit.intercept_direction);
  }
  const auto compute_trace = [&](const BlockArrowheadMatrix& matrix) {
    double trace = 0;
    for (const std::size_t i : fit.quasi_likelihood_variables) {
      trace += i < matrix.get_dense_size() ? matrix.dense_columns(i, i)
                                           : matrix.diagonal[i - matrix.get_dense_size()];
    }
    return trace;
  };
  return compute_trace(score_products) / compute_trace(information);
}

Eigendecomposition decompose_or_take_diagonal(const Matrix& symmetric) {
  if (symmetric.rows() <= max_eigendecomposition_size) return decompose_symmetric(symmetric);
  Eigendecomposition axes{Vector(symmetric.rows()), Matrix(symmetric.rows(), symmetric.rows())};
  for (std::size_t j = 0; j < symmetric.rows(); ++j) {
    axes.values[j] = symmetric(j, j);
    axes.vectors(j, j) = 1;
  }
  return axes;
}

// Raises each eigenvalue of `robust` relative to `model` to min_ratio at least.
void apply_floor(const Meat& model, double min_ratio, Meat& robust) {
  const Matrix whitening = compute_whitening(model.head);
  const Eigendecomposition ratios =
      decompose_or_take_diagonal(product(whitening, product(robust.head, transpose(whitening))));
  Matrix increments = product(ratios.vectors, product(whitening, model.head));
  for (std::size_t j = 0; j < increments.rows(); ++j) {
    const double shortfall = std::max(min_ratio - ratios.values[j], 0.0);
    arrays::standardise(increments.row(j), 0, std::sqrt(shortfall), increments.row(j));
  }
  arrays::add_multiple(1, cross_product(increments, increments).entries(), robust.head.entries());
  for (std::size_t level = 0; level < robust.diagonal.size(); ++level) {
    robust.diagonal[level] = std::max(robust.diagonal[level], min_ratio * model.diagonal[level]);
  }
}

// The largest absolute value of (values - centre) * factor. It is 1 if `values` is empty.
double compute_max_magnitude(ConstSpan values, double centre, double factor) {
  if (values.empty()) return 1;
  const Interval range = arrays::finite_range(values);
  return std::max(range.high - centre, centre - range.low) * std::abs(factor);
}

// For each row of `directions`, an upper bound on its absolute product with any row of the design
// of one predictor. A row of the design is nonzero in at most one column of each factor.
Vector bound_influences(const LinearPredictorModel& model, std::size_t predictor,
                        const Matrix& directions) {
  const Matrix coefficients = transpose(directions);
  // Columns with the same codes and values are mutually exclusive. Any other is its own group.
  std::map<std::pair<const void*, const void*>, Vector> group_bounds;
  std::size_t local_index = 0;
  const auto add_column = [&](const auto& column, double magnitude) {
    const void* source = &column;
    if (!column.codes.empty()) source = column.codes.data();
    Vector& maxima = group_bounds[{source, column.values.data()}];
    maxima.resize(directions.rows());
    const ConstSpan weights = coefficients.row(model.get_variable_index(predictor, local_index++));
    for (std::size_t s = 0; s < weights.size(); ++s) {
      maxima[s] = std::max(maxima[s], std::abs(weights[s]) * magnitude);
    }
  };
  for (const DenseColumn& column : model.get_predictors()[predictor].dense) {
    add_column(column, compute_max_magnitude(column.values, column.centre, column.factor));
  }
  for (const CodedColumns& block : model.get_predictors()[predictor].coded) {
    const double magnitude = compute_max_magnitude(block.values, 0, block.factor);
    for (std::size_t level = 0; level < block.size; ++level) add_column(block, magnitude);
  }
  Vector bounds(directions.rows());
  for (const auto& [group, maxima] : group_bounds) arrays::add_multiple(1, maxima, bounds);
  return bounds;
}

// A t distribution in q dimensions has Mardia's excess kurtosis 2 q (q + 2) / (df - 4).
double compute_matched_df(double unit_kurtosis, std::size_t contrast_count) {
  const auto dimension = static_cast<double>(contrast_count);
  return 4 + 2 * dimension * (dimension + 2) / (gamma_kurtosis_factor * unit_kurtosis);
}

}  // namespace

Covariance compute_quasi_covariance(const CovarianceInputs& fit, bool applies_floor) {
  const BlockArrowheadMatrix information = fit.information();
  const BlockArrowheadMatrix score_products = fit.score_products();
  const Bread conditional = condition_on_other_parameters(information, fit);
  const Meat model = conditional.get_inverse();
  Meat excess = conditional.compute_sandwich(score_products);
  if (applies_floor) {
    apply_floor(model, floor_fraction * compute_pooled_ratio(score_products, information, fit),
                excess);
  }
  arrays::add_multiple(-1, model.head.entries(), excess.head.entries());
  arrays::add_multiple(-1, model.diagonal, excess.diagonal);

  Covariance covariance = compute_model_covariance(fit);
  covariance.add(1, conditional.to_covariance(std::move(excess), fit.estimate_gradients));
  return covariance;
}

bool needs_kurtosis_df(const Fit& fit) {
  return std::ranges::none_of(fit.estimates, [](const ParameterEstimate& estimate) {
    return estimate.parameter == "power" && estimate.value < 2;
  });
}

// With influences a and informations w, the variance is V = sum w a^2, and the unit kurtosis is
// sum w a^4 / V^2 <= max a^2 / V.
bool is_kurtosis_negligible(const CovarianceInputs& fit, std::span<const SparseVector> slopes) {
  // With partitions, `index_scores` has only a sample of the rows.
  if (fit.sum_over_partitions || slopes.size() > Covariance::max_complete_rows) return false;
  const Matrix directions =
      condition_on_other_parameters(fit.information(), fit).compute_directions(slopes);
  const LinearPredictorModel model = fit.index_scores().model;
  std::size_t predictor = 0;
  while (model.get_predictors()[predictor].size() == 0 ||
         model.get_variable_index(predictor) != fit.quasi_likelihood_variables.front()) {
    ++predictor;
  }
  const Vector bounds = bound_influences(model, predictor, directions);
  for (std::size_t s = 0; s < slopes.size(); ++s) {
    if (slopes[s].empty()) continue;
    double variance = 0;
    for (const auto& [variable, weight] : slopes[s]) variance += weight * directions(s, variable);
    if (!(compute_matched_df(square(bounds[s]) / variance, 1) > max_matched_df)) return false;
  }
  return true;
}

double compute_kurtosis_df(const Fit& fit, double unit_kurtosis, std::size_t contrast_count) {
  const double matched_df = compute_matched_df(unit_kurtosis, contrast_count);
  if (!(matched_df <= max_matched_df)) return fit.residual_df;
  return std::max(1 / (1 / fit.residual_df + 1 / matched_df), 1.0);
}

}  // namespace skewfit
