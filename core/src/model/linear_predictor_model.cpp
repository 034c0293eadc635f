#include "model/linear_predictor_model.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "base/parallel.hpp"
#include "model/row_accumulator.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Below this many columns a dense factorisation costs no more than the Schur complement.
constexpr std::size_t min_diagonal_block_size = 32;
// Each Newton step factorises a matrix of this order.
constexpr std::size_t max_dense_size = 4000;

// A chunk must be long enough to amortise starting a thread. Each chunk has its own partial sums.
constexpr std::size_t min_chunk_rows = 32 * tile_rows;
constexpr std::size_t max_chunk_count = 64;
constexpr std::size_t max_partial_sum_count = std::size_t{1} << 23U;

void clear(Derivatives& sums, std::size_t head, std::size_t size) {
  sums.value = 0;
  sums.gradient.assign(size, 0);
  if (sums.negative_hessian.get_dense_size() != head || sums.negative_hessian.size() != size) {
    sums.negative_hessian = BlockArrowheadMatrix(head, size - head);
  } else {
    std::ranges::fill(sums.negative_hessian.dense_columns.entries(), 0);
    std::ranges::fill(sums.negative_hessian.diagonal, 0);
  }
}

void add(const Derivatives& part, Derivatives& sums) {
  sums.value += part.value;
  arrays::add_multiple(1, part.gradient, sums.gradient);
  arrays::add_multiple(1, part.negative_hessian.dense_columns.entries(),
                       sums.negative_hessian.dense_columns.entries());
  arrays::add_multiple(1, part.negative_hessian.diagonal, sums.negative_hessian.diagonal);
}

// Symmetrises a Hessian that has each entry on one side of the diagonal, and negates it.
void symmetrise_and_negate(BlockArrowheadMatrix& hessian) {
  for (std::size_t i = 0; i < hessian.get_dense_size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      hessian.dense_columns(j, i) = hessian.dense_columns(i, j) += hessian.dense_columns(j, i);
    }
  }
  for (double& entry : hessian.dense_columns.entries()) entry = -entry;
  for (double& entry : hessian.diagonal) entry = -entry;
}

}  // namespace

LinearPredictorModel::LinearPredictorModel(std::vector<Predictor> predictors, std::size_t rows,
                                           Array<double> counts, Execution execution)
    : predictors_(std::move(predictors)),
      offsets_(predictors_.size()),
      row_count_(rows),
      counts_(std::move(counts)),
      execution_(std::move(execution)) {
  const CodedColumns* diagonal_block = nullptr;
  for (std::size_t k = 0; k < predictors_.size(); ++k) {
    offsets_[k].dense = dense_size_;
    dense_size_ += predictors_[k].dense.size();
    for (const CodedColumns& block : predictors_[k].coded) {
      if (block.size >=
          (diagonal_block != nullptr ? diagonal_block->size + 1 : min_diagonal_block_size))
        diagonal_block = &block;
    }
  }
  std::size_t* diagonal_offset = nullptr;
  for (std::size_t k = 0; k < predictors_.size(); ++k) {
    offsets_[k].coded.reserve(predictors_[k].coded.size());
    for (const CodedColumns& block : predictors_[k].coded) {
      std::size_t& block_offset = offsets_[k].coded.emplace_back(dense_size_);
      if (&block == diagonal_block) diagonal_offset = &block_offset;
      if (&block != diagonal_block) dense_size_ += block.size;
    }
  }
  if (diagonal_offset != nullptr) *diagonal_offset = dense_size_;
  size_ = dense_size_ + (diagonal_block != nullptr ? diagonal_block->size : 0);
  if (dense_size_ > max_dense_size) {
    throw_input_error(
        "the model has {} coefficients besides those of its widest factor; the limit is {}",
        dense_size_, max_dense_size);
  }

  const std::size_t entries = std::max<std::size_t>(1, size_ * dense_size_);
  const std::size_t chunk_limit =
      std::clamp<std::size_t>(max_partial_sum_count / entries, 2, max_chunk_count);
  const std::size_t requested =
      std::clamp<std::size_t>(rows / std::max(min_chunk_rows, 4 * size_), 1, chunk_limit);
  chunk_rows_ = (rows / requested / tile_rows + 1) * tile_rows;
  chunk_count_ = std::max<std::size_t>(1, (rows + chunk_rows_ - 1) / chunk_rows_);
}

std::size_t LinearPredictorModel::get_variable_index(std::size_t predictor,
                                                     std::size_t local_index) const {
  const Predictor& of = predictors_[predictor];
  if (local_index < of.dense.size()) return offsets_[predictor].dense + local_index;
  local_index -= of.dense.size();
  std::size_t block = 0;
  for (; local_index >= of.coded[block].size; ++block) local_index -= of.coded[block].size;
  return offsets_[predictor].coded[block] + local_index;
}

