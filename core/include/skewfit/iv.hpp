#pragma once

#include <span>
#include <string>
#include <vector>

#include "skewfit/options.hpp"
#include "skewfit/result.hpp"

namespace skewfit {

struct IvOptions : ModelOptions {
  /// A location-scale family with a smooth peak. With "normal" the coefficients are those of
  /// two-stage least squares.
  std::string family = "normal";
  /// Probability weights, as in FitOptions: a column or an expression.
  std::string sampling_weights;
};

Options options_of(IvOptions& options);

/// The columns that `iv` would read, of those available.
std::vector<std::string> columns_for(const std::string& formula, const std::string& instruments,
                                     const IvOptions& options,
                                     std::span<const std::string> available);

/// Instrumental variables by control function. `instruments` is a one-sided formula of all that is
/// exogenous, so the terms of `formula` that it lacks are the endogenous ones. The standard errors
/// count the first stage.
///
/// Throws InputError for invalid input. Non-convergence is reported in `Result::status()`.
Result iv(const Table& data, const std::string& formula, const std::string& instruments,
          const IvOptions& options = {});

}  // namespace skewfit
