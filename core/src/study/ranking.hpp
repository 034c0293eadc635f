#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inference/estimator.hpp"
#include "study/distances.hpp"

namespace skewfit {

/// The ranking criterion.
enum class Rule { bic, aic, loglik, ks, ad, cvm, cv };

/// Also reads "lrt" as loglik and "ksd" as ks. Throws InputError for an unknown name.
Rule parse_rule(std::string_view name);
/// Completes "ranked by ...".
std::string_view describe(Rule rule);
constexpr bool is_distance(Rule rule) {
  return rule == Rule::ks || rule == Rule::ad || rule == Rule::cvm;
}

/// The scores of one fit. The default represents an unusable fit.
struct ModelScore {
  /// Of a usable fit. The distances and the log score are left to the caller.
  static ModelScore from_fit(const Fit& fit, const Outcomes& outcomes);

  /// The lower the better. NaN if it is not known.
  double get_loss(Rule rule) const;

  double loglik = not_a_number;
  double aic = not_a_number;
  double bic = not_a_number;
  double parameters = 0;
  /// How many exact rows have a probability, not a density, in the likelihood.
  double discrete_row_count = 0;
  /// True if a free variance power is at its lower bound. The density then approaches a lattice of
  /// spikes, and the likelihood of rounded values is determined by that bound.
  bool is_lattice_limit = false;
  /// See find_implausibility. Empty if the fit is plausible or was not checked.
  std::string implausibility;
  Distances distances;
  double log_score = not_a_number;
};

/// True if `a` and `b` have equal loss under `rule`, within tolerance, and equal parameter counts.
bool are_tied(const ModelScore& a, const ModelScore& b, Rule rule);

/// The positions of the candidates that can be ranked, best first.
///
/// A probability mass dominates any density, so candidates with a smaller `discrete_row_count` than
/// another are excluded, as are those with `is_lattice_limit`. So is an implausible fit, unless all
/// are. Ties within tolerance go to fewer parameters, and then to the earlier candidate.
std::vector<std::size_t> rank_candidates(std::span<const ModelScore> scores, Rule rule);

}  // namespace skewfit