void LinearPredictorModel::for_each_chunk(
    const std::function<void(std::size_t, RowRange)>& task) const {
  parallel_for(chunk_count_, execution_, [&](std::size_t chunk) {
    const std::size_t first = chunk * chunk_rows_;
    task(chunk, {first, std::min(chunk_rows_, row_count_ - first)});
  });
}

double LinearPredictorModel::compute_sum(ConstSpan x, const RowTerms& terms) const {
  std::array<double, max_chunk_count> sums{};
  for_each_chunk([&](std::size_t chunk, RowRange all) {
    RowAccumulator accumulator(*this, x);
    TileBuffer values;
    double sum = 0;
    accumulator.for_each_tile(all, [&](RowRange rows) {
      terms.compute_values(rows, accumulator.get_predictor_buffers(), values.first(rows.count));
      sum += accumulator.compute_weighted_sum(values);
    });
    sums[chunk] = sum;
  });
  return arrays::sum(ConstSpan(sums).first(chunk_count_));
}

void LinearPredictorModel::compute_derivatives(ConstSpan x, const RowTerms& terms,
                                               FixedMask fixed_mask, Derivatives& out) const {
  struct alignas(128) AlignedDerivatives : Derivatives {
  };  // so that threads do not share a cache line
  std::vector<AlignedDerivatives> others(chunk_count_ - 1);
  for_each_chunk([&](std::size_t chunk, RowRange all) {
    Derivatives& sums = chunk == 0 ? out : others[chunk - 1];
    clear(sums, dense_size_, size_);
    RowAccumulator accumulator(*this, x);
    const auto add_tile = [&](const TermDerivatives& tile) {
      accumulator.add(tile, fixed_mask, sums);
    };
    accumulator.for_each_tile(all, [&](RowRange rows) {
      terms.compute_derivatives(rows, accumulator.get_predictor_buffers(), std::ref(add_tile));
    });
  });
  for (const Derivatives& part : others) add(part, out);
  symmetrise_and_negate(out.negative_hessian);
}

Vector LinearPredictorModel::compute_predictor(ConstSpan x, std::size_t predictor) const {
  const bool is_constant = predictors_[predictor].is_constant();
  Vector index(row_count_, is_constant ? x[get_variable_index(predictor)] : 0);
  if (is_constant) return index;
  for_each_chunk([&](std::size_t /*chunk*/, RowRange all) {
    RowAccumulator accumulator(*this, x);
    accumulator.for_each_tile(all, [&](RowRange rows) {
      std::copy_n(accumulator.get_predictor_buffers()[predictor].begin(), rows.count,
                  &index[rows.first]);
    });
  });
  return index;
}

Vector LinearPredictorModel::compute_row_values(ConstSpan x, const RowTerms& terms) const {
  Vector values(row_count_);
  for_each_chunk([&](std::size_t /*chunk*/, RowRange all) {
    RowAccumulator accumulator(*this, x);
    accumulator.for_each_tile(all, [&](RowRange rows) {
      terms.compute_values(rows, accumulator.get_predictor_buffers(),
                           MutableSpan(values).subspan(rows.first, rows.count));
    });
  });
  return values;
}

RowScores LinearPredictorModel::compute_row_scores(ConstSpan x, const RowTerms& terms,
                                                   FixedMask fixed_mask) const {
  RowScores scores{.dense_scores = std::vector<Vector>(dense_size_, Vector(row_count_)),
                   .counts = counts_};
  for (std::size_t k = 0; k < predictors_.size(); ++k) {
    for (std::size_t c = 0; c < offsets_[k].coded.size(); ++c) {
      if (offsets_[k].coded[c] >= dense_size_) scores.level = predictors_[k].coded[c].codes;
    }
  }
  scores.level_score.resize(scores.level.size());
  for_each_chunk([&](std::size_t /*chunk*/, RowRange all) {
    RowAccumulator accumulator(*this, x);
    const auto write = [&](const TermDerivatives& tile) {
      accumulator.write_scores(tile, fixed_mask, scores);
    };
    accumulator.for_each_tile(all, [&](RowRange rows) {
      terms.compute_derivatives(rows, accumulator.get_predictor_buffers(), std::ref(write));
    });
  });
  return scores;
}

LinearPredictorModel LinearPredictorModel::select_rows(std::span<const std::size_t> rows,
                                                       Array<double> counts) const {
  std::vector<Predictor> taken;
  taken.reserve(predictors_.size());
  for (const Predictor& predictor : predictors_) taken.push_back(predictor.select_rows(rows));
  return {std::move(taken), rows.size(), std::move(counts), execution_};
}

}  // namespace skewfit
