#include "inference/corrected_sandwich.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/interrupt.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

Vector multiply_by_weights(ConstSpan values, ConstSpan weights) {
  Vector result(weights.begin(), weights.end());
  if (!values.empty()) arrays::multiply(values, weights, result);
  return result;
}

double get_diagonal(const BlockArrowheadMatrix& matrix, std::size_t i) {
  return i < matrix.get_dense_size() ? matrix.dense_columns(i, i)
                                     : matrix.diagonal[i - matrix.get_dense_size()];
}

// A robust criterion has more curvature on a row that it interpolates than on average, so imputed
// variances use the working information, scaled to the average of the bread.
Vector compute_curvature_ratios(const IndexScores& rows, const WorkingModel& working,
                                const BlockArrowheadMatrix& bread) {
  Vector ratios;
  for (const WorkingModel::Block& block : working.get_blocks()) {
    double information = 0;
    double curvature = 0;
    for (std::size_t own = 0; own < block.basis.columns() && rows.loadings.rows() == 0; ++own) {
      const std::size_t variable = rows.model.get_variable_index(block.predictor, own);
      information += get_diagonal(working.get_moments().information, variable);
      curvature += get_diagonal(bread, variable);
    }
    ratios.push_back(curvature > 0 ? information / curvature : 1);
  }
  return ratios;
}

// Degrees of freedom do not depend on a slope's scale, and a scale of 1 cannot overflow.
SparseVector normalize_slope(SparseVector slope) {
  double largest = 0;
  for (const auto& [variable, weight] : slope) largest = std::max(largest, std::abs(weight));
  for (auto& [variable, weight] : slope) weight /= largest;
  return slope;
}

// The estimates whose degrees of freedom are computed one by one, and the levels of the diagonal
// block.
//
// A level's estimate is its own part plus a function of the dense block. The former has its degrees
// of freedom from the level's rows, and the latter those of the mean of that function over all
// levels, which is the last contrast. The two combine by the Welch-Satterthwaite equation.
class EstimateContrasts {
 public:
  EstimateContrasts(const std::vector<SparseVector>& slopes, const Matrix& lean)
      : estimate_slopes_(slopes), head_(lean.columns()) {
    Vector mean_head_part(head_);
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      if (slopes[i].empty()) continue;
      if (slopes[i][0].first < head_) {
        head_estimates_.push_back(i);
        slopes_.push_back(normalize_slope(slopes[i]));
        continue;
      }
      level_estimates_.push_back(i);
      for (const auto& [variable, weight] : slopes[i]) {
        const double relative_weight = weight / slopes[i][0].second;
        if (variable < head_) {
          mean_head_part[variable] += relative_weight;
        } else {
          arrays::add_multiple(-relative_weight, lean.row(variable - head_), mean_head_part);
        }
      }
    }
    if (level_estimates_.empty()) return;
    SparseVector& last = slopes_.emplace_back();
    for (std::size_t j = 0; j < head_; ++j) last.emplace_back(j, mean_head_part[j]);
  }

  const std::vector<SparseVector>& get_slopes() const { return slopes_; }

  // Infinite for an estimate that has no standard error.
  Vector distribute_df(ConstSpan contrast_df, ConstSpan level_inverse_df,
                       const LinearPredictorModel& model, const WorkingModel& working) const {
    Vector df(estimate_slopes_.size(), infinity);
    for (std::size_t s = 0; s < head_estimates_.size(); ++s)
      df[head_estimates_[s]] = contrast_df[s];
    const auto& blocks = working.get_blocks();
    const auto block = std::ranges::find_if(
        blocks, [](const auto& each) { return each.diagonal_block.has_value(); });
    if (block == blocks.end()) return df;
    std::vector<std::optional<std::size_t>> own_index(model.size());
    for (std::size_t own = 0; own < block->basis.columns(); ++own) {
      own_index[model.get_variable_index(block->predictor, own)] = own;
    }
    const Matrix loadings = transpose(block->basis);
    for (const std::size_t i : level_estimates_) {
      const SparseVector& slope = estimate_slopes_[i];
      Vector head_part(block->get_rank());
      for (const auto& [variable, weight] : slope) {
        if (!own_index[variable]) continue;
        arrays::add_multiple(weight / slope[0].second, loadings.row(*own_index[variable]),
                             head_part);
      }
      const std::size_t level = slope[0].first - head_;
      // The variance of the dense block's part, relative to that of the level's own.
      const double ratio =
          arrays::dot(head_part, head_part) * working.get_moments().information.diagonal[level];
      df[i] = square(1 + ratio) / (level_inverse_df[level] + square(ratio) / contrast_df.back());
    }
    return df;
  }

 private:
  const std::vector<SparseVector>& estimate_slopes_;
  std::size_t head_;
  std::vector<SparseVector> slopes_;
  std::vector<std::size_t> head_estimates_;
  std::vector<std::size_t> level_estimates_;
};

