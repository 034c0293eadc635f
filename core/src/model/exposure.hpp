#pragma once

#include "base/tile.hpp"
#include "family/info.hpp"
#include "model/response.hpp"

namespace skewfit {

/// Multiplies each row's value of a parameter by exposure^ParameterInfo::exposure_exponent.
/// `dispersion_factor` is 1 / exposure, as in Response.
void apply_exposure(const ParameterInfo& parameter, ConstSpan dispersion_factor,
                    MutableSpan values);

/// The working unit of exposure: its geometric mean, so that starts and search ranges do not depend
/// on the user's unit. It is 1 without exposure, and for a family with a dispersion, whose starts
/// use the exposure and whose lattice must stay exact.
double compute_exposure_unit(const FamilyInfo& family, const Response& response);

/// The same response with its exposure measured in `exposure_unit`.
Response rescale_exposure(Response response, double exposure_unit);

}  // namespace skewfit
