#include "linalg/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "base/interrupt.hpp"

namespace skewfit {
namespace {

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Below this, an eigenvalue of a matrix with a unit diagonal is mostly rounding error.
constexpr double eigenvalue_floor = 1e-13;
// An eigenvalue of such a matrix that is below minus this is not rounding error.
constexpr double indefiniteness_threshold = 1e-8;

// Large matrices are processed in panels of this many rows, with an interrupt check after each.
constexpr Eigen::Index panel_size = 128;
// An eigendecomposition cannot be interrupted, and takes about a quarter of a second at this size.
constexpr std::size_t max_eigendecomposition_size = 500;

Eigen::Map<RowMajorMatrix> as_eigen(Matrix& m) {
  return {m.entries().data(), static_cast<Eigen::Index>(m.rows()),
          static_cast<Eigen::Index>(m.columns())};
}

Eigen::Map<const RowMajorMatrix> as_eigen(const Matrix& m) {
  return {m.entries().data(), static_cast<Eigen::Index>(m.rows()),
          static_cast<Eigen::Index>(m.columns())};
}

Eigen::Map<Eigen::VectorXd> as_eigen(Vector& v) { return {v.data(), std::ssize(v)}; }

// Calls process(first_index, size) for consecutive panels of [begin, end).
template <class Function>
void for_each_panel(Eigen::Index begin, Eigen::Index end, const Function& process) {
  for (Eigen::Index first = begin; first < end; first += panel_size) {
    if (first > begin) poll_interrupt();
    process(first, std::min(panel_size, end - first));
  }
}

// Overwrites the lower triangle with its Cholesky factor, by the right-looking block algorithm.
// Returns false if the matrix is not positive definite.
bool factorize_cholesky(Eigen::Map<RowMajorMatrix> matrix) {
  const Eigen::Index size = matrix.rows();
  for (Eigen::Index first = 0; first < size; first += panel_size) {
    const Eigen::Index width = std::min(panel_size, size - first);
    const Eigen::Index next = first + width;
    Eigen::Ref<RowMajorMatrix> pivot = matrix.block(first, first, width, width);
    if (Eigen::LLT<Eigen::Ref<RowMajorMatrix>>(pivot).info() != Eigen::Success) return false;
    auto panel = matrix.middleCols(first, width);
    for_each_panel(next, size, [&](Eigen::Index row, Eigen::Index height) {
      auto rows = panel.middleRows(row, height);
      pivot.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(rows);
      const Eigen::Index column_count = row + height - next;
      matrix.block(row, next, height, column_count).noalias() -=
          rows * panel.middleRows(next, column_count).transpose();
    });
  }
  return true;
}

// Writes the Cholesky factor of matrix + shift * I to `factor`, if that is positive definite.
bool factorize_shifted(const Matrix& matrix, double shift, Matrix& factor) {
  factor = matrix;
  as_eigen(factor).diagonal().array() += shift;
  return factorize_cholesky(as_eigen(factor));
}

// Cholesky with an added multiple of the identity (Nocedal and Wright 2006, algorithm 3.3). Returns
// the shift. A matrix that is not finite gets a factor of NaN.
double factorize_with_least_shift(const Matrix& matrix, Matrix& factor) {
  if (!as_eigen(matrix).allFinite()) {
    as_eigen(factor).setConstant(not_a_number);
    return 0;
  }
  for (const double shift : {10 * eigenvalue_floor, indefiniteness_threshold}) {
    if (factorize_shifted(matrix, shift, factor)) return shift;
  }
  double shift = 1e-4;
  while (!factorize_shifted(matrix, shift, factor)) shift *= 4;
  // The first shift that succeeds may leave the matrix almost singular.
  factorize_shifted(matrix, 2 * shift, factor);
  return 2 * shift;
}

template <class Vectors>
void solve_cholesky(const Eigen::Ref<const RowMajorMatrix>& factor, Vectors&& vectors) {
  factor.triangularView<Eigen::Lower>().solveInPlace(vectors);
  factor.transpose().triangularView<Eigen::Upper>().solveInPlace(vectors);
}

// The eigenvector of the lowest eigenvalue, by inverse iteration with a Cholesky factor.
Eigen::VectorXd find_lowest_eigenvector(const Matrix& factor) {
  constexpr int iteration_count = 30;
  const auto size = static_cast<Eigen::Index>(factor.rows());
  // No symmetry of a model makes this start orthogonal to the eigenvector.
  Eigen::VectorXd vector = Eigen::ArrayXd::LinSpaced(size, 1, static_cast<double>(size)).sin();
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    poll_interrupt();
    solve_cholesky(as_eigen(factor), vector);
    vector.normalize();
  }
  return vector;
}

}  // namespace

