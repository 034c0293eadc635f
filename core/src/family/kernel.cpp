#include "family/kernel.hpp"

#include "simd/arrays.hpp"
#include "simd/row_streams.hpp"

namespace skewfit {

void Kernel::compute_log_odds_derivatives(ConstSpan /*y*/, const ParameterPointers& /*slots*/,
                                          Tile& out) const {
  out.value.fill(not_a_number);
}

void Kernel::sample(const RandomKey& key, std::size_t first_row,
                    const ParameterPointers& row_parameters, MutableSpan out) const {
  TileBuffer lower_buffer;
  TileBuffer upper_buffer;
  const MutableSpan lower = lower_buffer.first(out.size());
  const MutableSpan upper = upper_buffer.first(out.size());
  draw_first_uniforms(key, first_row, out.size(), lower_buffer);
  arrays::standardise(lower, 1, -1, upper);  // exact, since uniforms lie on a grid
  arrays::log(lower, lower);
  arrays::log(upper, upper);
  quantile({lower, upper}, row_parameters, out);
}

}  // namespace skewfit
