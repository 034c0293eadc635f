#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "family/family.hpp"
#include "family/quadrature_grid.hpp"

// Expectations under one distribution, for any family. quadrature_grid.hpp gives the method.

namespace skewfit {

/// Writes g_k(y[i]) to out[k][i], for up to `tile_rows` points of positive density.
using Integrand = std::function<void(ConstSpan y, std::span<TileBuffer> out)>;

struct QuadratureOptions {
  /// The last halving of the step moved each answer by less than this times E |g_k(Y)|, unless the
  /// finest step was reached. The error is usually far smaller.
  double tolerance = 1e-10;
  double tail_depth = QuadratureGrid::tail_depth;
  const Kernel* previous = nullptr;  ///< A kernel whose tables may be reused.
};

/// E g_k(Y) for k below `count`.
Vector compute_expectations(const Family& family, const ParameterVector& point, std::size_t count,
                            const Integrand& integrand, const QuadratureOptions& options = {});

/// A fixed rule, fine enough for functions that are as smooth as the density.
QuadratureRule make_quadrature_rule(const Family& family, const ParameterVector& point);

// The default implementations of Family's methods.
double integrate_tail_mean(const Family& family, const ParameterVector& point, double p, Tail tail);
double integrate_entropy(const Family& family, const ParameterVector& point);
Matrix integrate_information(const Family& family, const ParameterVector& point);

}  // namespace skewfit
