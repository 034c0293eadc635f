#pragma once

#include "base/random.hpp"
#include "models/choice/choice_form.hpp"
#include "skewfit/distribution.hpp"

namespace skewfit {

/// The distribution of a regime's error conditional on the choice.
///
/// With v the marginal CDF of the error, the density of v is proportional to P(choice | v). Each
/// method takes the rows' log odds against choice = 1.
class SelectedErrors {
 public:
  /// `parameters` are the regime's scale, shapes and theta.
  SelectedErrors(const Regime& regime, ConstSpan parameters);

  /// E[error | choice = side] on each row.
  Vector compute_means(double side, ConstSpan odds_against) const;

  /// These two condition on the choice that selects this regime.
  Vector draw(ConstSpan odds_against, const RandomKey& key) const;
  Vector compute_quantile_residuals(ConstSpan odds_against, ConstSpan errors) const;

 private:
  Vector compute_choice_probabilities(ConstSpan odds_against, ConstSpan error_odds) const;
  Vector compute_log_tail_mass(ConstSpan odds_against, ConstSpan errors, Tail tail) const;

  const Regime& regime_;
  ConstSpan parameters_;
  Distribution distribution_;
};

/// The marginal distribution of a regime's outcome. `parameters` start with its scale.
Distribution make_outcome_distribution(const Regime& regime, Array<double> loc,
                                       ConstSpan parameters);

}  // namespace skewfit
