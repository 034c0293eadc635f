#include "linalg/incremental_cholesky.hpp"

#include <cmath>

#include "base/interrupt.hpp"
#include "simd/arrays.hpp"

namespace skewfit {

double IncrementalCholesky::compute_pivot(std::size_t variable) {
  poll_interrupt();
  candidate_ = variable;
  projections_ = solve_lower(matrix_.row(variable));
  pivot_ = matrix_(variable, variable) - arrays::dot(projections_, projections_);
  return pivot_;
}

void IncrementalCholesky::accept_candidate() {
  accepted_.push_back(candidate_);
  factor_rows_.emplace_back(projections_).push_back(std::sqrt(pivot_));
}

Vector IncrementalCholesky::compute_pivot_direction() const {
  Vector direction = solve_upper(projections_);
  arrays::standardise(direction, 0, -1, direction);
  direction[candidate_] = 1;
  return direction;
}

Vector IncrementalCholesky::solve_system(ConstSpan right_side) const {
  return solve_upper(solve_lower(right_side));
}

// The argument has an entry for each variable, and the result one for each accepted variable.
Vector IncrementalCholesky::solve_lower(ConstSpan right_side) const {
  Vector solution(accepted_.size());
  for (std::size_t i = 0; i < solution.size(); ++i) {
    const ConstSpan row = factor_rows_[i];
    const double known = arrays::dot(row.first(i), ConstSpan(solution).first(i));
    solution[i] = (right_side[accepted_[i]] - known) / row[i];
  }
  return solution;
}

// The argument has an entry for each accepted variable, and the result one for each variable.
Vector IncrementalCholesky::solve_upper(Vector right_side) const {
  Vector solution(matrix_.columns());
  for (std::size_t i = right_side.size(); i-- > 0;) {
    const ConstSpan row = factor_rows_[i];
    const double value = solution[accepted_[i]] = right_side[i] / row[i];
    arrays::add_multiple(-value, row.first(i), MutableSpan(right_side).first(i));
  }
  return solution;
}

}  // namespace skewfit
