#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/design.hpp"
#include "fit/fit.hpp"
#include "models/choice/choice_form.hpp"
#include "skewfit/execution.hpp"

namespace skewfit {

/// A validated binary, selection or switching model with its data.
struct ChoiceProblem {
  struct Parameter {
    /// The index of the choice has one on every row, and a regime's location on its own rows.
    std::optional<Design> design;
    double fixed = not_a_number;
  };

  ChoiceForm form;
  std::vector<Parameter> parameters;  ///< In the form's order.
  /// The names of the estimates, for warnings.
  std::vector<std::string> names;

  Array<double> chosen;                 ///< 0 or 1.
  std::vector<Array<double>> outcomes;  ///< For each regime, on its own rows.
  Array<double> counts;                 ///< Empty: each row occurs once.
  Execution execution;

  double get_observation_count() const;
  /// The counts of a regime's own rows.
  Array<double> get_regime_counts(std::size_t regime) const;
};

/// Maximum likelihood, with automatic starting values. A fit with a copula to estimate comes with
/// the likelihood ratio test of independence.
///
/// The estimates come by parameter: a design's coefficients in its order, or else the one value on
/// the natural scale. Given `warm_start`, such estimates for a similar problem, the search only
/// starts from there, unless that finds no maximum.
Fit fit_choice(const ChoiceProblem& problem, ConstSpan warm_start = {});

}  // namespace skewfit
