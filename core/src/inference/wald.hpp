#pragma once

#include <span>

#include "inference/covariance.hpp"
#include "inference/restriction.hpp"
#include "inference/small_sample_correction.hpp"

namespace skewfit {

/// Throws InputError for a confidence level that is not between 0 and 1.
void check_level(double level);

/// The interval that is symmetric on the scale of the estimate's link, cut to its range. Both ends
/// are NaN if it has no standard error.
Interval compute_wald_interval(const ParameterEstimate& estimate, double level);

/// d' V^-1 d for the values d of the forms, with their covariance V. NaN if V is
/// singular.
double compute_wald_statistic(std::span<const LinearForm> forms, const Fit& fit,
                              const Covariance& covariance);

Test make_chi_square_test(std::string name, double statistic, double df);

/// Linear functions of a fit's estimates, with what a test of them needs.
struct Contrasts {
  Vector values;
  Matrix covariance;
  Vector df;  ///< Of each variance.
  /// True if the covariance is a known matrix times one estimated variance, as in least squares.
  /// Otherwise it is taken for a Wishart matrix.
  bool shares_one_variance = true;
  /// The degrees of freedom of that Wishart matrix. NaN: the harmonic mean of `df`.
  double joint_df = not_a_number;
};

/// Divides each form whose variance could underflow or overflow by a power of 2, which changes no
/// test.
std::vector<LinearForm> rescale_forms(std::span<const LinearForm> forms,
                                      const Covariance& covariance);

/// The forms are rescaled. Each contrast gets the smallest degrees of freedom among its estimates.
Contrasts build_contrasts(std::span<const LinearForm> given, const Fit& fit,
                          const Covariance& covariance);

/// Which variances rest on very few rows or clusters, and on far fewer than another of them does.
std::vector<bool> flag_unreliable_variances(ConstSpan df);

/// The test that all the contrasts are 0. The statistic over its degrees of freedom has an F
/// distribution; for a Wishart covariance it is scaled as Hotelling's T^2 is. It is NaN if the
/// covariance is singular.
Test run_wald_test(std::string name, Contrasts contrasts);

}  // namespace skewfit
