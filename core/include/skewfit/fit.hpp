#pragma once

#include <span>
#include <string>
#include <vector>

#include "skewfit/criterion.hpp"
#include "skewfit/options.hpp"
#include "skewfit/result.hpp"

namespace skewfit {

/// A regression or a plain sample. Options that name a column also take an expression.
struct FitOptions : ModelOptions, CriterionOptions {
  std::string family = "normal";
  /// A one-sided formula for any other parameter: {"scale", "~ z"}.
  NamedTexts formulas;
  /// Frequency weights: a whole number of identical observations for each row.
  std::string counts;
  /// Probability weights: proportional to the reciprocal of each row's probability of being
  /// sampled. Standard errors are then design-based.
  std::string sampling_weights;
  /// Precision weights: the response is an average over this many units, so its variance is divided
  /// by the exposure.
  std::string exposure;

  /// True on rows whose value is only known to be at most, or at least, the response.
  std::string left_censored;
  std::string right_censored;
  /// The value lies between the response and this. It is exact where the two are equal.
  std::string interval_end;
  /// Truncation bounds: values outside them cannot be observed.
  std::string truncate_below;
  std::string truncate_above;

  /// For the skew-normal's slant: "auto", "always" or "never".
  std::string penalty = "auto";
  /// "newton", or a published algorithm: "ira" (iterative reweighting) for the epsilon-skew
  /// families, whose weights are then in the table "weights", and "em" for the skew-normal.
  std::string algorithm = "newton";
};

Options options_of(FitOptions& options);

/// The columns that `fit` would read, of those available, so that no others need be loaded.
std::vector<std::string> columns_for(const std::string& formula, const FitOptions& options,
                                     std::span<const std::string> available);

/// Fits "y ~ x" or, given a bare column name, a plain sample. It needs no starting values.
///
/// Throws InputError for invalid input. Non-convergence is reported in `Result::status()`.
Result fit(const Table& data, const std::string& formula, const FitOptions& options = {});

}  // namespace skewfit
