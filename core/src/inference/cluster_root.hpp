#pragma once

#include <cstddef>
#include <vector>

#include "inference/working_model.hpp"

namespace skewfit {

/// A matrix A with A (I - H_gg) A' = I, where H_gg is the block of a hat matrix for one cluster,
/// except along the directions of leverage 1, which A removes. It is never formed: time and memory
/// are linear in the cluster's rows.
///
/// With D = I - sum e e' over the cluster's parts e of the levels' unit vectors, and P = D^-1/2 Q,
/// A = (I - P P')^-1/2 D^-1/2. Matrix arguments have a column for each row of the cluster.
class ClusterRoot {
 public:
  /// The cluster is `range` of the tile's rows, which must be sorted by level.
  ClusterRoot(const WorkingModel::Tile& tile, RowRange range);

  /// Replaces each row y of `vectors` by A y, or by A' y, with about the given relative error.
  void apply(Matrix& vectors, double tolerance) const;
  void apply_transpose(Matrix& vectors, double tolerance) const;

  /// For each row y of `vectors`, the squared norm of the part that A' removes.
  Vector compute_removed_norms(const Matrix& vectors) const;

  /// For each row y of `vectors`, Q' y.
  Matrix compute_basis_loadings(const Matrix& vectors) const;
  /// e' y for each level of the cluster.
  SparseVector compute_level_loadings(ConstSpan vector) const;
  /// |e|^2 for each level of the cluster: its leverage.
  SparseVector list_level_leverages() const;

  /// The directions of leverage 1. Only their loadings are set.
  std::vector<InterpolatedDirection> list_interpolated_directions() const;

 private:
  // The rows of the cluster that have one level.
  struct Cell {
    std::size_t level;
    RowRange rows;
    double leverage;
  };

  void apply_level_root(Matrix& vectors) const;
  void apply_basis_root(Matrix& vectors, double tolerance) const;
  void decompose();

  ConstSpan level_loadings_;
  std::vector<Cell> cells_;
  Matrix basis_;         // Q, with a row for each row of the cluster
  Matrix scaled_basis_;  // P'
  double trace_ = 0;     // of P P'
  Vector leverages_;     // the positive eigenvalues of P P', unless a series serves
  Matrix eigenvectors_;  // a row for each of them
};

/// The columns `range` of a matrix.
Matrix take_columns(const Matrix& matrix, RowRange range);

}  // namespace skewfit
