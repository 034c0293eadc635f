#include "study/selection_experiment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "study/batch_jobs.hpp"
#include "study/plausibility.hpp"
#include "study/refits.hpp"

namespace skewfit {
namespace {

std::string format_rank_column(std::size_t candidate) { return fmt::format("rank_{}", candidate); }

ReplicateJob make_replicate_job(const SelectionExperiment& experiment, int replicates) {
  std::vector<std::string> columns{"winner"};
  for (std::size_t i = 0; i < experiment.candidates.size(); ++i)
    columns.push_back(format_rank_column(i));
  return {replicates, std::move(columns)};
}

ModelScore score_candidate(const Array<double>& y, const Estimator& candidate,
                           const SelectionExperiment& experiment, const Execution& execution) {
  const auto replace = [&](MutableSpan response) { std::ranges::copy(y, response.begin()); };
  const std::optional<Fit> fit =
      try_fit(candidate, experiment.rows, {.execution = execution, .edit_response = replace});
  if (!fit) return {};
  Outcomes outcomes = candidate.compute_outcomes(experiment.rows, fit->get_values());
  outcomes.response.y = y;
  ModelScore score = ModelScore::from_fit(*fit, outcomes);
  if (experiment.checks_plausibility) {
    score.implausibility = find_implausibility(outcomes, candidate.describe_model().formula);
  }
  if (is_distance(experiment.rule)) score.distances = compute_distances(outcomes);
  return score;
}

}  // namespace

Table SelectionExperiment::run(int replicates, std::uint64_t seed, Part part,
                               const Execution& execution) const {
  const auto task = [&](std::size_t k, const Execution& inner, MutableSpan row) {
    Vector drawn(rows.rows());
    truth.sample(seed, drawn, k);
    const Array<double> y(std::move(drawn));
    if (!std::ranges::all_of(y, [](double v) { return std::isfinite(v); })) return;

    std::vector<ModelScore> scores;
    scores.reserve(candidates.size());
    for (const auto& candidate : candidates) {
      scores.push_back(score_candidate(y, *candidate, *this, inner));
    }
    const std::vector<std::size_t> order = rank_candidates(scores, rule);
    if (!order.empty()) row[0] = static_cast<double>(order.front());
    for (std::size_t i = 0, first = 0; i < order.size(); ++i) {
      if (!are_tied(scores[order[first]], scores[order[i]], rule)) first = i;
      row[1 + order[i]] = static_cast<double>(first + 1);
    }
  };
  return make_replicate_job(*this, replicates).run(part, execution, "samples", task);
}

Table SelectionExperiment::merge(int replicates, std::span<const Table> parts) const {
  return make_replicate_job(*this, replicates).merge(parts);
}

double SelectionExperiment::compute_selection_rate(const Table& replicates, std::size_t candidate) {
  Vector winners(replicates.rows());
  for (std::size_t i = 0; replicates.has(format_rank_column(i)); ++i) {
    const ConstSpan ranks = replicates[format_rank_column(i)].values();
    for (std::size_t k = 0; k < ranks.size(); ++k) winners[k] += ranks[k] == 1 ? 1 : 0;
  }
  const ConstSpan ranks = replicates[format_rank_column(candidate)].values();
  double wins = 0;
  for (std::size_t k = 0; k < ranks.size(); ++k) wins += ranks[k] == 1 ? 1 / winners[k] : 0;
  return wins / static_cast<double>(ranks.size());
}

double SelectionExperiment::compute_unranked_rate(const Table& replicates, std::size_t candidate) {
  const ConstSpan ranks = replicates[format_rank_column(candidate)].values();
  const auto count = std::ranges::count_if(ranks, [](double rank) { return std::isnan(rank); });
  return static_cast<double>(count) / static_cast<double>(ranks.size());
}

}  // namespace skewfit
