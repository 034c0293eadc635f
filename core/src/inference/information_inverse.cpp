#include "inference/information_inverse.hpp"

#include <cmath>

#include "base/input_error.hpp"
#include "linalg/incremental_cholesky.hpp"
#include "linalg/subspace.hpp"

namespace skewfit {
namespace {

// A pivot below this fraction of its diagonal entry is rounding error.
constexpr double min_pivot_fraction = 1e-12;

}  // namespace

void InformationInverse::invalidate_variances(const std::vector<SparseVector>& slopes,
                                              Covariance& covariance) const {
  for (const std::size_t i : find_moving_estimates(slopes, singular_directions)) {
    covariance.variances[i] = not_a_number;
  }
}

InformationInverse invert_information(const SchurComplement& schur,
                                      const std::vector<SparseVector>& pinned) {
  const std::size_t head_size = schur.get_matrix().rows();
  const Vector& inverse_diagonal = schur.get_inverse_diagonal();
  InformationInverse inverse;
  inverse.singular_directions.tolerance = NullDirections::approximate_tolerance;
  std::vector<SparseVector>& moves = inverse.singular_directions.moves;
  for (std::size_t level = 0; level < inverse_diagonal.size(); ++level) {
    if (!(inverse_diagonal[level] > 0)) moves.push_back({{head_size + level, 1}});
  }

  Subspace subspace(head_size);
  for (const SparseVector& function : pinned) subspace.add_constraint(function);
  const Matrix curvature = subspace.restrict(schur.get_matrix());
  if (const ModifiedCholeskySolver solver(curvature); solver.is_definite()) {
    inverse.head = subspace.extend(solver.compute_inverse());
    return inverse;
  }

  Subspace regular(curvature.rows());
  IncrementalCholesky cholesky(curvature);
  const Vector zeros(head_size + inverse_diagonal.size());
  for (std::size_t i = 0; i < curvature.rows(); ++i) {
    if (cholesky.compute_pivot(i) > min_pivot_fraction * std::abs(curvature(i, i))) {
      cholesky.accept_candidate();
      continue;
    }
    regular.add_constraint(i);
    const Vector direction =
        schur.back_substitute(subspace.extend(cholesky.compute_pivot_direction()), zeros);
    moves.push_back(make_null_direction(direction, {}).moves.front());
  }
  inverse.head = subspace.extend(
      regular.extend(ModifiedCholeskySolver(regular.restrict(curvature)).compute_inverse()));
  return inverse;
}

void warn_of_singular_information(const Covariance& covariance, Fit& fit) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < fit.estimates.size(); ++i) {
    const bool has_slope = !fit.covariance_inputs.estimate_gradients[i].empty();
    if (has_slope && std::isnan(covariance.get_scaled(i, i)))
      names.push_back(fit.estimates[i].name);
  }
  if (names.empty()) return;
  fit.warnings.push_back(
      fmt::format("The information matrix is not positive definite in {}, so no standard error is "
                  "available there. Use se = 'bootstrap'.",
                  format_quoted_list(names)));
}

}  // namespace skewfit
