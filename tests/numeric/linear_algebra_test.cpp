#include "linalg/linear_algebra.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "skewfit/interrupt.hpp"

namespace skewfit {
namespace {

// correlation^|i - j|, whose inverse is tridiagonal.
Matrix make_autoregressive_correlation(std::size_t size, double correlation) {
  Matrix matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      matrix(i, j) = matrix(j, i) = std::pow(correlation, static_cast<double>(i - j));
    }
  }
  return matrix;
}

TEST(ModifiedCholeskySolver, InvertsAcrossPanels) {
  constexpr std::size_t size = 270;
  const Matrix inverse =
      ModifiedCholeskySolver(make_autoregressive_correlation(size, 0.5)).compute_inverse();
  double max_error = 0;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      const double diagonal = i == 0 || i == size - 1 ? 1 : 1.25;
      const double off_diagonal = i == j + 1 || j == i + 1 ? -0.5 : 0;
      const double expected = (i == j ? diagonal : off_diagonal) / 0.75;
      max_error = std::max(max_error, std::abs(inverse(i, j) - expected));
    }
  }
  EXPECT_LT(max_error, 1e-13);
}

TEST(ModifiedCholeskySolver, FindsNullAndNegativeDirectionsAtAnySize) {
  for (const std::size_t size : {5, 501}) {
    for (const double coupling : {1.0, 1.0002}) {
      Matrix matrix = make_autoregressive_correlation(size, 0);
      matrix(1, 3) = matrix(3, 1) = coupling;
      const ModifiedCholeskySolver solver(matrix);
      ASSERT_FALSE(solver.is_definite());
      EXPECT_EQ(solver.is_indefinite(), coupling > 1);
      EXPECT_NEAR(solver.get_min_eigenvector()[1] * solver.get_min_eigenvector()[3], -0.5, 1e-9);
    }
  }
}

TEST(ModifiedCholeskySolver, LargeFactorizationCanBeInterrupted) {
  const Matrix matrix = make_autoregressive_correlation(270, 0.5);
  const InterruptScope scope([] { throw std::runtime_error("interrupted"); });
  EXPECT_THROW(ModifiedCholeskySolver{matrix}, std::runtime_error);
}

}  // namespace
}  // namespace skewfit
