#pragma once

#include <span>

#include "inference/covariance.hpp"

namespace skewfit {

/// A covariance that stays valid for the coefficients of the mean if the variance is misspecified.
///
/// Given the other parameters, those coefficients get the sandwich covariance (Gourieroux, Monfort
/// and Trognon 1984). What the other parameters add is model-based, as are their own variances.
/// `fit` must have quasi_likelihood_variables.
///
/// With heavy tails, the sandwich variance of a level that happens to have no large value is far
/// too small. With `applies_floor`, it is raised in every direction to nearly the quasi-likelihood
/// variance with one pooled Pearson dispersion (Wedderburn 1974). That is the maximum rule of
/// Angrist and Pischke (2009, section 8.1), in a form that does not depend on the coding of
/// factors.
Covariance compute_quasi_covariance(const CovarianceInputs& fit, bool applies_floor);

/// True for a gamma response, whose logarithm has a long left tail. An atom at 0 truncates that
/// tail, and a correction for kurtosis would make the tests of a rare level conservative.
bool needs_kurtosis_df(const Fit& fit);

/// True if a bound from the ranges of the columns shows that `compute_kurtosis_df` is
/// `fit.residual_df` for each of `slopes`. It avoids a pass over the rows for each of them.
bool is_kurtosis_negligible(const CovarianceInputs& fit, std::span<const SparseVector> slopes);

/// The degrees of freedom of the t distribution that has the excess kurtosis of `contrast_count`
/// contrasts of a gamma regression, combined with `fit.residual_df`. `unit_kurtosis` is a result of
/// CorrectedSandwich::compute_kurtoses or compute_joint_kurtosis.
double compute_kurtosis_df(const Fit& fit, double unit_kurtosis, std::size_t contrast_count);

}  // namespace skewfit
