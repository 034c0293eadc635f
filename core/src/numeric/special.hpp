#pragma once

// Special functions of one value, for code that is compiled only once. Each is a batch of one in
// the lane version, so loops over data belong there. NaN gives NaN.

namespace skewfit {

double normal_cdf(double x);

/// Infinite at 0 and 1, as all the quantiles here are where their distribution is unbounded.
double normal_quantile(double p);

double chi_square_upper_tail(double x, double df);
double chi_square_quantile(double p, double df);

/// The upper tail of df * F, where F has the F(df, residual_df) distribution. `residual_df` may be
/// infinite.
double scaled_f_upper_tail(double x, double df, double residual_df);

/// df may be infinite.
double student_quantile(double p, double df);

/// These three need x > 0.
double log_gamma(double x);
double digamma(double x);
double trigamma(double x);

/// trigamma(x) - 1 / x - 1 / (2 x^2), which is asymptotic to 1 / (6 x^3), with no cancellation.
double trigamma_remainder(double x);

/// log(Gamma(q + a) / (Gamma(q) q^a)) at q = 1 / v, for v >= 0 and q + a > 0.
double log_gamma_ratio(double a, double v);

}  // namespace skewfit
