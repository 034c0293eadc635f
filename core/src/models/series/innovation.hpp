#pragma once

#include <bitset>
#include <vector>

#include "family/family.hpp"
#include "family/shape_function.hpp"

// The innovations of a series, from a location-scale family. Those of a GARCH model are shifted and
// stretched to mean 0 and variance 1.

namespace skewfit {

/// The position of a location-scale family's first shape.
inline constexpr std::size_t first_shape = 2;

/// The log-likelihood of values from one distribution, and how it depends on the location.
struct LocationTerms {
  LocationTerms(const Family& family, const ParameterVector& distribution, ConstSpan values);

  double loglik = 0;
  Vector scores;         ///< The derivative of each value's term.
  double curvature = 0;  ///< Minus the second derivative of the sum.
};

/// The mean and the log of the standard deviation at loc 0 and scale 1.
struct Standardisation {
  ShapeFunction mean{not_a_number};
  ShapeFunction log_sd{not_a_number};

  bool exists() const { return std::isfinite(mean.value + log_sd.value); }
};

/// The derivatives in `free_shapes` are central differences of the family's moments.
Standardisation standardise(const Family& family, ParameterVector shapes,
                            std::bitset<max_parameter_count> free_shapes = {});

/// The distribution with these shapes that has mean 0 and variance 1.
ParameterVector make_standardised_distribution(const Family& family, ParameterVector shapes);

/// E(z^2; z < 0) for a standardised distribution: the fraction of the variance due to negative
/// innovations.
double compute_downside_variance(const Family& family, const ParameterVector& distribution);

/// Keeps the order of the first infinite moment a little above 2.
std::vector<SearchConstraint> make_finite_variance_constraints(const FamilyInfo& family);

}  // namespace skewfit
