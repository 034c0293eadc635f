#pragma once

#include "criterion/criterion.hpp"

// The Lq-likelihood (Ferrari and Yang 2010). With h = 1 - q, a row's term is
//
//   raw       (f^h - 1) / h
//   centred   (f^h - 1) / h - K / (1 + h),   K = the integral of f^(1 + h).
//
// Either weighs the row's score by f^h. The raw form aims at the distribution proportional to f^(1
// / q). The centred form takes the mean of that weighted score away, so it is consistent: it is the
// density power divergence of Basu, Harris, Hjort and Jones (1998), with each row's own K in a
// regression.

namespace skewfit {

/// For q below 1. The centred form needs shapes that are the same on every row.
std::shared_ptr<const Criterion> make_lq(const Family& family, double q, bool centred,
                                         double log_unit);

/// From the log density of y to that of log y, for up to a tile of rows.
void add_log_jacobian(ConstSpan y, MutableSpan log_density);

/// Turns a function's gradient and Hessian into those of exp(rate * function) / rate, given that
/// exponential in `weight`. A row without weight has no derivatives, whatever it had before.
void exponentiate_derivatives(const KernelPlan& plan, std::size_t parameters, double rate,
                              ConstSpan weight, Tile& tile);

}  // namespace skewfit
