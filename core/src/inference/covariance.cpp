#include "inference/covariance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/interrupt.hpp"
#include "inference/bread.hpp"
#include "inference/information_inverse.hpp"
#include "inference/meat.hpp"
#include "numeric/working_unit.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Divides each slope by a power of 2 near its largest weight if its square could leave the range of
// a double, and returns those powers. Empty if every slope is in range.
Vector normalize_slopes(std::vector<SparseVector>& slopes) {
  Vector units;
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    double max_weight = 0;
    for (const auto& [variable, weight] : slopes[i])
      max_weight = std::max(max_weight, std::abs(weight));
    const double unit = choose_unit(max_weight);
    if (unit == 1) continue;
    units.resize(slopes.size(), 1);
    units[i] = unit;
    for (auto& [variable, weight] : slopes[i]) weight /= units[i];
  }
  return units;
}

// The covariance of the optimisation variables. Each factor level is u - multipliers . dense, where
// dense are the dense-block variables and u is the level's absorbed part. `parts` holds Cov(dense),
// Cov(u, dense) and Cov(u).
class VariableCovariance {
 public:
  VariableCovariance(const SchurComplement& schur, Meat parts)
      : multipliers_(schur.get_multipliers()), parts_(std::move(parts)), cross_(parts_.cross) {
    if (multipliers_.rows() == 0) return;
    arrays::add_multiple(-1, product(multipliers_, parts_.head).entries(), cross_.entries());
  }

  double operator()(std::size_t i, std::size_t j) const {
    const std::size_t head = multipliers_.columns();
    if (i < j) std::swap(i, j);
    if (j < head) return i < head ? parts_.head(i, j) : cross_(i - head, j);
    i -= head;
    j -= head;
    const double level_covariance =
        i == j ? parts_.diagonal[i] : (parts_.levels.rows() > 0 ? parts_.levels(i, j) : 0);
    return level_covariance - arrays::dot(cross_.row(i), multipliers_.row(j)) -
           arrays::dot(multipliers_.row(i), parts_.cross.row(j));
  }

  Covariance transform_to_estimates(std::vector<SparseVector> slopes,
                                    const InformationInverse& inverse) const {
    Covariance covariance;
    covariance.units = normalize_slopes(slopes);
    const auto compute_entry = [&](std::size_t a, std::size_t b) {
      double sum = 0;
      for (const auto& [i, left] : slopes[a]) {
        for (const auto& [j, right] : slopes[b]) sum += left * right * (*this)(i, j);
      }
      return sum;
    };
    const std::size_t size = slopes.size();
    std::int32_t rows = 0;
    for (std::size_t a = 0; a < size; ++a) {
      const bool is_level = !slopes[a].empty() && slopes[a][0].first >= multipliers_.columns();
      const bool has_row = !is_level || size <= Covariance::max_complete_rows;
      covariance.row_indices.push_back(has_row ? rows++ : Covariance::no_row);
      covariance.variances.push_back(compute_entry(a, a));
    }
    covariance.rows = Matrix(rows, size);
    for (std::size_t a = 0; a < size; ++a) {
      poll_interrupt();
      for (std::size_t b = 0; b < size && covariance.row_indices[a] != Covariance::no_row; ++b) {
        const bool is_known = b < a && covariance.row_indices[b] != Covariance::no_row;
        covariance.rows(covariance.row_indices[a], b) =
            is_known ? covariance.rows(covariance.row_indices[b], a) : compute_entry(a, b);
      }
    }
    inverse.invalidate_variances(slopes, covariance);
    return covariance;
  }

 private:
  const Matrix& multipliers_;
  Meat parts_;
  Matrix cross_;  // of each level with the dense block
};

}  // namespace

Covariance::Covariance(Matrix complete) : row_indices(complete.rows()), rows(std::move(complete)) {
  std::iota(row_indices.begin(), row_indices.end(), 0);
  for (std::size_t i = 0; i < rows.rows(); ++i) variances.push_back(rows(i, i));
}

double Covariance::operator()(std::size_t i, std::size_t j) const {
  return get_scaled(i, j) * get_unit(i) * get_unit(j);
}

double Covariance::get_std_error(std::size_t i) const {
  return std::sqrt(get_scaled(i, i)) * get_unit(i);
}

