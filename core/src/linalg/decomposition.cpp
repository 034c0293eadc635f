#include "linalg/decomposition.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "base/interrupt.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// A pivot below this fraction of its diagonal entry is rounding error.
constexpr double min_relative_pivot = 1e-13;

}  // namespace

Eigendecomposition decompose_symmetric(const Matrix& symmetric) {
  const auto size = static_cast<Eigen::Index>(symmetric.rows());
  Eigendecomposition result{Vector(symmetric.rows()), Matrix(symmetric.rows(), symmetric.rows())};
  if (size == 0) return result;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::Map<const Eigen::MatrixXd>(symmetric.entries().data(), size, size));
  Eigen::Map<Eigen::VectorXd>(result.values.data(), size) = solver.eigenvalues();
  // Eigen stores by columns and Matrix by rows, so this copy transposes.
  Eigen::Map<Eigen::MatrixXd>(result.vectors.entries().data(), size, size) = solver.eigenvectors();
  return result;
}

// Gram-Schmidt orthonormalisation of the unit vectors, in the inner product S.
Matrix compute_whitening(const Matrix& semidefinite) {
  Matrix whitening(semidefinite.rows(), semidefinite.rows());
  for (std::size_t i = 0; i < whitening.rows(); ++i) {
    poll_interrupt();
    const MutableSpan row = whitening.row(i);
    row[i] = 1;
    double pivot = semidefinite(i, i);
    for (std::size_t j = 0; j < i; ++j) {
      const ConstSpan earlier = whitening.row(j).first(j + 1);
      const double projection = arrays::dot(earlier, semidefinite.row(i).first(j + 1));
      arrays::add_multiple(-projection, earlier, row.first(j + 1));
      pivot -= square(projection);
    }
    const bool is_independent = pivot > min_relative_pivot * std::abs(semidefinite(i, i));
    arrays::standardise(row, 0, is_independent ? 1 / std::sqrt(pivot) : 0, row);
  }
  return whitening;
}

}  // namespace skewfit
