#pragma once

#include <span>
#include <string>
#include <vector>

#include "skewfit/options.hpp"
#include "skewfit/result.hpp"

// Binary choice, sample selection and endogenous switching models. A choice is 0 or 1, false or
// true, or a factor with two levels, of which the second counts as 1.
//
// Each function throws InputError for invalid input. Non-convergence is reported in
// `Result::status()`. `columns_for` lists the columns of `available` that a fit reads.

namespace skewfit {

struct ChoiceModelOptions : ModelOptions {
  /// Frequency weights and probability weights, as in FitOptions. Each is a column or an
  /// expression.
  std::string counts;
  std::string sampling_weights;
};

struct BinaryOptions : ChoiceModelOptions {
  /// "logistic" for a logit, "normal" for a probit, or "gtl" for a link whose shape is estimated.
  std::string family = "logistic";
};

Options options_of(BinaryOptions& options);
std::vector<std::string> columns_for(const std::string& formula, const BinaryOptions& options,
                                     std::span<const std::string> available);

/// Fits "choice ~ x". The result's tables hold the average marginal effects and, for a GTL link,
/// the canonical coefficients; its tests compare a GTL link with the usual ones.
Result binary(const Table& data, const std::string& formula, const BinaryOptions& options = {});

struct SelectionOptions : ChoiceModelOptions {
  /// The distributions of the outcome's error and of the choice's: "normal", "logistic" or "gtl".
  std::string family = "normal";
  std::string selection_family = "normal";
  /// "independence", "gaussian", "frank", "fgm", "amh", "clayton", "gumbel" or "joe"; one of the
  /// last four rotated, as in "clayton90"; or "best", to rank them all and keep the lowest AIC.
  std::string copula = "gaussian";
};

Options options_of(SelectionOptions& options);
std::vector<std::string> columns_for(const std::string& formula,
                                     const std::string& selection_formula,
                                     const SelectionOptions& options,
                                     std::span<const std::string> available);

/// Fits an outcome that is seen only where the choice is 1. Elsewhere its columns may be missing.
/// With the defaults this is Heckman's model, by maximum likelihood.
Result selection(const Table& data, const std::string& formula,
                 const std::string& selection_formula, const SelectionOptions& options = {});

struct SwitchingOptions : SelectionOptions {
  /// The equation of the rows whose choice is 0. Each that is empty is as for the other rows.
  std::string unselected_formula;
  std::string unselected_family;
  std::string unselected_copula;
};

Options options_of(SwitchingOptions& options);
std::vector<std::string> columns_for(const std::string& formula,
                                     const std::string& selection_formula,
                                     const SwitchingOptions& options,
                                     std::span<const std::string> available);

/// Fits an endogenous switching regression: one outcome equation per regime, with the average
/// treatment effect.
Result switching(const Table& data, const std::string& formula,
                 const std::string& selection_formula, const SwitchingOptions& options = {});

}  // namespace skewfit
