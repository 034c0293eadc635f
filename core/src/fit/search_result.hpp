#pragma once

#include <optional>

#include "fit/optimization_problem.hpp"

namespace skewfit {

/// The selected optimum, with the facts from the search that diagnose_convergence needs.
struct SearchResult {
  LocalOptimum optimum;
  /// The likelihood grows without limit as the scale shrinks onto the most frequent value.
  bool is_unbounded_on_ties = false;
  /// A higher point was rejected because its scale collapsed onto a few rows.
  bool has_higher_degenerate_optimum = false;
  /// The log-likelihood of the half-normal limit, if it exceeds that of the skew-normal optimum.
  std::optional<double> half_normal_loglik;
  bool is_penalised = false;
  /// Each row's weight, if the algorithm is one that reweights.
  Vector weights;
  /// The higher log-likelihood that the default search reaches, if another algorithm was asked for.
  std::optional<double> default_search_loglik;
  /// The optimization problem holds only a pilot sample of the rows on which the optimum was found.
  bool is_pilot_sample = false;
};

}  // namespace skewfit
