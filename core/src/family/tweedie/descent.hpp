#pragma once

#include "family/tweedie/contour.hpp"
#include "family/tweedie/expansion.hpp"

// Trapezoid sums along the contour. With N = exp(-z) / (p - 1) and e_j = N D_j, node j has the
// weight w_j = step e_j exp(-e_j). Every term is positive.

namespace skewfit::tweedie {

/// The weights vanish where log e_j passes this.
inline constexpr double max_log_exponent = 3.8;

/// h = log(sqrt(2 N / (pi (p - 1))) sum of w_j Im v_j), as a function of x = log N and p.
Expansion integrate_correction(const Contour& contour, double log_n, DerivativeOrder order);

/// The tails at y are exp(-G) times sums of w_j and the angle at which v_j sees a pole that lies at
/// v = (y / m)^(p - 1). This gives their logit, log(lower / upper).
double integrate_logit(const Contour& contour, double log_n, double l, double deviance);

}  // namespace skewfit::tweedie