double Covariance::get_scaled(std::size_t i, std::size_t j) const {
  if (empty()) return not_a_number;
  if (i == j) return variances[i];
  if (row_indices[i] != no_row) return rows(row_indices[i], j);
  return row_indices[j] != no_row ? rows(row_indices[j], i) : not_a_number;
}

void Covariance::add(double factor, const Covariance& other) {
  for (std::size_t i = 0; i < variances.size(); ++i) {
    if (!std::isnan(other.variances[i])) variances[i] += factor * other.variances[i];
  }
  arrays::add_multiple(factor, other.rows.entries(), rows.entries());
}

void Covariance::scale_errors(ConstSpan factors) {
  for (std::size_t i = 0; i < variances.size(); ++i) {
    variances[i] *= square(factors[i]);
    if (row_indices[i] == no_row) continue;
    for (std::size_t j = 0; j < variances.size(); ++j)
      rows(row_indices[i], j) *= factors[i] * factors[j];
  }
}

Bread::Bread(const BlockArrowheadMatrix& bread, const std::vector<SparseVector>& pinned)
    : schur_(bread, bread.diagonal), inverse_(invert_information(schur_, pinned)) {}

Meat Bread::get_inverse() const {
  return {.head = inverse_.head,
          .cross = Matrix(schur_.get_multipliers().rows(), inverse_.head.rows()),
          .diagonal = schur_.get_inverse_diagonal()};
}

// In absorbed coordinates a row's score is dense - multipliers' level for the dense block, and
// level / D for u.
Meat Bread::compute_sandwich(const BlockArrowheadMatrix& score_products) const {
  const std::size_t head = inverse_.head.rows();
  const Matrix& multipliers = schur_.get_multipliers();
  Meat meat{Matrix(head, head), Matrix(multipliers.rows(), head), score_products.diagonal};
  std::ranges::copy(score_products.dense_columns.entries().first(head * head),
                    meat.head.entries().begin());
  std::ranges::copy(score_products.dense_columns.entries().subspan(head * head),
                    meat.cross.entries().begin());
  arrays::add_multiple(-1, cross_product(multipliers, meat.cross).entries(), meat.head.entries());
  for (std::size_t level = 0; level < multipliers.rows(); ++level) {
    arrays::add_multiple(-meat.diagonal[level], multipliers.row(level), meat.cross.row(level));
  }
  arrays::add_multiple(-1, cross_product(meat.cross, multipliers).entries(), meat.head.entries());
  for (std::size_t level = 0; level < multipliers.rows(); ++level) {
    const double inverse = schur_.get_inverse_diagonal()[level];
    arrays::standardise(meat.cross.row(level), 0, inverse, meat.cross.row(level));
    meat.diagonal[level] *= square(inverse);
  }
  meat.head = product(inverse_.head, product(meat.head, inverse_.head));
  meat.cross = product(meat.cross, inverse_.head);
  return meat;
}

Meat Bread::compute_sandwich(RowScores scores, const std::vector<Dependence>& dependence,
                             bool all_pairs) const {
  for (std::size_t j = 0; j < scores.dense_scores.size(); ++j) {
    poll_interrupt();
    for (std::size_t row = 0; row < scores.level.size(); ++row) {
      if (scores.level[row] < 0) continue;
      scores.dense_scores[j][row] -=
          schur_.get_multipliers()(scores.level[row], j) * scores.level_score[row];
    }
  }
  for (std::size_t row = 0; row < scores.level.size(); ++row) {
    if (scores.level[row] < 0) continue;
    scores.level_score[row] *= schur_.get_inverse_diagonal()[scores.level[row]];
  }
  Meat meat = compute_meat(scores, schur_.get_multipliers().rows(), dependence, all_pairs);
  meat.head = product(inverse_.head, product(meat.head, inverse_.head));
  meat.cross = product(meat.cross, inverse_.head);
  return meat;
}

