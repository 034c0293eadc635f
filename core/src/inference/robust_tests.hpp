#pragma once

#include "inference/result_state.hpp"
#include "inference/wald.hpp"

// Tests of fits whose covariance is a sandwich.

namespace skewfit {

/// The forms, ready for a Wald test. After HC2 or CR2 they are recombined to be orthonormal under
/// the working model, and get their own and their joint degrees of freedom. That needs the fit's
/// rows; without them the degrees of freedom come from those of the estimates.
Contrasts prepare_wald_contrasts(std::span<const LinearForm> forms, const Result::State& state);

/// True if the errors of `state` say that a likelihood ratio for these restrictions on its
/// estimates has no chi-square distribution: the rows are dependent or have probability weights, or
/// the errors are robust and a restriction is on the main formula.
bool needs_scaled_likelihood_ratio(std::span<const LinearForm> restrictions,
                                   const Result::State& state);

/// Sets the p-value and the method of such a likelihood ratio test, or NaN and "none" if the full
/// fit has no covariance of the restrictions.
///
/// The statistic is a sum of chi-square(1) variables, weighted by the eigenvalues of M^-1 V, where
/// M and V are the model-based and the robust covariance of the restrictions. It is matched to an F
/// distribution by two moments (Rao and Scott 1984; Thomas and Rao 1987). If one of the variances
/// is unreliable, the p-value is that of the Wald test of the same restrictions.
void scale_likelihood_ratio(std::span<const LinearForm> restrictions, const Result::State& full,
                            Test& test);

/// Applies the same scaling to the likelihood ratio tests in `state.fit.tests`. Needs
/// `state.covariance`.
void scale_builtin_likelihood_ratios(Result::State& state);

}  // namespace skewfit
