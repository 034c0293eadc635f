#include "model/row_accumulator.hpp"

#include <algorithm>

#include "simd/arrays.hpp"
#include "simd/gram.hpp"

namespace skewfit {
namespace {

constexpr TileBuffer ones = [] {
  TileBuffer strip{};
  strip.fill(1);
  return strip;
}();

bool is_fixed(LinearPredictorModel::FixedMask fixed_mask, std::size_t k) {
  return (fixed_mask >> k & 1U) != 0;
}

}  // namespace

LinearPredictorModel::RowAccumulator::RowAccumulator(const LinearPredictorModel& model, ConstSpan x)
    : model_(model), x_(x) {
  if (std::ranges::all_of(model.predictors_, &Predictor::is_constant)) return;
  std::size_t count = model.predictors_.size();
  for (const Predictor& predictor : model.predictors_) count += predictor.dense.size();
  buffers_ =
      std::make_unique_for_overwrite<TileBuffer[]>(count);  // NOLINT(modernize-avoid-c-arrays)
}

std::span<const TileBuffer> LinearPredictorModel::RowAccumulator::get_columns(std::size_t k) const {
  const Predictor& predictor = model_.predictors_[k];
  if (predictor.is_constant()) return {&ones, 1};
  return {buffers_.get() + model_.predictors_.size() + model_.offsets_[k].dense,
          predictor.dense.size()};
}

void LinearPredictorModel::RowAccumulator::load(RowRange rows) {
  rows_ = rows;
  for (std::size_t k = 0; buffers_ && k < model_.predictors_.size(); ++k) {
    if (!model_.predictors_[k].is_constant()) load_index(k);
  }
}

void LinearPredictorModel::RowAccumulator::load_index(std::size_t k) {
  const Predictor& predictor = model_.predictors_[k];
  const PredictorOffsets& offsets = model_.offsets_[k];
  const MutableSpan index = buffers_[k].first(rows_.count);
  buffers_[k].fill(predictor.base);
  if (!predictor.offset.empty()) {
    arrays::add_multiple(predictor.offset_factor, rows_.slice(predictor.offset), index);
  }

  for (std::size_t j = 0; j < predictor.dense.size(); ++j) {
    TileBuffer& column = buffers_[model_.predictors_.size() + offsets.dense + j];
    if (predictor.dense[j].is_ones()) {
      column = ones;
    } else {
      predictor.dense[j].fill(rows_, column.first(rows_.count));
    }
    std::fill(column.begin() + rows_.count, column.end(), 0);
    arrays::add_multiple(x_[offsets.dense + j], column.first(rows_.count), index);
  }

  for (std::size_t c = 0; c < predictor.coded.size(); ++c) {
    const CodedColumns& block = predictor.coded[c];
    const double* effects = x_.data() + offsets.coded[c];
    const std::int32_t* codes = block.codes.data() + rows_.first;
    TileBuffer effect;
    for (std::size_t i = 0; i < rows_.count; ++i) effect[i] = codes[i] < 0 ? 0 : effects[codes[i]];
    TileBuffer product;
    arrays::add_multiple(1, apply_block_values(block, effect, product).first(rows_.count), index);
  }
}

const TileBuffer& LinearPredictorModel::RowAccumulator::apply_block_values(
    const CodedColumns& block, const TileBuffer& weight, TileBuffer& product) const {
  if (block.values.empty()) return weight;
  const MutableSpan out = product.first(rows_.count);
  arrays::multiply(weight.first(rows_.count), rows_.slice(block.values), out);
  arrays::standardise(out, 0, block.factor, out);
  return product;
}

double LinearPredictorModel::RowAccumulator::compute_weighted_sum(const TileBuffer& values) const {
  const ConstSpan tile = values.first(rows_.count);
  return model_.counts_.empty() ? arrays::sum(tile)
                                : arrays::dot(tile, rows_.slice(model_.counts_));
}

void LinearPredictorModel::RowAccumulator::add(const TermDerivatives& terms, FixedMask fixed_mask,
                                               Derivatives& sums) const {
  const auto counted = [&](TileBuffer& strip) -> const TileBuffer& {
    const MutableSpan tile = strip.first(rows_.count);
    if (!model_.counts_.empty()) arrays::multiply(tile, rows_.slice(model_.counts_), tile);
    return strip;
  };
  const auto is_constant = [&](std::size_t k) { return model_.predictors_[k].is_constant(); };

  sums.value += compute_weighted_sum(terms.value);
  for (std::size_t a = 0; a < model_.predictors_.size(); ++a) {
    if (is_fixed(fixed_mask, a)) continue;
    if (is_constant(a)) {
      sums.gradient[model_.offsets_[a].dense] += compute_weighted_sum(terms.gradient[a]);
    } else {
      add_gradient(a, counted(terms.gradient[a]), sums.gradient);
    }
    for (std::size_t b = 0; b <= a; ++b) {
      if (is_fixed(fixed_mask, b)) continue;
      TileBuffer& weight = terms.hessian[packed_index(a, b)];
      if (is_constant(a) && is_constant(b)) {
        sums.negative_hessian.dense_columns(model_.offsets_[a].dense, model_.offsets_[b].dense) +=
            compute_weighted_sum(weight);
        continue;
      }
      add_dense_pairs(a, b, counted(weight), sums.negative_hessian);
      add_coded_pairs(a, b, weight, sums.negative_hessian);
      if (a != b) add_coded_pairs(b, a, weight, sums.negative_hessian);
    }
  }
}

void LinearPredictorModel::RowAccumulator::add_gradient(std::size_t k, const TileBuffer& slope,
                                                        Vector& gradient) const {
  const PredictorOffsets& offsets = model_.offsets_[k];
  add_cross_products({&ones, 1}, get_columns(k), slope, rows_.count,
                     {gradient.data() + offsets.dense, 0});
  for (std::size_t c = 0; c < offsets.coded.size(); ++c) {
    const CodedColumns& block = model_.predictors_[k].coded[c];
    TileBuffer product;
    const TileBuffer& weight = apply_block_values(block, slope, product);
    const std::int32_t* codes = block.codes.data() + rows_.first;
    double* sums = gradient.data() + offsets.coded[c];
    for (std::size_t i = 0; i < rows_.count; ++i) {
      if (codes[i] >= 0) sums[codes[i]] += weight[i];
    }
  }
}

void LinearPredictorModel::RowAccumulator::add_dense_pairs(std::size_t a, std::size_t b,
                                                           const TileBuffer& weight,
                                                           BlockArrowheadMatrix& hessian) const {
  // The Gram kernel is quickest with a single column on its left.
  if (get_columns(a).size() > get_columns(b).size()) std::swap(a, b);
  if (get_columns(a).empty()) return;
  add_cross_products(get_columns(a), get_columns(b), weight, rows_.count,
                     {&hessian.dense_columns(model_.offsets_[a].dense, model_.offsets_[b].dense),
                      hessian.get_dense_size()});
}

// Each coded block of a, against the dense columns of b and the blocks of b that come before it.
void LinearPredictorModel::RowAccumulator::add_coded_pairs(std::size_t a, std::size_t b,
                                                           const TileBuffer& weight,
                                                           BlockArrowheadMatrix& hessian) const {
  const std::size_t head = hessian.get_dense_size();
  const std::span<const TileBuffer> dense = get_columns(b);
  for (std::size_t c = 0; c < model_.offsets_[a].coded.size(); ++c) {
    const CodedColumns& block = model_.predictors_[a].coded[c];
    const std::size_t first = model_.offsets_[a].coded[c];
    const std::int32_t* codes = block.codes.data() + rows_.first;
    double* const corner = hessian.dense_columns.entries().data() + first * head;
    TileBuffer storage;
    const TileBuffer& weighted = apply_block_values(block, weight, storage);

    add_grouped_sums(dense, weighted, {codes, rows_.count},
                     {corner + model_.offsets_[b].dense, head});

    for (std::size_t d = 0; d < model_.offsets_[b].coded.size(); ++d) {
      const CodedColumns& other = model_.predictors_[b].coded[d];
      const std::size_t other_first = model_.offsets_[b].coded[d];
      if (other_first > first) continue;
      TileBuffer product;
      const TileBuffer& w = apply_block_values(other, weighted, product);
      const std::int32_t* other_codes = other.codes.data() + rows_.first;
      const bool in_diagonal_block = other_first >= head;
      double* const sums = in_diagonal_block ? hessian.diagonal.data() : corner + other_first;
      const std::size_t stride = in_diagonal_block ? 0 : head;
      for (std::size_t i = 0; i < rows_.count; ++i) {
        if (codes[i] >= 0 && other_codes[i] >= 0) sums[codes[i] * stride + other_codes[i]] += w[i];
      }
    }
  }
}

void LinearPredictorModel::RowAccumulator::write_scores(const TermDerivatives& terms,
                                                        FixedMask fixed_mask,
                                                        RowScores& scores) const {
  for (std::size_t k = 0; k < model_.predictors_.size(); ++k) {
    if (is_fixed(fixed_mask, k)) continue;
    const PredictorOffsets& offsets = model_.offsets_[k];
    const TileBuffer& slope = terms.gradient[k];
    for (std::size_t j = 0; j < get_columns(k).size(); ++j) {
      arrays::multiply(
          slope.first(rows_.count), get_columns(k)[j].first(rows_.count),
          MutableSpan(scores.dense_scores[offsets.dense + j]).subspan(rows_.first, rows_.count));
    }
    for (std::size_t c = 0; c < offsets.coded.size(); ++c) {
      const CodedColumns& block = model_.predictors_[k].coded[c];
      TileBuffer product;
      const TileBuffer& score = apply_block_values(block, slope, product);
      for (std::size_t i = 0, row = rows_.first; i < rows_.count; ++i, ++row) {
        if (block.codes[row] < 0) continue;
        const bool in_diagonal_block = offsets.coded[c] >= model_.dense_size_;
        (in_diagonal_block ? scores.level_score
                           : scores.dense_scores[offsets.coded[c] + block.codes[row]])[row] =
            score[i];
      }
    }
  }
}

}  // namespace skewfit
