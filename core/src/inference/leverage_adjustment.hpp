#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "inference/satterthwaite.hpp"
#include "inference/working_model.hpp"

namespace skewfit {

/// Scores that are rescaled so that their sandwich is unbiased under the working model, and the
/// sums behind its degrees of freedom.
struct LeverageAdjustment {
  /// As IndexScores::scores.
  std::vector<Vector> scores;
  SatterthwaiteSums satterthwaite;
  /// For each level of the diagonal block, 1 / the degrees of freedom of its own part, by the
  /// bound.
  Vector level_inverse_df;
  /// The sandwich of `scores` has no variance along these.
  std::vector<InterpolatedDirection> interpolated;
  /// For each block, the covariance of two standardised scores in one cluster. At least 0.
  Vector cluster_covariances;
};

/// The contrasts whose degrees of freedom are needed.
struct ContrastDirections {
  /// A row for each: the inverse bread times its derivative in the variables.
  Matrix directions;
  bool is_joint = false;
};

SatterthwaiteSettings choose_row_settings(const WorkingModel& working,
                                          const ContrastDirections& contrasts);

/// HC2 (MacKinnon and White 1985): each score is divided by sqrt(1 - leverage).
LeverageAdjustment adjust_rows(const IndexScores& rows, const WorkingModel& working,
                               const ContrastDirections& contrasts);

/// CR2 (Bell and McCaffrey 2002; Pustejovsky and Tipton 2018): the standardised scores of cluster g
/// are multiplied by a generalised inverse square root of I - H_gg. `clusters` has a code below
/// `cluster_count` for each row.
///
/// The root is the symmetric one unless the levels of the diagonal block cross the clusters. Then
/// the levels and the other columns are treated in turn, which is as unbiased and needs no matrix
/// over levels.
LeverageAdjustment adjust_clusters(const IndexScores& rows, const WorkingModel& working,
                                   const ContrastDirections& contrasts,
                                   std::span<const std::int32_t> clusters,
                                   std::size_t cluster_count);

}  // namespace skewfit
