#pragma once

namespace skewfit {

/// P(D >= distance) for n values from a continuous distribution that is known in full. As in R's
/// ks.test, it is exact below 100 values, and Kolmogorov's limit from there on.
double kolmogorov_upper_tail(double distance, double n);

}  // namespace skewfit
