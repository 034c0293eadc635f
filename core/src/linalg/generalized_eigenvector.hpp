#pragma once

#include "base/numbers.hpp"
#include "skewfit/matrix.hpp"

namespace skewfit {

/// The vector x that minimises x'Ax / x'Bx, for a symmetric A and a positive definite B: the
/// generalized eigenvector of the smallest eigenvalue. Its length and sign are arbitrary.
Vector minimize_rayleigh_quotient(const Matrix& a, const Matrix& b);

}  // namespace skewfit
