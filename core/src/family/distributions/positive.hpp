#pragma once

// Helpers for the families with Equivariance::scale.

#include <functional>
#include <string_view>

#include "family/family.hpp"

namespace skewfit {

constexpr ParameterInfo make_positive_shape(std::string_view name, std::string_view description,
                                            Interval search_range,
                                            std::string_view low_limit_description,
                                            std::string_view high_limit_description) {
  return {.name = name,
          .description = description,
          .coordinate = Coordinate::log,
          .domain = positive_domain,
          .search_range = search_range,
          .low_limit_description = low_limit_description,
          .high_limit_description = high_limit_description,
          .max_step = 2};
}

/// The moments of a distribution from log E (Y / scale)^k, which is infinite where that moment is.
Moments compute_moments_from_raw(const Family& family, const ParameterVector& point,
                                 const std::function<double(int)>& log_moment);

}  // namespace skewfit
