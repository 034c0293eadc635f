// X'WX on one tile, which outweighs the density in a regression.

#include "simd/gram.hpp"

#include <algorithm>

#include "registry.hpp"
#include "simulated.hpp"

namespace skewfit::bench {

void add_gram() {
  for (const std::size_t count : {2, 10, 20, 100}) {
    add_benchmark("gram/" + std::to_string(count), tile_rows, [=](benchmark::State& state) {
      std::vector<TileBuffer> columns(count);
      for (std::size_t j = 0; j < count; ++j)
        std::ranges::copy(noise(tile_rows, j), columns[j].begin());
      TileBuffer weight;
      weight.fill(0.5);
      Vector sums(count * count);
      while (state.KeepRunning()) {
        add_cross_products(columns, columns, weight, tile_rows, {sums.data(), count});
      }
    });
  }
}

}  // namespace skewfit::bench
