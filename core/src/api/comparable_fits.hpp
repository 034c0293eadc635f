#pragma once

#include <utility>

#include "inference/nesting.hpp"
#include "skewfit/result.hpp"

// The preconditions of comparing two likelihoods. Each function throws InputError with the reason.
// Fits that hold their rows are compared by value, and others by their expressions and the
// fingerprints of their columns.

namespace skewfit {

/// Requires equal rows, responses, weights, exposure, censoring and truncation.
void require_same_data(const Result& first, const Result& second);

/// Two usable fits by maximum likelihood whose log-likelihoods sum over the same terms. If one is
/// conditional on fewer presample rows of a series, it is refitted with the other's number.
std::pair<Result, Result> align_likelihoods(const Result& first, const Result& second);

/// Requires that the model of `restricted` is a special case of that of `full`. The fits come from
/// `align_likelihoods`.
Nesting require_nested_models(const Result& restricted, const Result& full);

}  // namespace skewfit
