#pragma once

#include "criterion/method.hpp"

// The least informative distribution between a main density f0 and a contaminating one f1, which
// share their parameters. The estimate is a local minimum of
//
//   Psi = sum f0^-q (f1 - f0),
//
// so a row's term is f0^(1 - q) - f0^-q f1. That minimum is not consistent: see
// population_criterion.hpp.

namespace skewfit {

/// True for the symmetric distributions with a density exp(-|z|^p / p).
bool is_exponential_power(const FamilyInfo& info);

/// Matches the parameters of the two families. Throws InputError if a contaminant parameter is
/// neither shared nor fixed.
///
/// Between exponential power distributions of powers p0 and p1, the normal and Laplace among them,
/// the second scale is (p0 / p1)^(1 / p1) times the first: then both exponents are -|z|^p / p0.
Contaminant make_contaminant(const Family& family, const ParameterVector& fixed,
                             const CriterionOptions& options);

std::shared_ptr<const Criterion> make_lid(const Family& family, const Contaminant& contaminant,
                                          double q, double log_unit);

}  // namespace skewfit
