#include "model/index_scores.hpp"

#include <algorithm>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Evaluating this as a row's value passes the derivatives of `terms` to `record`.
class DerivativeRecorder final : public RowTerms {
 public:
  using Record = std::function<void(RowRange, const TermDerivatives&)>;

  DerivativeRecorder(const RowTerms& terms, Record record)
      : terms_(terms), record_(std::move(record)) {}

  void compute_values(RowRange rows, std::span<TileBuffer> indices,
                      MutableSpan /*out*/) const override {
    compute_derivatives(rows, indices, [&](const TermDerivatives& tile) { record_(rows, tile); });
  }
  void compute_derivatives(RowRange rows, std::span<TileBuffer> indices,
                           const Receiver& receive) const override {
    terms_.compute_derivatives(rows, indices, receive);
  }

 private:
  const RowTerms& terms_;
  Record record_;
};

// Terms whose derivatives are given, so that LinearPredictorModel multiplies them by the designs.
// `fill` receives derivatives of 0.
class GivenDerivatives final : public RowTerms {
 public:
  using Fill = std::function<void(RowRange, const TermDerivatives&)>;

  GivenDerivatives(std::size_t predictor_count, Fill fill)
      : predictor_count_(predictor_count), fill_(std::move(fill)) {}

  void compute_values(RowRange /*rows*/, std::span<TileBuffer> /*indices*/,
                      MutableSpan out) const override {
    std::ranges::fill(out, 0);
  }
  void compute_derivatives(RowRange rows, std::span<TileBuffer> /*indices*/,
                           const Receiver& receive) const override {
    std::vector<TileBuffer> strips(1 + predictor_count_ + packed_size(predictor_count_));
    const TermDerivatives tile{strips[0], std::span(strips).subspan(1, predictor_count_),
                               std::span(strips).subspan(1 + predictor_count_)};
    fill_(rows, tile);
    receive(tile);
  }

 private:
  std::size_t predictor_count_;
  Fill fill_;
};

LinearPredictorModel::FixedMask get_held_mask(std::span<const Vector> scores) {
  LinearPredictorModel::FixedMask fixed_mask = 0;
  for (std::size_t k = 0; k < scores.size(); ++k) fixed_mask |= scores[k].empty() ? 1U << k : 0U;
  return fixed_mask;
}

// Minus the sum of the Hessians that `fill` gives.
BlockArrowheadMatrix sum_curvature(const LinearPredictorModel& model,
                                   std::span<const Vector> scores, GivenDerivatives::Fill fill) {
  Derivatives sums;
  model.compute_derivatives(Vector(model.size()), GivenDerivatives(scores.size(), std::move(fill)),
                            get_held_mask(scores), sums);
  return std::move(sums.negative_hessian);
}

std::vector<Vector> take_rows(const std::vector<Vector>& columns,
                              std::span<const std::size_t> rows) {
  std::vector<Vector> taken(columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (columns[k].empty()) continue;
    taken[k].reserve(rows.size());
    for (const std::size_t row : rows) taken[k].push_back(columns[k][row]);
  }
  return taken;
}

}  // namespace

IndexScores IndexScores::take(std::span<const std::size_t> rows) const {
  return {model.select_rows(rows, model.get_counts().take(rows)), take_rows(scores, rows),
          take_rows(weights, rows), variance_factors.take(rows), loadings};
}

IndexScores compute_index_scores(const LinearPredictorModel& model, ConstSpan x,
                                 const RowTerms& terms, LinearPredictorModel::FixedMask fixed_mask,
                                 WorkingWeights weights) {
  const std::size_t predictor_count = model.get_predictors().size();
  IndexScores result{model, std::vector<Vector>(predictor_count),
                     std::vector<Vector>(predictor_count)};
  for (std::size_t k = 0; k < predictor_count; ++k) {
    if ((fixed_mask >> k & 1U) != 0) continue;
    result.scores[k].resize(model.get_row_count());
    if (weights == WorkingWeights::curvature) result.weights[k].resize(model.get_row_count());
  }
  const auto record = [&](RowRange rows, const TermDerivatives& tile) {
    for (std::size_t k = 0; k < predictor_count; ++k) {
      if (result.scores[k].empty()) continue;
      std::copy_n(tile.gradient[k].begin(), rows.count, &result.scores[k][rows.first]);
      if (result.weights[k].empty()) continue;
      std::ranges::transform(tile.hessian[packed_index(k, k)].first(rows.count),
                             &result.weights[k][rows.first],
                             [](double second) { return std::max(-second, 0.0); });
    }
  };
  model.compute_row_values(x, DerivativeRecorder(terms, record));
  return result;
}

RowScores expand_scores(const LinearPredictorModel& model, std::span<const Vector> scores) {
  const auto fill = [&](RowRange rows, const TermDerivatives& tile) {
    for (std::size_t k = 0; k < scores.size(); ++k) {
      if (!scores[k].empty()) std::ranges::copy(rows.slice(scores[k]), tile.gradient[k].begin());
    }
  };
  return model.compute_row_scores(Vector(model.size()), GivenDerivatives(scores.size(), fill),
                                  get_held_mask(scores));
}

BlockArrowheadMatrix sum_score_products(const LinearPredictorModel& model,
                                        std::span<const Vector> scores) {
  return sum_curvature(model, scores, [&](RowRange rows, const TermDerivatives& tile) {
    for (std::size_t j = 0; j < scores.size(); ++j) {
      for (std::size_t k = 0; k <= j; ++k) {
        if (scores[j].empty() || scores[k].empty()) continue;
        const MutableSpan entry = tile.hessian[packed_index(j, k)].first(rows.count);
        arrays::multiply(rows.slice(scores[j]), rows.slice(scores[k]), entry);
        arrays::standardise(entry, 0, -1, entry);
      }
    }
  });
}

BlockArrowheadMatrix sum_working_information(const IndexScores& rows) {
  return sum_curvature(rows.model, rows.scores, [&](RowRange range, const TermDerivatives& tile) {
    for (std::size_t k = 0; k < rows.weights.size(); ++k) {
      const MutableSpan entry = tile.hessian[packed_index(k, k)].first(range.count);
      if (rows.weights[k].empty()) {
        std::ranges::fill(entry, -1);
      } else {
        arrays::standardise(range.slice(rows.weights[k]), 0, -1, entry);
      }
    }
  });
}

}  // namespace skewfit
