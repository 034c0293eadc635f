#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/design.hpp"
#include "family/family.hpp"
#include "model/response.hpp"
#include "skewfit/execution.hpp"

namespace skewfit {

/// When the skew-normal's slant is kept finite by a penalty (Azzalini and Arellano-Valle 2013).
enum class SlantPenalty { when_needed, always, never };

/// The default, or one of those in classical_algorithms.hpp.
enum class Algorithm { newton, reweighting, em };

/// A validated regression with its data. An i.i.d. sample has no design.
struct RegressionProblem {
  static constexpr ParameterVector nothing_fixed{not_a_number, not_a_number, not_a_number,
                                                 not_a_number, not_a_number};

  const Family* family = nullptr;
  Response response;
  Array<double> counts;  ///< Positive. Empty: 1 on every row.

  /// For each parameter, a design, a fixed value, or neither: then it is a constant to estimate.
  std::array<std::optional<Design>, max_parameter_count> designs;
  ParameterVector fixed = nothing_fixed;

  SlantPenalty slant_penalty = SlantPenalty::when_needed;
  Algorithm algorithm = Algorithm::newton;
  Execution execution;

  bool is_fixed(std::size_t parameter) const { return !std::isnan(fixed[parameter]); }
};

/// Appends a column of numbers to a design. Without values it is an intercept.
inline void add_column(Design& design, std::string name, Array<double> values) {
  design.blocks.push_back({{}, std::move(values), {design.names.size()}});
  design.names.push_back(std::move(name));
}

}  // namespace skewfit
