#pragma once

#include <cstddef>
#include <vector>

#include "fit/fit.hpp"
#include "model/linear_predictor_model.hpp"

// Finds the directions in which the objective of an index model has no finite, unique maximum.
//
// A row is saturated if its term has reached a limit: a choice, a zero or a censored value with
// probability 1, or an outlier with weight 0. The coefficients that the other rows do not determine
// diverge, and the rest are those of the model without the saturated rows. This is the limiting
// conditional model of Geyer (2009, Electronic Journal of Statistics 3), found by a rank test, so
// it does not depend on how the columns are coded.

namespace skewfit {

using RowIndices = std::vector<std::size_t>;

/// Moves of a model's variables that leave its objective unchanged.
struct NullDirections {
  /// For directions from a rank test of the design, and from the Hessian or the solver.
  static constexpr double exact_tolerance = 1e-7;
  static constexpr double approximate_tolerance = 1e-3;

  std::vector<SparseVector> moves;
  /// A function is constant along a move if its terms cancel to within this fraction.
  double tolerance = exact_tolerance;
};

/// For each predictor, the derivatives of each row's term in that index. Counts are not applied.
struct RowDerivatives {
  std::vector<Vector> first;
  std::vector<Vector> second;
};

RowDerivatives compute_row_derivatives(const LinearPredictorModel& model, ConstSpan x,
                                       const RowTerms& terms);

/// How near to its limit the solver's tolerance leaves a saturated row's term and its derivatives.
double get_saturation_threshold(double observation_count);

/// False if the curvature at `local` rules out any null direction among the moves that keep the
/// `pinned` functions constant. It needs no pass over the rows.
bool may_have_null_direction(const Derivatives& local, const std::vector<SparseVector>& pinned,
                             double observation_count);

/// A basis of the moves of one predictor's variables that leave its index unchanged on `rows`.
std::vector<SparseVector> find_null_moves(const LinearPredictorModel& model, std::size_t predictor,
                                          const RowIndices& rows);

/// The change in one index on every row.
Vector compute_index_change(const LinearPredictorModel& model, std::size_t predictor,
                            ConstSpan move);

/// The directions along which the changes in several indices cancel on every row, as a location
/// and a scale do if every row is censored at one threshold.
NullDirections find_ridges(const LinearPredictorModel& model, const Derivatives& local,
                           const RowDerivatives& derivatives,
                           const std::vector<SparseVector>& pinned);

/// A dense direction without the components that are negligible in the yardsticks of `local`.
NullDirections make_null_direction(ConstSpan direction, const Derivatives& local);

/// The indices of the `slopes` that change along any of the directions.
std::vector<std::size_t> find_moving_estimates(const std::vector<SparseVector>& slopes,
                                               const NullDirections& directions);

/// Appends functions that rule out the directions, for a model with `head_size` dense-block
/// variables.
void pin_directions(const NullDirections& directions, std::size_t head_size,
                    std::vector<SparseVector>& pinned);

/// Marks the estimates that change along the directions as having no standard error, and pins the
/// directions, so that every covariance of the others is well conditioned. Returns their indices.
std::vector<std::size_t> mark_unidentified(const NullDirections& directions, std::size_t head_size,
                                           Fit& fit);

}  // namespace skewfit
