#include "models/series/lag_product.hpp"

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

double evaluate_displacement(const LagProduct::Displacement& displacement, ConstSpan x) {
  return displacement.at_zero + evaluate(displacement.slope, x);
}

}  // namespace

// The sum of dbeta[c] x[t, c].
Vector LagProduct::combine_columns(ConstSpan x) const {
  Vector sum(columns_.front().values.size());
  for (const Column& column : columns_) {
    arrays::add_multiple(evaluate_displacement(column.displacement, x), column.values, sum);
  }
  return sum;
}

// factor * the sum of dphi[j] series[t - j].
Vector LagProduct::apply_lag_filter(ConstSpan series, ConstSpan x) const {
  Vector sum(rows_);
  for (const Lag& lag : lags_) {
    arrays::add_multiple(factor_ * evaluate_displacement(lag.displacement, x),
                         series.subspan(lag.first_row, rows_), sum);
  }
  return sum;
}

Predictor LagProduct::linearise_predictor(Predictor linear, ConstSpan x, bool slopes) const {
  const Vector series = combine_columns(x);
  Vector offset = apply_lag_filter(series, x);
  if (!linear.offset.empty()) arrays::add_multiple(linear.offset_factor, linear.offset, offset);

  if (slopes) {
    std::vector<Vector> dense(linear.dense.size());
    const auto add = [&](const SparseVector& slope, double factor, ConstSpan values) {
      for (const auto& [i, weight] : slope) {
        if (dense[i].empty()) {
          dense[i].resize(rows_);
          linear.dense[i].fill({0, rows_}, dense[i]);
        }
        arrays::add_multiple(factor * weight, values, dense[i]);
      }
      arrays::add_multiple(-factor * evaluate(slope, x), values, offset);
    };
    for (const Lag& lag : lags_) {
      add(lag.displacement.slope, factor_, ConstSpan(series).subspan(lag.first_row, rows_));
    }
    for (const Column& column : columns_)
      add(column.displacement.slope, 1, apply_lag_filter(column.values, x));
    for (std::size_t i = 0; i < dense.size(); ++i) {
      if (!dense[i].empty()) linear.dense[i] = {.values = std::move(dense[i])};
    }
  }
  linear.offset = std::move(offset);
  linear.offset_factor = 1;
  return linear;
}

void LagProduct::add_curvature(ConstSpan scores, BlockArrowheadMatrix& curvature) const {
  for (const Lag& lag : lags_) {
    for (const Column& column : columns_) {
      const double sum =
          factor_ * arrays::dot(scores, ConstSpan(column.values).subspan(lag.first_row, rows_));
      for (const auto& [a, left] : column.displacement.slope) {
        for (const auto& [b, right] : lag.displacement.slope) {
          curvature.dense_columns(a, b) -= sum * left * right;
          curvature.dense_columns(b, a) -= sum * left * right;
        }
      }
    }
  }
}

}  // namespace skewfit
