#pragma once

#include "criterion/criterion.hpp"

// Huber's proposal 2 (1964), for the normal family. With z = (y - loc) / scale and clip(z) limited
// to [-u, u], it solves
//
//   sum clip(z) x = 0,   sum clip(z)^2 = (rows - coefficients) B,   B = E clip(Z)^2.
//
// These are the conditions for the maximum of -sum scale (rho(z) + fraction B / 2), where rho' =
// clip. That function is concave in the coefficients and the scale together, so it has one maximum.

namespace skewfit {

/// B at u = `tuning`, for a standard normal Z.
double compute_clipped_variance(double tuning);

std::shared_ptr<const Criterion> make_huber(double tuning, double residual_df_fraction);

}  // namespace skewfit