void add_meat(double factor, const Meat& term, Meat& sum) {
  if (sum.head.rows() != term.head.rows() || sum.diagonal.size() != term.diagonal.size()) {
    sum = {Matrix(term.head.rows(), term.head.rows()), Matrix(term.cross.rows(), term.head.rows()),
           Vector(term.diagonal.size()), Matrix(term.levels.rows(), term.levels.rows())};
  }
  arrays::add_multiple(factor, term.head.entries(), sum.head.entries());
  arrays::add_multiple(factor, term.cross.entries(), sum.cross.entries());
  arrays::add_multiple(factor, term.diagonal, sum.diagonal);
  arrays::add_multiple(factor, term.levels.entries(), sum.levels.entries());
}

bool is_zero(const Meat& meat) {
  const auto is_nonzero = [](double entry) { return entry != 0; };
  return std::ranges::none_of(meat.head.entries(), is_nonzero) &&
         std::ranges::none_of(meat.diagonal, is_nonzero);
}

}  // namespace

void apply_sampling_weights(CovarianceInputs& fit) {
  fit.score_products = nullptr;
  if (!fit.scores) return;
  fit.scores = [unweighted = std::move(fit.scores)] {
    RowScores scores = unweighted();
    const Array<double> weights = std::exchange(scores.counts, {});
    for (Vector& column : scores.dense_scores) arrays::multiply(column, weights, column);
    if (!scores.level.empty()) arrays::multiply(scores.level_score, weights, scores.level_score);
    return scores;
  };
  if (!fit.index_scores) return;
  fit.index_scores = [unweighted = std::move(fit.index_scores)] {
    IndexScores rows = unweighted();
    rows.variance_factors = rows.model.get_counts();
    rows.model = LinearPredictorModel(rows.model.get_predictors(), rows.model.get_row_count(), {},
                                      rows.model.get_execution());
    for (std::size_t k = 0; k < rows.scores.size(); ++k) {
      if (rows.scores[k].empty()) continue;
      rows.scores[k] = multiply_by_weights(rows.scores[k], rows.variance_factors);
      rows.weights[k] = multiply_by_weights(rows.weights[k], rows.variance_factors);
    }
    return rows;
  };
}

// A kernel divides the degrees of freedom by the sum of its squared weights (Blackman and Tukey
// 1958), which for Bartlett's with m = lags + 1 is (2 m^2 + 1) / (3 m).
double limit_df(const Dependence& term, double df) {
  if (!term.group.empty()) return std::fmax(std::fmin(df, static_cast<double>(term.groups - 1)), 1);
  const auto width = static_cast<double>(term.lags + 1);
  return std::fmax(df * 3 * width / (2 * square(width) + 1), 1);
}

// What one way of grouping the rows gives. The matrices are in absorbed coordinates.
struct CorrectedSandwich::Term {
  Meat sandwich;
  Meat imputed;
  Vector contrast_df;
  Vector level_inverse_df;
};

CorrectedSandwich::CorrectedSandwich(const Fit& fit, std::vector<Dependence> dependence,
                                     bool is_newey_west)
    : CorrectedSandwich(fit, std::move(dependence), is_newey_west, fit.covariance_inputs.bread()) {}

CorrectedSandwich::CorrectedSandwich(const Fit& fit, std::vector<Dependence> dependence,
                                     bool is_newey_west, const BlockArrowheadMatrix& bread)
    : linear_(fit.covariance_inputs),
      dependence_(std::move(dependence)),
      is_newey_west_(is_newey_west),
      max_df_(fit.observation_count + 1 - static_cast<double>(fit.free_parameter_count)),
      rows_(linear_.index_scores()),
      working_(rows_,
               linear_.sum_over_partitions
                   ? request_working_moments(linear_.sum_over_partitions, rows_)
                   : sum_working_moments(rows_),
               fit.observation_count),
      curvature_ratios_(compute_curvature_ratios(rows_, working_, bread)),
      bread_(bread, linear_.active_constraints) {}

Matrix CorrectedSandwich::compute_directions(std::span<const SparseVector> slopes) const {
  Matrix directions = bread_.compute_directions(slopes);
  return rows_.loadings.rows() == 0 ? directions : product(directions, rows_.loadings);
}

