#pragma once

#include <string>

#include "criterion/method.hpp"

namespace skewfit {

struct Breakdown {
  double fraction = not_a_number;
  std::string note;
};

/// The breakdown point, where theory gives it: the smallest fraction of contaminated rows that can
/// make an estimate arbitrary.
Breakdown get_breakdown_point(const FamilyInfo& info, const ParameterVector& distribution,
                              const EstimationMethod& method,
                              std::bitset<max_parameter_count> fixed_mask,
                              bool has_bounded_influence);

}  // namespace skewfit
