#pragma once

#include "fit/fit.hpp"

// With probability weights the log-likelihood of n rows is a pseudo-log-likelihood, whose ratios
// are inflated by about the design effect d = n sum(w^2) / sum(w)^2 (Kish 1965). Information
// criteria are those of the effective sample: n / d observations with the log-likelihood divided by
// d, which is the first-order correction of Rao and Scott (1984). Without such weights, d = 1.

namespace skewfit {

/// Adds the statistics "design_effect" and "effective_n", and a note on their use.
void record_design_effect(ConstSpan sampling_weights, Fit& fit);

/// 1 unless `record_design_effect` was called.
double get_design_effect(const Fit& fit);

/// The log-likelihood of a series may be conditional on `presample_count` rows. It is then scaled
/// from its n terms to all n + presample_count rows, as in the per-observation criteria of
/// Lutkepohl (2005). Otherwise a change of unit would favour one lag order over another.
double compute_aic(const Fit& fit, double presample_count = 0);
double compute_bic(const Fit& fit, double presample_count = 0);

}  // namespace skewfit
