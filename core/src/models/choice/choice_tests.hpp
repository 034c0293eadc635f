#pragma once

#include "models/choice/choice_parameter_map.hpp"

// Likelihood ratio tests. Each is added only to a usable fit that estimates what it is about.

namespace skewfit {

/// Tests the logit, probit, cloglog and loglog links against a fitted GTL link. The linear
/// probability model lies outside the regular shapes, so it gets only the statistic
/// "linear_probability_gap": how far its log-likelihood falls short. That needs at most 10,000
/// rows. The restricted fits start from `logit_coefficients`.
void add_link_tests(const ChoiceParameterMap& parameter_map, ConstSpan logit_coefficients,
                    Fit& fit);

/// Tests that the errors of the choice and of the outcomes are independent.
void add_independence_test(const ChoiceParameterMap& parameter_map, double independent_loglik,
                           Fit& fit);

}  // namespace skewfit
