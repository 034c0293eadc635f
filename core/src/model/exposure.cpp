#include "model/exposure.hpp"

#include <algorithm>
#include <cmath>

#include "simd/arrays.hpp"

namespace skewfit {

void apply_exposure(const ParameterInfo& parameter, ConstSpan dispersion_factor,
                    MutableSpan values) {
  // One exact product keeps a lattice's spacing equal to dispersion / exposure.
  if (parameter.exposure_exponent == -1) return arrays::multiply(values, dispersion_factor, values);
  for (std::size_t first = 0; first < values.size(); first += tile_rows) {
    const MutableSpan tile = values.subspan(first, std::min(tile_rows, values.size() - first));
    TileBuffer buffer;
    const MutableSpan multiplier = buffer.first(tile.size());
    arrays::log(dispersion_factor.subspan(first, tile.size()), multiplier);
    arrays::standardise(multiplier, 0, -parameter.exposure_exponent, multiplier);
    arrays::exp(multiplier, multiplier);
    arrays::multiply(tile, multiplier, tile);
  }
}

double compute_exposure_unit(const FamilyInfo& family, const Response& response) {
  if (response.dispersion_factor.empty() || family.equivariance == Equivariance::mean_dispersion)
    return 1;
  Vector logs(response.dispersion_factor.size());
  arrays::log(response.dispersion_factor, logs);
  return std::exp(-arrays::sum(logs) / static_cast<double>(logs.size()));
}

Response rescale_exposure(Response response, double exposure_unit) {
  if (exposure_unit == 1) return response;
  Vector factor(response.dispersion_factor.size());
  arrays::standardise(response.dispersion_factor, 0, exposure_unit, factor);
  response.dispersion_factor = std::move(factor);
  return response;
}

}  // namespace skewfit