// A series has no scores for its first rows.
LeverageAdjustment CorrectedSandwich::adjust_scores(const Dependence& term,
                                                    const ContrastDirections& contrasts) const {
  const bool has_single_rows = term.groups == term.group.size() && rows_.model.get_counts().empty();
  if (term.group.empty() || has_single_rows) return adjust_rows(rows_, working_, contrasts);
  return adjust_clusters(rows_, working_, contrasts,
                         std::span(term.group).last(rows_.model.get_row_count()), term.groups);
}

Meat CorrectedSandwich::compute_sandwich(const Dependence& term, std::vector<Vector> scores) const {
  const bool all_pairs = linear_.estimate_gradients.size() <= Covariance::max_complete_rows;
  if (is_newey_west_) return bread_.compute_sandwich(linear_.scores(), {term}, all_pairs);
  Dependence unscaled{.group = term.group, .groups = term.groups};
  const std::size_t row_count = rows_.model.get_row_count();
  if (rows_.loadings.rows() == 0) {
    if (!term.group.empty()) {
      unscaled.group = Array<std::int32_t>::borrow(std::span(term.group).last(row_count));
    }
    return bread_.compute_sandwich(expand_scores(rows_.model, scores), {unscaled}, all_pairs);
  }
  for (std::size_t k = 0; k < scores.size(); ++k)
    arrays::add_multiple(-1, rows_.scores[k], scores[k]);
  const RowScores changes = expand_scores(rows_.model, scores);
  RowScores adjusted = linear_.scores();
  for (std::size_t i = 0; i < rows_.loadings.rows(); ++i) {
    poll_interrupt();
    for (std::size_t j = 0; j < rows_.loadings.columns(); ++j) {
      if (rows_.loadings(i, j) == 0) continue;
      arrays::add_multiple(rows_.loadings(i, j), changes.dense_scores[j],
                           MutableSpan(adjusted.dense_scores[i]).last(row_count));
    }
  }
  return bread_.compute_sandwich(std::move(adjusted), {unscaled}, all_pairs);
}

CorrectedSandwich::Term CorrectedSandwich::compute_term(const Dependence& term,
                                                        const ContrastDirections& contrasts) const {
  ImputedVariances variances;
  for (std::size_t b = 0; b < curvature_ratios_.size(); ++b) {
    variances.independent.push_back(working_.get_blocks()[b].dispersion *
                                    square(curvature_ratios_[b]));
  }
  if (term.group.empty() && !is_newey_west_ && rows_.loadings.rows() == 0) {
    AdjustedRowSums sums =
        linear_.sum_over_partitions
            ? request_adjusted_rows(linear_.sum_over_partitions, rows_, working_, contrasts,
                                    variances.independent)
            : sum_adjusted_rows(rows_, working_, contrasts, variances.independent);
    return {bread_.compute_sandwich(sums.score_products), std::move(sums.imputed),
            sums.satterthwaite.compute_df(), std::move(sums.level_inverse_df)};
  }
  LeverageAdjustment adjustment = adjust_scores(term, contrasts);
  for (std::size_t b = 0; b < curvature_ratios_.size(); ++b) {
    variances.per_row.push_back(adjustment.cluster_covariances[b] * square(curvature_ratios_[b]));
  }
  return {compute_sandwich(term, std::move(adjustment.scores)),
          sum_imputed_variances(working_, adjustment.interpolated, variances),
          adjustment.satterthwaite.compute_df(), std::move(adjustment.level_inverse_df)};
}

Covariance CorrectedSandwich::compute_imputed_covariance(Meat imputed) const {
  const BlockArrowheadMatrix& information = working_.get_moments().information;
  if (rows_.loadings.rows() == 0) {
    return Bread(information, linear_.active_constraints)
        .to_covariance(std::move(imputed), linear_.estimate_gradients);
  }
  const Matrix to_scores = product(rows_.loadings, information.dense_columns);
  BlockArrowheadMatrix score_products;
  score_products.dense_columns = product(to_scores, product(imputed.head, transpose(to_scores)));
  return bread_.to_covariance(bread_.compute_sandwich(score_products), linear_.estimate_gradients);
}

