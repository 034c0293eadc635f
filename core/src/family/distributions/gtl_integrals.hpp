#pragma once

#include "family/shape_function.hpp"
#include "skewfit/matrix.hpp"

// Integrals under the Generalized Tukey Lambda distribution with lambdas l1 (left) and l2 (right).
//
// They are taken over the probability u, not over y: where a tail ends, doubles cannot tell apart
// the values of y that carry much of the information.

namespace skewfit::gtl {

/// The conditional mean of the lower tail of probability p of the standard distribution, for l1 >
/// -1.
double lower_tail_mean(double l1, double l2, double p);

/// The entropy of the standard distribution.
double entropy(double l1, double l2);

/// The integral of f^(1 + h) for the standard distribution, with its derivatives in alpha and
/// delta.
ShapeFunction integrate_density_power(double l1, double l2, double h);

/// The Fisher information in (loc, log scale, alpha, delta). If a lambda is 1/2 or more, the scores
/// are not square-integrable at the support bound: the diagonal is infinite and the other entries
/// are NaN.
Matrix information(double l1, double l2, double scale);

}  // namespace skewfit::gtl
