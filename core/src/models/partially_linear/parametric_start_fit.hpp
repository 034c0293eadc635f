#pragma once

#include "models/partially_linear/lagged_series.hpp"
#include "models/partially_linear/parametric_start.hpp"

namespace skewfit {

/// The sums that make up |response - beta regressor - D f|^2, for any beta and f.
struct PartiallyLinearSums {
  Matrix gram;         ///< D'D
  Vector response;     ///< D' response
  Vector regressor;    ///< D' regressor
  double product = 0;  ///< response . regressor
  double regressor_squares = 0;
};

struct ParametricStartFit {
  Vector theta;
  double beta = 0;
};

/// Conditional least squares with the parametric start as f, in time independent of the row count.
/// `beta` is estimated too if it is NaN. Throws InputError if the function is not finite at its
/// starting values.
ParametricStartFit fit_parametric_start(const ParametricStart& parametric_start,
                                        const LaggedSeries& series, const PartiallyLinearSums& sums,
                                        double beta);

}  // namespace skewfit
