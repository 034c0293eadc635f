#pragma once

#include <optional>
#include <string>

#include "skewfit/options.hpp"

namespace skewfit {

/// The estimation criterion: maximum likelihood or a robust M-estimator.
struct CriterionOptions {
  /// "ml", "lq" (Lq-likelihood), "lid" (least informative distribution) or "huber".
  std::string criterion = "ml";
  /// Above 0 and at most 1. "lq" weighs a row by its density to the power 1 - q, and chooses q from
  /// the data unless it is given.
  std::optional<double> q;
  /// Omits the Fisher-consistency correction of "lq" and "lid".
  bool raw = false;
  /// The clipping threshold of "huber", in units of the scale. By default 1.345.
  std::optional<double> tuning;
  /// The second family of "lid". By default Laplace for normal and ep, and gamma and Weibull for
  /// each other. Its parameters are the main family's, by name and then in order, unless fixed.
  std::string contaminant;
  NamedNumbers contaminant_fixed;
};

Options options_of(CriterionOptions& options);

}  // namespace skewfit
