#include "study/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/result_state.hpp"
#include "study/batch_jobs.hpp"
#include "study/plausibility.hpp"
#include "study/selection_experiment.hpp"
#include "study/table_builder.hpp"

namespace skewfit {
namespace {

double find_measure(const NamedFit& named, std::string_view name) {
  const auto entry = std::ranges::find(named.measures, name, &NamedValues::value_type::first);
  return entry == named.measures.end() ? not_a_number : entry->second;
}

ModelScore compute_model_score(const NamedFit& named) {
  if (!named.fit || !is_usable(named.fit->status())) return {};
  const Outcomes outcomes = compute_result_outcomes(*named.fit);
  ModelScore score = ModelScore::from_fit(named.fit->state().fit, outcomes);
  score.implausibility = find_implausibility(outcomes, named.fit->formula());
  score.distances = {find_measure(named, "ks"), find_measure(named, "ad"),
                     find_measure(named, "cvm")};
  score.log_score = find_measure(named, "cv_log_score");
  return score;
}

// exp(-AIC / 2) for each ranked candidate, scaled to sum to 1.
Vector compute_akaike_weights(std::span<const ModelScore> scores,
                              std::span<const std::size_t> ranked) {
  double min_aic = infinity;
  for (const std::size_t i : ranked) min_aic = std::min(min_aic, scores[i].get_loss(Rule::aic));
  Vector weights;
  for (const std::size_t i : ranked) {
    weights.push_back(std::exp((min_aic - scores[i].get_loss(Rule::aic)) / 2));
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

std::string format_unranked_reason(const NamedFit& named, const ModelScore& score, Rule rule) {
  if (!is_usable(get_fit_status(named))) return get_failure_reason(named);
  if (score.is_lattice_limit) {
    return "Its power is at the lower bound, where the density approaches a lattice of spikes and "
           "the likelihood of rounded values is unbounded. Fix the power to rank it.";
  }
  if (std::isnan(score.get_loss(rule))) return fmt::format("It has no {}.", describe(rule));
  return "It gives only a density to values, such as zeros, to which another candidate gives a "
         "probability, so their likelihoods cannot be compared.";
}

// The selection rate of each ranked candidate on samples from the best fit. The candidates keep
// their input order.
Vector simulate_selection_rates(std::span<const NamedFit> fits, std::span<const std::size_t> ranked,
                                Rule rule, const CompareOptions& options, Table& replicates) {
  const Result& winner = fits[ranked.front()].fit.value();
  std::vector<std::size_t> candidate_indices(ranked.begin(), ranked.end());
  std::ranges::sort(candidate_indices);
  SelectionExperiment experiment{
      compute_result_outcomes(winner).distributions, winner.data(), {}, rule, true};
  for (const std::size_t i : candidate_indices) {
    experiment.candidates.push_back(fits[i].fit.value().state().estimator);
  }
  replicates = experiment.run(options.pcs_replicates, options.seed, {}, options.execution);
  Vector rates;
  for (const std::size_t i : ranked) {
    rates.push_back(SelectionExperiment::compute_selection_rate(
        replicates, std::ranges::find(candidate_indices, i) - candidate_indices.begin()));
  }
  return rates;
}

void set_likelihood(const ModelScore& score, TableBuilder& rows) {
  rows.set("loglik", score.loglik)
      .set("parameters", std::isnan(score.loglik) ? not_a_number : score.parameters)
      .set("aic", score.get_loss(Rule::aic))
      .set("bic", score.get_loss(Rule::bic));
}

// A row for each fit in `order`, whose first `ranked` have a rank. `picked` may be empty.
Table make_ranking_table(std::span<const NamedFit> fits, std::span<const ModelScore> scores,
                         std::span<const std::size_t> order, std::size_t ranked, ConstSpan picked,
                         Rule rule) {
  const Vector weights = compute_akaike_weights(scores, order.first(ranked));
  TableBuilder rows;
  for (std::size_t rank_index = 0; rank_index < order.size(); ++rank_index) {
    const NamedFit& named = fits[order[rank_index]];
    const ModelScore& score = scores[order[rank_index]];
    const bool is_ranked = rank_index < ranked;
    rows.add_row()
        .set("rank", is_ranked ? static_cast<double>(rank_index + 1) : not_a_number)
        .set("candidate", named.name)
        .set("status", name_of(get_fit_status(named)));
    set_likelihood(score, rows);
    rows.set("akaike_weight", is_ranked ? weights[rank_index] : not_a_number);
    for (const std::string_view name : Distances::names) rows.set(std::string(name), not_a_number);
    for (const auto& [name, value] : named.measures) rows.set(name, value);
    if (rank_index < picked.size()) rows.set("picked", picked[rank_index]);
    const std::string reason =
        is_ranked ? get_failure_reason(named) : format_unranked_reason(named, score, rule);
    rows.set("reason", score.implausibility.empty() ? reason : score.implausibility);
  }
  return rows.build_table();
}

}  // namespace

Comparison rank_fits(std::vector<NamedFit> fits, const CompareOptions& options) {
  const Rule rule = parse_rule(options.rank_by);
  std::vector<ModelScore> scores(fits.size());
  std::ranges::transform(fits, scores.begin(), compute_model_score);
  const std::vector<std::size_t> ranked = rank_candidates(scores, rule);
  std::vector<std::size_t> order = ranked;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (std::ranges::count(ranked, i) == 0) order.push_back(i);
  }

  const auto is_fitted = [](const NamedFit& named) { return named.fit.has_value(); };
  const Result first_fit = std::ranges::find_if(fits, is_fitted)->fit.value();
  Comparison comparison;
  comparison.title =
      fmt::format("Candidates for {}, ranked by {}", first_fit.formula(), describe(rule));
  comparison.values = {{"n", first_fit.n()}};
  if (first_fit.dropped_rows() > 0)
    comparison.values.emplace_back("dropped_rows", first_fit.dropped_rows());

  Vector picked;
  if (ranked.empty()) {
    comparison.notes.emplace_back("No candidate could be ranked.");
  } else {
    comparison.best = fits[ranked.front()].fit;
    if (!scores[ranked.front()].implausibility.empty()) {
      comparison.notes.emplace_back(
          "Every ranked candidate is implausible for the data; see the column 'reason'.");
    }
    if (options.families.empty() && scores[ranked.front()].discrete_row_count > 0) {
      comparison.notes.emplace_back(
          "The response has exact zeros and no negative values, so only families with an atom at "
          "zero are ranked. To compare densities instead, name them in families.");
    }
    if (options.pcs_replicates > 0) {
      picked = simulate_selection_rates(fits, ranked, rule, options, comparison.replicates);
      comparison.values.emplace_back("pcs", picked[0]);
      comparison.values.emplace_back(
          "pcs_std_error", compute_proportion_std_error(picked[0], options.pcs_replicates));
      comparison.notes.push_back(
          fmt::format("If the fitted {} were true, it would be picked in {:.1f}% of {} samples.",
                      fits[ranked.front()].name, 100 * picked[0], options.pcs_replicates));
    }
  }

  comparison.table = make_ranking_table(fits, scores, order, ranked.size(), picked, rule);
  for (const std::size_t i : order) comparison.fits.push_back(std::move(fits[i]));
  return comparison;
}

}  // namespace skewfit
