#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "inference/meat.hpp"
#include "model/index_scores.hpp"

// Leverage corrections come from least squares. They extend to likelihood and M-estimators through
// the working model of IndexScores, in which each linear predictor is a weighted least-squares
// problem of its own (McCaffrey and Bell 2006; Kauermann and Carroll 2001).

namespace skewfit {

/// A leverage within this distance of 1 is taken for 1: the residual is then rounding error.
inline constexpr double full_leverage_tolerance = 1e-7;

/// Sums over rows that define the working model. They add over partitions.
struct WorkingMoments {
  BlockArrowheadMatrix information;
  Vector squared_scores;  ///< For each predictor, the sum of its squared scores.
  Vector weights;         ///< For each predictor, the sum of weight * variance factor.
};

WorkingMoments sum_working_moments(const IndexScores& rows);

/// A unit vector in the rows of one cluster along which the fit interpolates, so that the residuals
/// say nothing of its variance. The only row of a level is one.
struct InterpolatedDirection {
  std::size_t block = 0;
  double cluster_size = 1;
  double variance_factor = 1;
  Vector basis_loadings;  ///< Its product with each column of the basis. Empty: 0.
  SparseVector
      level_loadings;  ///< Its product with the unit vectors of the levels that it touches.
};

/// The hat matrix of each predictor's weighted design, in the factored form H = Q Q' + sum e e'.
/// Q is an orthonormal basis of the dense block's columns after the levels of the diagonal block
/// are absorbed, and e is the unit vector of one level.
class WorkingModel {
 public:
  /// One predictor that is not held.
  struct Block {
    std::size_t predictor = 0;
    /// Row j holds the coefficients of column j of Q, in the predictor's own variables.
    Matrix basis;
    /// The same coefficients in the variables of the model's dense block.
    Matrix head_coefficients;
    /// The index of the diagonal block among the predictor's coded blocks, if it is there.
    std::optional<std::size_t> diagonal_block;
    /// The variance of a score per unit of weight and of variance factor.
    double dispersion = 0;

    std::size_t get_rank() const { return basis.rows(); }
  };

  /// Consecutive rows of one block. Matrices have a column for each row.
  struct Tile {
    Vector root_weights;
    Matrix basis;  ///< Q'.
    /// Row s: the influence on contrast s of a score of one working standard deviation.
    Matrix influences;
    std::span<const std::int32_t>
        levels;             ///< Each row's level or -1. Empty without a diagonal block.
    Vector level_loadings;  ///< Each row's entry in the unit vector of its level.
  };

  /// `rows` supplies the layout of the variables. `observation_count` is that of `moments`.
  WorkingModel(const IndexScores& rows, WorkingMoments moments, double observation_count);

  const std::vector<Block>& get_blocks() const { return blocks_; }
  const WorkingMoments& get_moments() const { return moments_; }
  std::size_t get_level_count() const { return moments_.information.diagonal.size(); }
  double get_observation_count() const { return observation_count_; }

  /// For each block, the columns of `directions` that belong to its predictor's own variables.
  std::vector<Matrix> split_directions(const LinearPredictorModel& model,
                                       const Matrix& directions) const;

  /// With `merges_counts`, a row with a frequency weight is one row with that much more weight.
  /// `directions` is the block's entry of `split_directions`.
  Tile load_tile(const IndexScores& rows, const Block& block, const Matrix& directions,
                 RowRange range, bool merges_counts) const;

  /// Adds to `sums`, in absorbed coordinates, the covariance of the variables that results from a
  /// standardised score of the given variance along `direction`.
  void add_variance(const InterpolatedDirection& direction, double variance, Meat& sums) const;

 private:
  WorkingMoments moments_;
  double observation_count_;
  std::vector<Block> blocks_;
};

}  // namespace skewfit