double evaluate(const SparseVector& coefficients, ConstSpan x) {
  double sum = 0;
  for (const auto& [position, weight] : coefficients) sum += weight * x[position];
  return sum;
}

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix result(a.rows(), b.columns());
  for_each_panel(0, as_eigen(a).rows(), [&](Eigen::Index row, Eigen::Index height) {
    as_eigen(result).middleRows(row, height).noalias() =
        as_eigen(a).middleRows(row, height) * as_eigen(b);
  });
  return result;
}

Matrix cross_product(const Matrix& a, const Matrix& b) { return product(transpose(a), b); }

Vector product(const Matrix& a, ConstSpan x) {
  Vector result(a.rows());
  as_eigen(result).noalias() =
      as_eigen(a) * Eigen::Map<const Eigen::VectorXd>(x.data(), std::ssize(x));
  return result;
}

Matrix transpose(const Matrix& a) {
  Matrix result(a.columns(), a.rows());
  as_eigen(result) = as_eigen(a).transpose();
  return result;
}

ModifiedCholeskySolver::ModifiedCholeskySolver(Matrix symmetric) : scale_(symmetric.rows()) {
  if (scale_.empty()) return;
  for (std::size_t i = 0; i < scale_.size(); ++i) {
    const double size = std::abs(symmetric(i, i));
    scale_[i] = size > 1e-200 ? 1 / std::sqrt(size) : 1;
  }
  auto scaled = as_eigen(symmetric);
  scaled = as_eigen(scale_).asDiagonal() * scaled * as_eigen(scale_).asDiagonal();

  if (factorize_shifted(symmetric, 0, factor_) &&
      square(as_eigen(factor_).diagonal().minCoeff()) > eigenvalue_floor) {
    return;
  }

  min_eigenvector_.resize(scale_.size());
  if (scale_.size() > max_eigendecomposition_size) {
    indefinite_ = factorize_with_least_shift(symmetric, factor_) > indefiniteness_threshold;
    as_eigen(min_eigenvector_) = find_lowest_eigenvector(factor_).cwiseProduct(as_eigen(scale_));
    return;
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> spectrum(scaled);
  const Eigen::ArrayXd magnitudes = spectrum.eigenvalues().array().abs().max(eigenvalue_floor);
  as_eigen(factor_) =
      magnitudes.rsqrt().matrix().asDiagonal() * spectrum.eigenvectors().transpose();
  indefinite_ = spectrum.eigenvalues()[0] < -indefiniteness_threshold;
  as_eigen(min_eigenvector_) = spectrum.eigenvectors().col(0).cwiseProduct(as_eigen(scale_));
}

Vector ModifiedCholeskySolver::solve(Vector b) const {
  if (b.empty()) return b;
  const Eigen::Map<const Eigen::ArrayXd> scale(scale_.data(), std::ssize(scale_));
  auto x = as_eigen(b);
  x.array() *= scale;
  if (is_definite() || scale_.size() > max_eigendecomposition_size) {
    solve_cholesky(as_eigen(factor_), x);
  } else {
    x = as_eigen(factor_).transpose() * (as_eigen(factor_) * x);
  }
  x.array() *= scale;
  return b;
}

Matrix ModifiedCholeskySolver::compute_inverse() const {
  const auto size = std::ssize(scale_);
  Matrix result(scale_.size(), scale_.size());
  auto inverse = as_eigen(result);
  if (is_definite() || scale_.size() > max_eigendecomposition_size) {
    // Columns from `first` on have their lower triangle determined by the trailing factor alone.
    for_each_panel(0, size, [&](Eigen::Index first, Eigen::Index width) {
      const Eigen::Index height = size - first;
      Eigen::MatrixXd columns = Eigen::MatrixXd::Identity(height, width);
      solve_cholesky(as_eigen(factor_).bottomRightCorner(height, height), columns);
      inverse.block(first, first, height, width) = columns;
    });
  } else {
    inverse.noalias() = as_eigen(factor_).transpose() * as_eigen(factor_);
  }
  for (std::size_t i = 0; i < scale_.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      result(i, j) = result(j, i) = result(i, j) * scale_[i] * scale_[j];
    }
  }
  return result;
}

}  // namespace skewfit
