#include "inference/working_correlation.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "numeric/special.hpp"
#include "simd/arrays.hpp"
#include "skewfit/distribution.hpp"

namespace skewfit {
namespace {

// Bounds the cost of a draw, which is proportional to the order.
constexpr std::size_t max_order = 30;
// Sets the draws of the random effects apart from those of the rows.
constexpr std::uint64_t random_effect_purpose = 0x65666665;

// Over the ordered pairs of distinct rows in the same group.
struct PairSums {
  double product_sum = 0;
  double pair_count = 0;

  double compute_correlation() const { return pair_count > 0 ? product_sum / pair_count : 0; }
};

PairSums sum_pairs(const Dependence& term, ConstSpan values) {
  Vector sums(term.groups);
  Vector sizes(term.groups);
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums[term.group[i]] += values[i];
    ++sizes[term.group[i]];
  }
  return {arrays::dot(sums, sums) - arrays::dot(values, values),
          arrays::dot(sizes, sizes) - static_cast<double>(values.size())};
}

}  // namespace

WorkingCorrelation::WorkingCorrelation(std::span<const Dependence> terms, Vector residuals) {
  const auto row_count = static_cast<double>(residuals.size());
  const double mean = arrays::sum(residuals) / row_count;
  const double variance = arrays::sum_of_squares(residuals, mean) / row_count;
  if (!(variance > 0)) return;
  arrays::standardise(residuals, mean, 1 / std::sqrt(variance), residuals);
  if (terms[0].group.empty()) {
    estimate_autoregression(std::min({terms[0].lags, max_order, residuals.size() - 1}), residuals);
  } else {
    estimate_random_effects(terms, residuals);
  }
}

// With two groupings, the third term is their intersection, whose pairs share all three effects.
void WorkingCorrelation::estimate_random_effects(std::span<const Dependence> terms,
                                                 ConstSpan standardized) {
  const PairSums shared = terms.size() == 3 ? sum_pairs(terms[2], standardized) : PairSums{};
  double total_variance = 0;
  for (const Dependence& term : terms) {
    const PairSums all = sum_pairs(term, standardized);
    const PairSums exclusive{all.product_sum - shared.product_sum,
                             all.pair_count - shared.pair_count};
    const double estimate = effects_.size() < 2 ? exclusive.compute_correlation()
                                                : shared.compute_correlation() - total_variance;
    const double variance = std::clamp(estimate, 0.0, std::max(1 - total_variance, 0.0));
    effects_.push_back({term.group, term.groups, variance});
    total_variance += variance;
  }
  predictors_[0].error_variance = std::max(1 - total_variance, 0.0);
}

// The Yule-Walker equations, by the Levinson-Durbin recursion. Their solution is stationary.
void WorkingCorrelation::estimate_autoregression(std::size_t order, ConstSpan standardized) {
  const std::size_t row_count = standardized.size();
  Vector autocorrelations{1};
  for (std::size_t lag = 1; lag <= order; ++lag) {
    autocorrelations.push_back(
        arrays::dot(standardized.subspan(lag), standardized.first(row_count - lag)) /
        static_cast<double>(row_count));
    const LagPredictor previous = predictors_.back();
    double partial = autocorrelations[lag];
    for (std::size_t j = 1; j < lag; ++j) {
      partial -= previous.coefficients[j - 1] * autocorrelations[lag - j];
    }
    partial /= previous.error_variance;
    LagPredictor next{previous.coefficients, previous.error_variance * (1 - square(partial))};
    for (std::size_t j = 1; j < lag; ++j) {
      next.coefficients[j - 1] -= partial * previous.coefficients[lag - j - 1];
    }
    next.coefficients.push_back(partial);
    predictors_.push_back(std::move(next));
  }
}

void WorkingCorrelation::draw_normals(std::uint64_t seed, std::uint64_t replicate,
                                      MutableSpan values) const {
  Distribution("normal", {}, {.threads = 1}).sample(seed, values, replicate);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const LagPredictor& predictor = predictors_[std::min(i, predictors_.size() - 1)];
    values[i] *= std::sqrt(predictor.error_variance);
    for (std::size_t j = 0; j < predictor.coefficients.size(); ++j) {
      values[i] += predictor.coefficients[j] * values[i - j - 1];
    }
  }
  for (std::size_t k = 0; k < effects_.size(); ++k) {
    RandomStream stream({seed, replicate, random_effect_purpose}, k);
    Vector draws(effects_[k].group_count);
    for (double& draw : draws) {
      draw = std::sqrt(effects_[k].variance) * normal_quantile(stream.draw_uniform());
    }
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += draws[effects_[k].groups[i]];
  }
}

}  // namespace skewfit
