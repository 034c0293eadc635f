#pragma once

#include <string>
#include <vector>

#include "base/design.hpp"
#include "family/family.hpp"
#include "fit/fit.hpp"
#include "models/ar_garch/recursion.hpp"
#include "skewfit/execution.hpp"

namespace skewfit {

/// A regression on rows in order of time, already validated. See recursion.hpp.
struct ArGarchProblem {
  const Family* family = nullptr;
  Lags lags;
  Array<double> y;
  Design design;
  /// The estimates that follow the design's, with their names. The value of a free one is NaN. They
  /// are phi; then omega, arch, gjr and garch, or else the scale; and then the shapes.
  std::vector<ParameterEstimate> parameters;
  Execution execution;
};

}  // namespace skewfit
