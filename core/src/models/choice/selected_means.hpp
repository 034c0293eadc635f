#pragma once

#include "models/choice/choice_form.hpp"

namespace skewfit {

/// The mean of a regime's error among the rows that make one choice. For a normal error and the
/// Gaussian copula this is theta * scale times the inverse Mills ratio.
///
/// It is the integral of Q(v) P(choice | v) over v, by the trapezoid rule in asinh(logit v).
class SelectedMeans {
 public:
  /// `parameters` are the regime's from its scale on.
  SelectedMeans(const Regime& regime, ConstSpan parameters);

  /// For a row with the given log odds against choosing. NaN if the error has no mean, or the row
  /// cannot be on that side.
  double compute_conditional_mean(double side, double odds_against) const;

 private:
  const Copula& copula_;
  double coordinate_;
  TileBuffer odds_;
  TileBuffer weights_;
  TileBuffer errors_;
};

}  // namespace skewfit
