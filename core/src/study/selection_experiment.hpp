#pragma once

#include <memory>
#include <span>
#include <vector>

#include "skewfit/study.hpp"
#include "study/ranking.hpp"

namespace skewfit {

/// A model-selection simulation: draws responses from `truth`, fits every candidate, and selects
/// one by `rule`.
struct SelectionExperiment {
  /// The columns are "winner", a candidate's position or NaN if none could be ranked, and each
  /// candidate's rank, from 1 or NaN. Tied candidates have the same rank.
  Table run(int replicates, std::uint64_t seed, Part part, const Execution& execution) const;
  Table merge(int replicates, std::span<const Table> parts) const;

  /// The proportion of replicates in which `candidate` was selected, with ties split evenly, and
  /// the proportion in which it was unranked.
  static double compute_selection_rate(const Table& replicates, std::size_t candidate);
  static double compute_unranked_rate(const Table& replicates, std::size_t candidate);

  Distribution truth;
  Table rows;
  std::vector<std::shared_ptr<const Estimator>> candidates;
  Rule rule;
  /// Whether implausible fits have no rank, as in `compare`.
  bool checks_plausibility = false;
};

}  // namespace skewfit
