#include "study/ranking.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "inference/information_criteria.hpp"
#include "study/candidate.hpp"

namespace skewfit {
namespace {

// Large enough that a family at a limit of its parameters ties with the limiting family.
constexpr double tie_tolerance = 1e-7;

bool is_better(const ModelScore& a, const ModelScore& b, Rule rule) {
  const double loss_difference = b.get_loss(rule) - a.get_loss(rule);
  return std::abs(loss_difference) > tie_tolerance ? loss_difference > 0
                                                   : a.parameters < b.parameters;
}

bool has_power_at_lower_bound(const Fit& fit, const FamilyInfo& info) {
  const auto k = info.find(ParameterRole::variance_power);
  if (!k) return false;
  const ParameterInfo& power = info.parameters[*k];
  return std::ranges::any_of(fit.estimates, [&](const ParameterEstimate& estimate) {
    return estimate.parameter == power.name && estimate.kind == Estimate::Kind::boundary &&
           estimate.value < power.search_range.low + 1e-9;
  });
}

}  // namespace

bool are_tied(const ModelScore& a, const ModelScore& b, Rule rule) {
  return !is_better(a, b, rule) && !is_better(b, a, rule);
}

Rule parse_rule(std::string_view name) {
  static const std::vector<std::string> names{"bic", "aic", "loglik", "ks", "ad",
                                              "cvm", "cv",  "lrt",    "ksd"};
  if (name == "lrt") return Rule::loglik;
  if (name == "ksd") return Rule::ks;
  return static_cast<Rule>(require_name_index("rule", name, names));
}

std::string_view describe(Rule rule) {
  static constexpr std::array descriptions{"BIC",
                                           "AIC",
                                           "likelihood",
                                           "Kolmogorov-Smirnov distance",
                                           "Anderson-Darling distance",
                                           "Cramer-von Mises distance",
                                           "cross-validated log score"};
  return descriptions[static_cast<std::size_t>(rule)];
}

ModelScore ModelScore::from_fit(const Fit& fit, const Outcomes& outcomes) {
  ModelScore score{fit.loglik, compute_aic(fit), compute_bic(fit),
                   static_cast<double>(fit.free_parameter_count)};
  const ScalarDistribution distribution =
      ScalarDistribution::from_first_row(outcomes.distributions);
  score.is_lattice_limit = has_power_at_lower_bound(fit, distribution.family->info());
  const Atoms atoms = distribution.atoms();
  const Response& response = outcomes.response;
  for (std::size_t i = 0; atoms.kind != Atoms::Kind::none && i < response.y.size(); ++i) {
    if (response.is_exact(i) && is_discrete_at(atoms, response.y[i])) ++score.discrete_row_count;
  }
  return score;
}

double ModelScore::get_loss(Rule rule) const {
  switch (rule) {
    case Rule::bic:
      return bic;
    case Rule::aic:
      return aic;
    case Rule::loglik:
      return -loglik;
    case Rule::ks:
      return distances.ks;
    case Rule::ad:
      return distances.ad;
    case Rule::cvm:
      return distances.cvm;
    default:
      return -log_score;
  }
}

std::vector<std::size_t> rank_candidates(std::span<const ModelScore> scores, Rule rule) {
  const double max_discrete_row_count =
      std::ranges::max(scores, {}, &ModelScore::discrete_row_count).discrete_row_count;
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const ModelScore& score = scores[i];
    if (score.discrete_row_count < max_discrete_row_count || score.is_lattice_limit) continue;
    if (std::isnan(score.get_loss(rule))) continue;
    // Insertion sort, because ties within a tolerance are not a strict weak ordering.
    const auto is_worse = [&](std::size_t j) { return is_better(score, scores[j], rule); };
    order.insert(std::ranges::find_if(order, is_worse), i);
  }
  const auto is_implausible = [&](std::size_t i) { return !scores[i].implausibility.empty(); };
  if (!std::ranges::all_of(order, is_implausible)) std::erase_if(order, is_implausible);
  return order;
}

}  // namespace skewfit
