#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/tile.hpp"
#include "model/predictor.hpp"
#include "model/row_scores.hpp"
#include "optimize/objective.hpp"
#include "skewfit/execution.hpp"

namespace skewfit {

/// A tile of terms, with their derivatives in the indices. The receiver may overwrite them.
struct TermDerivatives {
  TileBuffer& value;
  std::span<TileBuffer> gradient;
  std::span<TileBuffer> hessian;  ///< Packed.
};

/// Each row's term as a function of its indices, prepared for one trial point.
///
/// `indices[k]` is filled only if predictor k is not constant, and may be overwritten. Several
/// threads may call at once.
class RowTerms {
 public:
  using Receiver = std::function<void(const TermDerivatives&)>;

  virtual ~RowTerms() = default;
  virtual void compute_values(RowRange rows, std::span<TileBuffer> indices,
                              MutableSpan out) const = 0;
  virtual void compute_derivatives(RowRange rows, std::span<TileBuffer> indices,
                                   const Receiver& receive) const = 0;
};

/// A sum over rows of count * term(index_1, ..., index_K), where each index is a linear predictor.
///
/// This is the row loop of every regression: it turns variables into indices, and derivatives in
/// the indices into those in the variables. Rows are summed in chunks that depend on the data
/// alone, so any number of threads gives the same bits.
///
/// The factor with the most levels forms the diagonal block of the Hessian if it has at least
/// min_diagonal_block_size columns.
class LinearPredictorModel {
 public:
  /// Bit k is set if predictor k is fixed. Its derivatives are then left at zero.
  using FixedMask = std::uint32_t;

  LinearPredictorModel(std::vector<Predictor> predictors, std::size_t rows, Array<double> counts,
                       Execution execution);

  std::size_t get_row_count() const { return row_count_; }
  const Array<double>& get_counts() const { return counts_; }
  const Execution& get_execution() const { return execution_; }
  const std::vector<Predictor>& get_predictors() const { return predictors_; }

  /// The number of variables, and of those in the dense block.
  std::size_t size() const { return size_; }
  std::size_t get_dense_size() const { return dense_size_; }
  /// The position among all variables of a predictor's own variable.
  std::size_t get_variable_index(std::size_t predictor, std::size_t local_index = 0) const;

  double compute_sum(ConstSpan x, const RowTerms& terms) const;
  void compute_derivatives(ConstSpan x, const RowTerms& terms, FixedMask fixed_mask,
                           Derivatives& out) const;

  /// One index on every row.
  Vector compute_predictor(ConstSpan x, std::size_t predictor) const;
  /// Each row's term and its gradient, not multiplied by the row's count.
  Vector compute_row_values(ConstSpan x, const RowTerms& terms) const;
  RowScores compute_row_scores(ConstSpan x, const RowTerms& terms, FixedMask fixed_mask) const;

  /// The same model on some rows, with new counts.
  LinearPredictorModel select_rows(std::span<const std::size_t> rows, Array<double> counts) const;

 private:
  // The offsets of a predictor's variables: dense ones of all predictors first, then coded ones.
  struct PredictorOffsets {
    std::size_t dense = 0;
    std::vector<std::size_t> coded;
  };
  class RowAccumulator;

  void for_each_chunk(const std::function<void(std::size_t, RowRange)>& task) const;

  std::vector<Predictor> predictors_;
  std::vector<PredictorOffsets> offsets_;
  std::size_t row_count_;
  Array<double> counts_;
  Execution execution_;
  std::size_t size_ = 0;
  std::size_t dense_size_ = 0;
  std::size_t chunk_rows_ = 0;
  std::size_t chunk_count_ = 0;
};

}  // namespace skewfit
