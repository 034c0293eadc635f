#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/random.hpp"
#include "base/tile.hpp"

namespace skewfit {

/// The streams of up to `tile_rows` consecutive rows. Most draws need only a stream's first block,
/// and making those together on vectors is several times faster than making them one by one.
class RowStreams {
 public:
  RowStreams(const RandomKey& key, std::uint64_t first_row, std::size_t row_count);

  /// Gives the same numbers as Stream(key, first_row + i).
  RandomStream operator[](std::size_t i) const {
    return {key_, first_row_ + i, {words_[0][i], words_[1][i], words_[2][i], words_[3][i]}};
  }

  /// words[k][i] is word k of row i's first block.
  using Words = std::array<std::array<std::uint64_t, tile_rows>, 4>;

 private:
  alignas(64) Words words_;
  RandomKey key_;
  std::uint64_t first_row_;
};

/// out[i] = Stream(key, first_row + i).uniform(), for draws that need nothing more.
void draw_first_uniforms(const RandomKey& key, std::uint64_t first_row, std::size_t row_count,
                         TileBuffer& out);

}  // namespace skewfit
