#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "inference/leverage_adjustment.hpp"

// HC2 needs two sums over the rows: first the working model, and then the adjusted meat. The rows
// may be in memory or in partitions, which receive a request and reply with numbers to be added.

namespace skewfit {

/// For each block of a working model, the variance imputed to an interpolated direction with a
/// variance factor of 1, and its increase for each further row in the cluster.
struct ImputedVariances {
  Vector independent;
  Vector per_row;
};

/// The covariance of the variables, in the absorbed coordinates of the working information, that
/// the given directions add.
Meat sum_imputed_variances(const WorkingModel& working,
                           std::span<const InterpolatedDirection> directions,
                           const ImputedVariances& variances);

/// The sums of HC2.
struct AdjustedRowSums {
  BlockArrowheadMatrix score_products;
  SatterthwaiteSums satterthwaite;
  Vector level_inverse_df;
  Meat imputed;
};

AdjustedRowSums sum_adjusted_rows(const IndexScores& rows, const WorkingModel& working,
                                  const ContrastDirections& contrasts,
                                  const Vector& imputed_variances);

/// The cumulants of contrasts that come from the scores of one block, if the excess kurtosis of
/// each score is the reciprocal of its working weight.
struct CumulantSums {
  Vector variances;           ///< For each contrast.
  Vector fourth_cumulants;    ///< For each contrast.
  Vector level_kurtoses;      ///< For each level of the diagonal block, that of its own part.
  double joint_kurtosis = 0;  ///< Mardia's excess kurtosis, if the contrasts are orthonormal.
};

CumulantSums sum_cumulants(const IndexScores& rows, const WorkingModel& working,
                           const Matrix& directions, std::size_t block_index);

/// Sends a request to every partition, and returns the sum of their replies.
using PartitionSum = std::function<Vector(ConstSpan request)>;

/// The same sums over partitions. `layout` is any sample of their rows.
WorkingMoments request_working_moments(const PartitionSum& sum, const IndexScores& layout);
AdjustedRowSums request_adjusted_rows(const PartitionSum& sum, const IndexScores& layout,
                                      const WorkingModel& working, ContrastDirections contrasts,
                                      Vector imputed_variances);
CumulantSums request_cumulants(const PartitionSum& sum, const WorkingModel& working,
                               Matrix directions, std::size_t block_index);

/// A partition's reply to any of these requests.
Vector reply_to_score_request(const IndexScores& rows, ConstSpan request);

}  // namespace skewfit
