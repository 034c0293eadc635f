#pragma once

#include <memory>

#include "model/linear_predictor_model.hpp"

namespace skewfit {

/// One thread's pass over some rows of a LinearPredictorModel, a tile at a time.
class LinearPredictorModel::RowAccumulator {
 public:
  RowAccumulator(const LinearPredictorModel& model, ConstSpan x);

  /// Calls `visit` for each tile, with the columns and indices of that tile loaded.
  template <class Visit>
  void for_each_tile(RowRange rows, const Visit& visit) {
    for (std::size_t done = 0; done < rows.count; done += tile_rows) {
      load({rows.first + done, std::min(tile_rows, rows.count - done)});
      visit(rows_);
    }
  }

  std::span<TileBuffer> get_predictor_buffers() {
    return {buffers_.get(), buffers_ ? model_.predictors_.size() : 0};
  }

  /// The sum of count * value over the tile.
  double compute_weighted_sum(const TileBuffer& values) const;
  /// Adds the tile to `sums`. Its Hessian gets each entry once, on either side of the diagonal.
  void add(const TermDerivatives& terms, FixedMask fixed_mask, Derivatives& sums) const;
  void write_scores(const TermDerivatives& terms, FixedMask fixed_mask, RowScores& scores) const;

 private:
  void load(RowRange rows);
  void load_index(std::size_t k);
  std::span<const TileBuffer> get_columns(std::size_t k) const;
  void add_gradient(std::size_t k, const TileBuffer& slope, Vector& gradient) const;
  void add_dense_pairs(std::size_t a, std::size_t b, const TileBuffer& weight,
                       BlockArrowheadMatrix& hessian) const;
  void add_coded_pairs(std::size_t a, std::size_t b, const TileBuffer& weight,
                       BlockArrowheadMatrix& hessian) const;
  // weight times the block's values, in `product` if it has any.
  const TileBuffer& apply_block_values(const CodedColumns& block, const TileBuffer& weight,
                                       TileBuffer& product) const;

  const LinearPredictorModel& model_;
  ConstSpan x_;
  RowRange rows_;
  // An index for each predictor, then the dense columns in the order of their variables.
  std::unique_ptr<TileBuffer[]>
      buffers_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero them
};

}  // namespace skewfit
