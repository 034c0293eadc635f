#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <new>
#include <span>

#include "base/tile.hpp"
#include "numeric/chebyshev_basis.hpp"
#include "numeric/lazy_array.hpp"

namespace skewfit {

/// A piecewise Chebyshev approximation of up to eight expensive, smooth functions of one variable:
/// its columns.
///
/// The line around 0 is divided into cells. On first use, a cell is bisected until on every piece
/// the Chebyshev interpolant of degree 15 has converged. Beyond the last cell, and in a cell that
/// does not converge, the functions themselves are called. So a result depends on its argument
/// alone, not on earlier calls or on the thread.
class ChebyshevTable {
 public:
  static constexpr std::size_t max_column_count = 8;
  static constexpr std::size_t cell_count = 128;
  static constexpr int max_depth = 8;

  /// Writes each column's values at x, which has at most `tile_rows` entries.
  using Function = std::function<void(ConstSpan x, std::span<TileBuffer> columns)>;

  struct Options {
    std::size_t column_count = 1;
    double tolerance = 2e-14;  ///< On the first column, relative to max(1, |f|).
    double cell_width = 2;     ///< A power of 2.
    std::size_t max_piece_count = 1U << max_depth;  ///< In a cell. It may only be lowered.
  };

  /// The number of doubles in a piece whose columns are padded to `width`.
  static constexpr std::size_t get_piece_size(std::size_t width) {
    return (1 + chebyshev::node_count) * width;
  }

  /// Pieces start on a cache line, since a load across two takes twice as long.
  static constexpr std::align_val_t alignment{64};
  struct AlignedDeleter {
    void operator()(double* pieces) const { ::operator delete[](pieces, alignment); }
  };

  struct Cell {
    /// A piece is 2^shift of the finest pieces wide.
    int shift = 0;
    /// For each piece, its centre and then the coefficients of the powers of the distance from it,
    /// by degree and then by column. Null if the cell is not tabulated.
    std::unique_ptr<double, AlignedDeleter> pieces;
  };

  ChebyshevTable(Function function, const Options& options);

  /// The columns at x. Where x is NaN they are 0.
  void evaluate(ConstSpan x, std::span<TileBuffer> columns) const;

  double get_cell_width() const { return options_.cell_width; }

  /// Two more cells follow the last, so that every row has one: the first is 0 throughout, and the
  /// second is not tabulated.
  static constexpr std::size_t zero_cell_index = cell_count;
  static constexpr std::size_t out_of_range_cell_index = cell_count + 1;
  const Cell& get_cell(std::size_t index) const {
    return cells_.get(index, [this, index] { return build_cell(index); });
  }

 private:
  Cell build_cell(std::size_t index) const;

  Function function_;
  Options options_;
  LazyArray<Cell, out_of_range_cell_index + 1> cells_;
};

}  // namespace skewfit