CorrectedSandwich::Errors CorrectedSandwich::compute_errors() const {
  const EstimateContrasts estimates(linear_.estimate_gradients,
                                    bread_.get_schur_complement().get_multipliers());
  const ContrastDirections contrasts{compute_directions(estimates.get_slopes())};
  Errors errors{.df = Vector(linear_.estimate_gradients.size(), infinity)};
  Meat sandwich;
  Meat imputed;
  for (const Dependence& grouping : dependence_) {
    const Term term = compute_term(grouping, contrasts);
    const double sign = grouping.factor < 0 ? -1 : 1;
    add_meat(sign, term.sandwich, sandwich);
    add_meat(sign, term.imputed, imputed);
    if (sign < 0) continue;
    const Vector df =
        estimates.distribute_df(term.contrast_df, term.level_inverse_df, rows_.model, working_);
    for (std::size_t i = 0; i < df.size(); ++i) {
      errors.df[i] = std::min(errors.df[i], limit_df(grouping, std::fmin(df[i], max_df_)));
    }
  }
  errors.covariance = bread_.to_covariance(std::move(sandwich), linear_.estimate_gradients);
  errors.has_imputed_variance = !is_zero(imputed);
  if (errors.has_imputed_variance) {
    errors.covariance.add(1, compute_imputed_covariance(std::move(imputed)));
  }
  return errors;
}

Matrix CorrectedSandwich::compute_working_covariance(std::span<const SparseVector> slopes) const {
  const std::vector<Matrix> directions =
      working_.split_directions(rows_.model, compute_directions(slopes));
  Matrix covariance(slopes.size(), slopes.size());
  const std::size_t row_count = rows_.model.get_row_count();
  for (std::size_t b = 0; b < directions.size(); ++b) {
    for (std::size_t first = 0; first < row_count; first += tile_rows) {
      const RowRange range{first, std::min(tile_rows, row_count - first)};
      const Matrix influences =
          working_.load_tile(rows_, working_.get_blocks()[b], directions[b], range, true)
              .influences;
      arrays::add_multiple(1, product(influences, transpose(influences)).entries(),
                           covariance.entries());
    }
  }
  return covariance;
}

Vector CorrectedSandwich::compute_df(const ContrastDirections& contrasts) const {
  Vector smallest(contrasts.is_joint ? 1 : contrasts.directions.rows(), infinity);
  for (const Dependence& term : dependence_) {
    if (term.factor < 0) continue;
    const Vector df = adjust_scores(term, contrasts).satterthwaite.compute_df();
    for (std::size_t s = 0; s < df.size(); ++s) {
      smallest[s] = std::min(smallest[s], limit_df(term, std::fmin(df[s], max_df_)));
    }
  }
  return smallest;
}

Vector CorrectedSandwich::compute_df(std::span<const SparseVector> slopes) const {
  return compute_df(ContrastDirections{compute_directions(slopes)});
}

double CorrectedSandwich::compute_joint_df(std::span<const SparseVector> slopes) const {
  return compute_df(ContrastDirections{compute_directions(slopes), true}).front();
}

CumulantSums CorrectedSandwich::compute_mean_cumulants(std::span<const SparseVector> slopes) const {
  const auto& blocks = working_.get_blocks();
  const auto is_mean_block = [&](const WorkingModel::Block& block) {
    return block.basis.columns() > 0 && rows_.model.get_variable_index(block.predictor, 0) ==
                                            linear_.quasi_likelihood_variables.front();
  };
  const std::size_t block_index = std::ranges::find_if(blocks, is_mean_block) - blocks.begin();
  const Matrix directions = compute_directions(slopes);
  CumulantSums sums =
      linear_.sum_over_partitions
          ? request_cumulants(linear_.sum_over_partitions, working_, directions, block_index)
          : sum_cumulants(rows_, working_, directions, block_index);
  // A row's information is its working weight divided by this ratio.
  const double ratio = curvature_ratios_[block_index];
  arrays::standardise(sums.fourth_cumulants, 0, ratio, sums.fourth_cumulants);
  arrays::standardise(sums.level_kurtoses, 0, ratio, sums.level_kurtoses);
  sums.joint_kurtosis *= ratio;
  return sums;
}

// The kurtoses of independent parts combine as the reciprocals of degrees of freedom do.
Vector CorrectedSandwich::compute_kurtoses(const std::vector<SparseVector>& slopes) const {
  const EstimateContrasts estimates(slopes, bread_.get_schur_complement().get_multipliers());
  const CumulantSums sums = compute_mean_cumulants(estimates.get_slopes());
  Vector reciprocals(sums.variances.size(), infinity);
  for (std::size_t s = 0; s < reciprocals.size(); ++s) {
    if (sums.fourth_cumulants[s] > 0)
      reciprocals[s] = square(sums.variances[s]) / sums.fourth_cumulants[s];
  }
  Vector kurtoses =
      estimates.distribute_df(reciprocals, sums.level_kurtoses, rows_.model, working_);
  for (double& value : kurtoses) value = 1 / value;
  return kurtoses;
}

double CorrectedSandwich::compute_joint_kurtosis(std::span<const SparseVector> slopes) const {
  return compute_mean_cumulants(slopes).joint_kurtosis;
}

}  // namespace skewfit
