#pragma once

#include <cstddef>
#include <vector>

#include "model/regression.hpp"

namespace skewfit {

/// The rows that lie nearest to a regression's location and determine it: one pivot row for each of
/// its variables. At a peak power of 1 or less, a maximum fits such rows exactly.
///
/// This is the basis of the revised simplex method. The levels of a wide factor have pivot rows
/// too, but are eliminated first and are not listed.
class Vertex {
 public:
  Vertex(const Regression& model, Vector x);

  /// True if the location has a formula, and is small enough for a search among vertices.
  static bool is_applicable(const Regression& model);

  std::size_t size() const { return pivots_.size(); }
  ConstSpan get_residuals() const { return residuals_; }
  double get_pivot_residual(std::size_t pivot) const { return residuals_[pivots_[pivot].row]; }
  /// The step of the variables that adds 1 to the location on this pivot row and 0 on the others.
  const Vector& get_edge(std::size_t pivot) const { return pivots_[pivot].edge; }
  /// What that step adds to the location on each row.
  Vector compute_location_changes(std::size_t pivot) const;

  /// The largest residual of the pivot rows.
  double get_max_pivot_residual() const;
  /// The point that fits them exactly.
  Vector compute_point() const;
  /// Points that keep the residuals of all but one of them, and fit another row exactly instead.
  /// They are the nearest such points on each side, and ever fewer of those further out.
  std::vector<Vector> list_exchanges(std::size_t pivot) const;

 private:
  struct Pivot {
    std::size_t row = 0;
    Vector edge;
  };

  SparseVector get_design_row(std::size_t row) const;
  void eliminate_wide_factor();
  void select_pivot_rows();
  bool try_pivot_row(std::size_t row, std::size_t pivot);

  const Regression& model_;
  Vector x_;
  Vector residuals_;
  LinearPredictorModel design_;  // the location's tangent at x_, without an offset
  std::vector<Pivot> pivots_;
};

}  // namespace skewfit
