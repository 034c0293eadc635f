#include "numeric/chebyshev_table.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/row_subset.hpp"

#define SKEWFIT_DISPATCHED_FILE "numeric/chebyshev_table.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "simd/polynomial_batch-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

constexpr std::size_t terms = chebyshev::node_count;
constexpr int halvings = ChebyshevTable::max_depth;

// The index of the finest piece that holds each x, and the x itself or 0 if no piece does.
void find_positions(ConstSpan x, double cell_width, TileBuffer& positions, TileBuffer& inside) {
  const double per_unit = (1U << halvings) / cell_width;
  constexpr double count = ChebyshevTable::cell_count << halvings;
  for (std::size_t i = 0; i < x.size(); i += Lanes::size) {
    const Lanes position = load(x, i) * per_unit + count / 2;
    const Mask is_inside = (position >= 0) & (position < count);
    const Lanes fallback_position =
        select(is_nan(position), ChebyshevTable::zero_cell_index << halvings,
               ChebyshevTable::out_of_range_cell_index << halvings);
    store(select(is_inside, position, fallback_position), &positions[i]);
    store(select(is_inside, load(x, i), 0), &inside[i]);
  }
}

// A gather for each coefficient is several times slower than taking one row at a time, with its
// columns side by side in a register. Each stage has a loop of its own: with shorter dependency
// chains, the processor overlaps more rows.
template <std::size_t width>
void evaluate_rows(const ChebyshevTable& table, ConstSpan x, std::span<TileBuffer> columns,
                   RowSubset& missed) {
  TileBuffer positions;
  TileBuffer t;
  find_positions(x, table.get_cell_width(), positions, t);

  std::array<const double*, tile_rows> coefficients;
  for (std::size_t row = 0; row < x.size(); ++row) {
    const auto position = static_cast<std::size_t>(static_cast<std::int64_t>(positions[row]));
    const ChebyshevTable::Cell* cell = &table.get_cell(position >> halvings);
    if (cell->pieces == nullptr) [[unlikely]] {
      missed.add(row);
      cell = &table.get_cell(ChebyshevTable::zero_cell_index);
    }
    const std::size_t number = (position & ((1U << halvings) - 1)) >> cell->shift;
    const double* piece = cell->pieces.get() + number * ChebyshevTable::get_piece_size(width);
    t[row] -= piece[0];
    coefficients[row] = piece + width;
  }

  if constexpr (width == 1) {
    evaluate_row_polynomials<terms>(t, std::span(coefficients).first(x.size()), columns[0]);
  } else {
    for (std::size_t row = 0; row < x.size(); ++row) {
      const std::array<double, width> sum =
          evaluate_polynomials<width, terms>(t[row], coefficients[row]);
      SKEWFIT_UNROLL
      for (std::size_t j = 0; j < width; ++j) {
        if (2 * j <= width || j < columns.size()) columns[j][row] = sum[j];
      }
    }
  }
}

void evaluate_table(const ChebyshevTable& table, ConstSpan x, std::span<TileBuffer> columns,
                    RowSubset& missed) {
  switch (std::bit_ceil(columns.size())) {
    case 1:
      return evaluate_rows<1>(table, x, columns, missed);
    case 2:
      return evaluate_rows<2>(table, x, columns, missed);
    case 4:
      return evaluate_rows<4>(table, x, columns, missed);
    default:
      return evaluate_rows<8>(table, x, columns, missed);
  }
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(evaluate_table);

namespace {

constexpr std::size_t order = chebyshev::node_count;
using chebyshev::Coefficients;

// Writes the coefficients of one piece. Returns whether the interpolant has converged.
bool interpolate(const ChebyshevTable::Function& function, const ChebyshevTable::Options& options,
                 Interval piece, double* coefficients) {
  coefficients[0] = 0.5 * (piece.low + piece.high);
  Coefficients x;
  for (std::size_t i = 0; i < order; ++i) {
    x[i] = coefficients[0] + 0.5 * (piece.high - piece.low) * chebyshev::get_nodes()[i];
  }
  std::array<TileBuffer, ChebyshevTable::max_column_count> values;
  function(x, std::span(values).first(options.column_count));

  for (std::size_t column = 0; column < options.column_count; ++column) {
    const Coefficients series = chebyshev::compute_series(values[column].data());
    if (column == 0 &&
        !(chebyshev::estimate_truncation_error(series) <
          options.tolerance * chebyshev::compute_error_scale(values[0].first(order)))) {
      return false;
    }

    const Coefficients powers = chebyshev::convert_to_monomials(series.data());
    double scale = 1;
    for (std::size_t k = 0; k < order; ++k, scale *= 2 / (piece.high - piece.low)) {
      coefficients[(k + 1) * std::bit_ceil(options.column_count) + column] = scale * powers[k];
    }
  }
  return true;
}

}  // namespace

ChebyshevTable::ChebyshevTable(Function function, const Options& options)
    : function_(std::move(function)), options_(options) {}

ChebyshevTable::Cell ChebyshevTable::build_cell(std::size_t index) const {
  const std::size_t size = get_piece_size(std::bit_ceil(options_.column_count));
  const auto make_zero_cell = [size](int halvings) {
    return Cell{max_depth - halvings, std::unique_ptr<double, AlignedDeleter>(
                                          new (alignment) double[size << halvings]())};
  };
  if (index == zero_cell_index) return make_zero_cell(0);
  if (index == out_of_range_cell_index) return {};

  const double start = (static_cast<double>(index) - 0.5 * cell_count) * get_cell_width();
  // Each refinement starts at the piece that failed last, which is the most likely to fail again.
  std::size_t piece_index = 0;
  for (int halvings = 0; 1U << halvings <= options_.max_piece_count; ++halvings, piece_index *= 2) {
    const std::size_t pieces = 1U << halvings;
    Cell cell = make_zero_cell(halvings);
    const double width = get_cell_width() / static_cast<double>(pieces);
    std::size_t done = 0;
    for (; done < pieces; ++done, piece_index = (piece_index + 1) % pieces) {
      const double low = start + static_cast<double>(piece_index) * width;
      if (!interpolate(function_, options_, {low, low + width},
                       cell.pieces.get() + piece_index * size)) {
        break;
      }
    }
    if (done == pieces) return cell;
  }
  return {};
}

void ChebyshevTable::evaluate(ConstSpan x, std::span<TileBuffer> columns) const {
  RowSubset missed;
  SKEWFIT_DISPATCH(evaluate_table)(*this, x, columns, missed);
  if (missed.empty()) return;
  TileBuffer arguments;
  std::array<TileBuffer, max_column_count> values;
  function_(missed.gather(x.data(), arguments), std::span(values).first(columns.size()));
  for (std::size_t j = 0; j < columns.size(); ++j) missed.scatter(values[j], columns[j].data());
}

}  // namespace skewfit
#endif
