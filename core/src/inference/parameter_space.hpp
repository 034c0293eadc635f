#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/design.hpp"
#include "family/family.hpp"
#include "model/link.hpp"
#include "skewfit/estimate.hpp"

namespace skewfit {

/// The values that one parameter can take: link^-1(offset + X beta) for any beta if it has a
/// formula, otherwise `fixed_value`, or any constant if that is NaN.
struct ParameterSpec {
  /// Equal to Estimate::parameter of its estimates, if it has any.
  std::string name;
  double fixed_value = not_a_number;
  /// Each column and offset of the formula with its coefficient, which is NaN if it is free.
  std::optional<NamedValues> terms;
  /// The free columns, with the other terms in the offset. Unset if the table has no rows.
  std::optional<Design> design;
};

/// A distribution family with a specification for each of its parameters, in the family's order.
struct DistributionSpec {
  const Family* family = nullptr;
  std::vector<ParameterSpec> parameters;
};

/// A scalar parameter outside the families, such as a lag coefficient or a copula's theta.
struct AuxiliarySpec {
  /// Identifies the parameter across models, and names it in messages.
  std::string key;
  /// The name of its estimate, if it has one.
  std::string estimate_name;
  /// NaN if the parameter is free.
  double fixed_value = not_a_number;
  /// The value at which the model equals one that lacks the parameter. NaN if it is not constant.
  double neutral_value = 0;
};

/// The set of distributions over which a model maximises its likelihood.
struct ParameterSpace {
  /// One for each equation, in the order of ObservedData::responses.
  std::vector<DistributionSpec> equations;
  std::vector<AuxiliarySpec> auxiliaries;
};

}  // namespace skewfit
