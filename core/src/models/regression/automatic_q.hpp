#pragma once

#include "fit/robust_search.hpp"

namespace skewfit {

/// The centred Lq fit whose q, of 0.5, 0.55, ..., 1, minimises the estimated mean squared error
/// (Warwick and Jones 2005):
///
///   (theta_q - pilot)' I (theta_q - pilot) + trace(I V_q),
///
/// where V is the sandwich covariance and the pilot is the first fit on that path with a valid
/// sandwich. I is the Fisher information at the pilot, which makes the risk unit-free. In a
/// regression it is the pilot's negative Hessian, which downweights the outliers' leverage.
///
/// Selection favours a fit whose sandwich is too small by chance, so each estimate's
/// `se_multiplier` averages its standard error over the values of q.
Fit fit_with_automatic_q(const RobustSearch& search);

}  // namespace skewfit
