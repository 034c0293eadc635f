#pragma once

#include <array>
#include <cstddef>

#include "base/numbers.hpp"
#include "base/packed.hpp"

namespace skewfit {

/// Rows per tile: large enough to amortise a virtual call, small enough to stay in cache.
inline constexpr std::size_t tile_rows = 256;

/// The maximum number of parameters of a family.
inline constexpr std::size_t max_parameter_count = 5;

/// One number for each row of a tile. Vector code may read and write all of it, even when the tile
/// has fewer rows.
struct alignas(64) TileBuffer : std::array<double, tile_rows> {
  ConstSpan first(std::size_t rows) const { return {data(), rows}; }
  MutableSpan first(std::size_t rows) { return {data(), rows}; }
};

/// A function's value and derivatives on each row: the interface between families, criteria and
/// models.
struct Tile {
  TileBuffer value;
  std::array<TileBuffer, max_parameter_count> gradient;
  std::array<TileBuffer, packed_size(max_parameter_count)> hessian;
};

}  // namespace skewfit
