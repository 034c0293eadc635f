#pragma once

#include <optional>
#include <vector>

#include "family/family.hpp"

namespace skewfit {

/// Expresses a distribution of one family in the parameters of another: normal(0, 1) is
/// t(0, 1, infinity), and tweedie(6, 0.5, 2) is gamma(2, 3).
class FamilyConversion {
 public:
  using ParameterMapping = ParameterVector (*)(const ParameterVector&);

  /// Unset if no chain of special cases connects the families.
  static std::optional<FamilyConversion> find_path(const Family& source, const Family& target);

  /// Unset if the distribution is not a member of the target family.
  std::optional<ParameterVector> convert_parameters(ParameterVector parameters) const;

 private:
  struct Step {
    ParameterMapping forward;
    ParameterMapping backward;
  };

  bool extend_path(std::string_view from, std::string_view previous, std::string_view target);

  std::vector<Step> steps_;
};

/// True if every distribution of `inner` is one of `outer`.
bool is_subfamily(const Family& inner, const Family& outer);

}  // namespace skewfit
