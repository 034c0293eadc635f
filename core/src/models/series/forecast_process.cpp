#include "models/series/forecast_process.hpp"

#include "models/series/innovation.hpp"
#include "simd/arrays.hpp"

namespace skewfit {

Distribution LocationScaleSeries::make_distributions(const Execution& execution) const {
  Vector loc = centre;
  arrays::add_multiple(noise[0], spread, loc);
  Vector scale(spread.size());
  arrays::add_multiple(noise[1], spread, scale);
  Distribution::Parameters parameters{{"loc", std::move(loc)}, {"scale", std::move(scale)}};
  const FamilyInfo& info = family->info();
  for (std::size_t k = first_shape; k < info.size(); ++k) {
    parameters.emplace(info.parameters[k].name, Vector{noise[k]});
  }
  return {info.name, parameters, execution};
}

}  // namespace skewfit
