#include "linalg/generalized_eigenvector.hpp"

#include <Eigen/Eigenvalues>

namespace skewfit {

Vector minimize_rayleigh_quotient(const Matrix& a, const Matrix& b) {
  if (a.rows() == 1) return {1};
  using MatrixView = Eigen::Map<const Eigen::MatrixXd>;
  const auto size = static_cast<Eigen::Index>(a.rows());
  const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      MatrixView(a.entries().data(), size, size), MatrixView(b.entries().data(), size, size));
  const double* first_column = solver.eigenvectors().data();
  return {first_column, first_column + size};
}

}  // namespace skewfit
