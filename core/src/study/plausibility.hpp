#pragma once

#include <string>
#include <string_view>

#include "inference/estimator.hpp"

// A likelihood evaluates a distribution only at the observations, so the best fit can be
// implausible elsewhere: below a truncation point, or beyond the sample range.

namespace skewfit {

/// The reason why a fitted distribution cannot describe the response, or "" if there is none:
///
/// - Truncation or censoring hides the small values of a positive response, and the fit puts a
///   material probability on negative ones.
/// - The fitted mean is far from the sample mean and median, and a heavy tail does not explain
///   that: the fit predicts many values beyond the most extreme observation, or its peak is a spike
///   on ties.
///
/// `formula` starts with the response's expression.
std::string find_implausibility(const Outcomes& outcomes, std::string_view formula);

}  // namespace skewfit
