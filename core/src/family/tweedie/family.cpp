#include "family/tweedie/family.hpp"

#include <cmath>

#include "base/input_error.hpp"

namespace skewfit::tweedie {

void PowerFamily::check_parameters(const ParameterVector& point) const {
  const double power = point[power_index];
  if (power != 0 && !(power >= 1 && power <= power_parameter.domain.high)) {
    throw_input_error(
        "{} parameter 'power' is {}, but must be 0, or from 1 to {}{}", info().name, power,
        power_parameter.domain.high,
        power > 0 && power < 1 ? ": no distribution exists for a power between 0 and 1" : "");
  }
  ParameterVector rest = point;
  if (power == 0) {
    if (!std::isfinite(point[mean_index])) {
      throw_input_error("{} parameter 'mean' is {}, but must be finite", info().name,
                        point[mean_index]);
    }
    // Without a dispersion the distribution is exponential, and needs a positive mean again.
    if (point[dispersion_index] != 0) rest[mean_index] = 1;
  }
  Family::check_parameters(rest);
}

Atoms PowerFamily::atoms(const ParameterVector& point) const {
  const double power = point[power_index];
  if (point[dispersion_index] == 0 || power == 0 || power >= 2) return {};
  if (power == 1) return {Atoms::Kind::lattice, point[dispersion_index]};
  return {Atoms::Kind::zero};
}

Interval PowerFamily::support(const ParameterVector& point) const {
  return point[power_index] == 0 && point[dispersion_index] != 0 ? Interval{} : Interval{.low = 0};
}

std::vector<ParameterVector> PowerFamily::get_starting_values(
    const ResidualMoments& /*sketch*/) const {
  return {{1, 1, 1.5}, {1, 1, 2.25}, {1, 1, 1.2}, {1, 1, 1.8}, {1, 1, 3.5}};
}

}  // namespace skewfit::tweedie
