#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "inference/parameter_space.hpp"
#include "inference/restriction.hpp"

// A model is nested in another if each of its distributions is one of the other's. That is an
// identity in the restricted model's free parameters, so it suffices to test it at their origin
// and at one pseudo-random point (Freivalds 1977). At each, the rows' parameter values are
// converted to the full model's family, and must lie in the affine span of the full model's design.
// The cost is that of a few least-squares fits.

namespace skewfit {

/// How a restricted model lies within a full one.
struct Nesting {
  /// Why the models are not nested. Empty if they are, and only then are the other members set.
  std::string violation;
  /// The number of free parameters of the full model that the null puts at an end of their range.
  std::size_t boundary_count = 0;
  /// The null hypothesis in the estimates of the full fit: each form is 0. Incomplete if a
  /// restriction is not linear in those estimates.
  std::vector<LinearForm> restrictions;
};

/// The spaces have the same equations, and designs on the same rows.
Nesting analyze_nesting(const ParameterSpace& restricted, const ParameterSpace& full,
                        const Fit& full_fit);

}  // namespace skewfit
