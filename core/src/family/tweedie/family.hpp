#pragma once

#include "family/family.hpp"
#include "family/tweedie/parameters.hpp"

namespace skewfit::tweedie {

inline constexpr ParameterInfo mean_parameter{.name = "mean",
                                              .description = "mean",
                                              .role = ParameterRole::mean,
                                              .coordinate = Coordinate::log,
                                              .domain = positive_domain};

inline constexpr ParameterInfo power_parameter{
    .name = "power",
    .description = "variance power: 0, or from 1 up; below 2 there are exact zeros",
    .role = ParameterRole::variance_power,
    .domain = {.low = 0, .high = 100, .includes_low = true, .includes_high = true},
    .search_range = {1.01, 10},
    .low_limit_description = "a lattice distribution",
    .max_step = 0.25,
    .must_be_shared = true};

/// The base class of the Tweedie and geometric Tweedie families.
class PowerFamily : public Family {
 public:
  void check_parameters(const ParameterVector& point) const final;
  Atoms atoms(const ParameterVector& point) const final;
  Interval support(const ParameterVector& point) const final;
  std::vector<ParameterVector> get_starting_values(
      const ResidualMoments& residual_moments) const final;
};

}  // namespace skewfit::tweedie
