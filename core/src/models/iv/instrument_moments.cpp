#include "models/iv/instrument_moments.hpp"

#include <algorithm>
#include <cmath>

#include "base/interrupt.hpp"
#include "inference/meat.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// An instrument is redundant if less than this fraction of its norm is left by the columns before
// it.
constexpr double collinearity_tolerance = 1e-10;

void scale_to_unit_norm(MutableSpan column) {
  const Interval range = arrays::finite_range(column);
  const double max_magnitude = std::max(-range.low, range.high);
  if (max_magnitude == 0) return;
  arrays::standardise(column, 0, 1 / max_magnitude, column);  // so that the squares stay in range
  arrays::standardise(column, 0, 1 / std::sqrt(arrays::dot(column, column)), column);
}

// Modified Gram-Schmidt. A norm of 1 stands for a column before anything was partialled out of it.
std::vector<Vector> orthonormalize(std::vector<Vector> columns) {
  std::vector<Vector> basis;
  for (Vector& column : columns) {
    poll_interrupt();
    for (const Vector& earlier : basis) {
      arrays::add_multiple(-arrays::dot(earlier, column), earlier, column);
    }
    if (arrays::dot(column, column) <= square(collinearity_tolerance)) continue;
    scale_to_unit_norm(column);
    basis.push_back(std::move(column));
  }
  return basis;
}

}  // namespace

void multiply_by_root_weights(ConstSpan weights, MutableSpan column) {
  for (std::size_t i = 0; i < weights.size(); ++i) column[i] *= std::sqrt(weights[i]);
}

Matrix InstrumentMoments::compute_covariance(ConstSpan a, ConstSpan b) const {
  const std::size_t k = get_instrument_count();
  Matrix result(k, k);
  for (std::size_t row = 0; row < covariance.rows(); ++row) {
    for (std::size_t column = 0; column < b.size(); ++column) {
      arrays::add_multiple(a[row / k] * b[column], covariance.row(row).subspan(column * k, k),
                           result.row(row % k));
    }
  }
  return result;
}

InstrumentMoments compute_instrument_moments(const FirstStage& included,
                                             std::vector<Vector> columns,
                                             std::vector<Vector> instruments, ConstSpan weights,
                                             std::vector<Dependence> dependence) {
  for (Vector& instrument : instruments) scale_to_unit_norm(instrument);
  for (std::vector<Vector>* group : {&columns, &instruments}) {
    included.partial_out(*group);
    for (Vector& column : *group) multiply_by_root_weights(weights, column);
  }
  instruments = orthonormalize(std::move(instruments));

  const std::size_t row_count = columns.front().size();
  InstrumentMoments moments{.sums = Matrix(instruments.size(), columns.size()),
                            .column_products = Matrix(columns.size(), columns.size()),
                            .unit_count = static_cast<double>(row_count),
                            .residual_df = static_cast<double>(row_count - included.get_rank())};
  RowScores scores;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    for (std::size_t j = 0; j < instruments.size(); ++j) {
      Vector& score = scores.dense_scores.emplace_back(row_count);
      arrays::multiply(instruments[j], columns[c], score);
      moments.sums(j, c) = arrays::sum(score);
    }
    for (std::size_t other = 0; other < columns.size(); ++other) {
      moments.column_products(c, other) = arrays::dot(columns[c], columns[other]);
    }
  }
  // Terms within clusters use none of the clusters' degrees of freedom, but the intercept may. The
  // test applies its own correction, so the factors G / (G - 1) are removed.
  for (Dependence& term : dependence) {
    term.factor = std::copysign(1.0, term.factor);
    if (term.groups == 0 || static_cast<double>(term.groups) >= moments.unit_count) continue;
    moments.unit_count = static_cast<double>(term.groups);
    moments.residual_df = std::min(moments.residual_df, moments.unit_count - 1);
  }
  moments.covariance = compute_meat(scores, 0, dependence, false).head;
  return moments;
}

}  // namespace skewfit