Matrix Bread::compute_directions(std::span<const SparseVector> slopes) const {
  const std::size_t head = inverse_.head.rows();
  const Matrix& multipliers = schur_.get_multipliers();
  Matrix reduced(slopes.size(), head);
  Matrix directions(slopes.size(), head + multipliers.rows());
  for (std::size_t s = 0; s < slopes.size(); ++s) {
    for (const auto& [variable, weight] : slopes[s]) {
      if (variable < head) {
        reduced(s, variable) += weight;
      } else {
        arrays::add_multiple(-weight, multipliers.row(variable - head), reduced.row(s));
        directions(s, variable) += weight * schur_.get_inverse_diagonal()[variable - head];
      }
    }
  }
  const Matrix head_parts = product(reduced, inverse_.head);
  const Matrix level_parts = product(head_parts, transpose(multipliers));
  for (std::size_t s = 0; s < slopes.size(); ++s) {
    std::ranges::copy(head_parts.row(s), directions.row(s).begin());
    arrays::add_multiple(-1, level_parts.row(s), directions.row(s).subspan(head));
  }
  return directions;
}

Covariance Bread::to_covariance(Meat absorbed, const std::vector<SparseVector>& slopes) const {
  return VariableCovariance(schur_, std::move(absorbed)).transform_to_estimates(slopes, inverse_);
}

Covariance compute_model_covariance(const CovarianceInputs& fit) {
  const Bread information(fit.information(), fit.active_constraints);
  return information.to_covariance(information.get_inverse(), fit.estimate_gradients);
}

Covariance compute_sandwich_covariance(const CovarianceInputs& fit,
                                       const std::vector<Dependence>& dependence) {
  const Bread bread(fit.bread(), fit.active_constraints);
  const bool is_independent = dependence.front().group.empty() && dependence.front().lags == 0;
  const bool all_pairs = fit.estimate_gradients.size() <= Covariance::max_complete_rows;
  return bread.to_covariance(fit.score_products && is_independent
                                 ? bread.compute_sandwich(fit.score_products())
                                 : bread.compute_sandwich(fit.scores(), dependence, all_pairs),
                             fit.estimate_gradients);
}

// With slopes J, a row moves the estimates by J A^-1 score, and their inverse bread is V = J A^-1
// J'. So the row's score in the estimates is V^-1 J A^-1 score.
SandwichParts compute_sandwich_parts(const CovarianceInputs& fit) {
  const BlockArrowheadMatrix bread = fit.bread();
  const SchurComplement schur(bread, bread.diagonal);
  const Matrix inverse = invert_information(schur, fit.active_constraints).head;
  SandwichParts parts;
  for (std::size_t i = 0; i < fit.estimate_gradients.size(); ++i) {
    if (!fit.estimate_gradients[i].empty()) parts.estimates.push_back(i);
  }
  const std::size_t size = parts.estimates.size();

  Matrix influence(size, bread.size());
  parts.inverse_bread = Matrix(size, size);
  for (std::size_t a = 0; a < size; ++a) {
    Vector slope(bread.size());
    for (const auto& [variable, weight] : fit.estimate_gradients[parts.estimates[a]])
      slope[variable] += weight;
    std::ranges::copy(
        schur.back_substitute(product(inverse, schur.reduce_right_side(slope)), slope),
        influence.row(a).begin());
    for (std::size_t b = 0; b <= a; ++b) {
      parts.inverse_bread(a, b) = parts.inverse_bread(b, a) =
          evaluate(fit.estimate_gradients[parts.estimates[b]], influence.row(a));
    }
  }

  const Matrix change =
      transpose(product(ModifiedCholeskySolver(parts.inverse_bread).compute_inverse(), influence));
  const RowScores scores = fit.scores();
  parts.counts = scores.counts;
  parts.scores = Matrix(
      scores.dense_scores.empty() ? scores.level.size() : scores.dense_scores[0].size(), size);
  for (std::size_t row = 0; row < parts.scores.rows(); ++row) {
    for (std::size_t j = 0; j < scores.dense_scores.size(); ++j) {
      arrays::add_multiple(scores.dense_scores[j][row], change.row(j), parts.scores.row(row));
    }
    if (scores.level.empty() || scores.level[row] < 0) continue;
    arrays::add_multiple(scores.level_score[row],
                         change.row(bread.get_dense_size() + scores.level[row]),
                         parts.scores.row(row));
  }
  return parts;
}

}  // namespace skewfit
