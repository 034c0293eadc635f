#include "fit/quadratic_surrogate.hpp"

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The step from the expansion point to x, and the gradient at x.
std::pair<Vector, Vector> compute_step_and_gradient(const QuadraticSurrogate& surrogate,
                                                    ConstSpan x) {
  Vector move(x.begin(), x.end());
  arrays::add_multiple(-1, surrogate.expansion_point, move);
  Vector slope = surrogate.local.gradient;
  arrays::add_multiple(-1, product(surrogate.local.negative_hessian.dense_columns, move), slope);
  return {std::move(move), std::move(slope)};
}

}  // namespace

double QuadraticSurrogate::compute_value(ConstSpan x) const {
  const auto [move, slope] = compute_step_and_gradient(*this, x);
  if (const Interval moved = arrays::finite_range(move);
      std::max(-moved.low, moved.high) > trust_radius)
    return -infinity;
  return local.value + (arrays::dot(move, local.gradient) + arrays::dot(move, slope)) / 2;
}

void QuadraticSurrogate::add_derivatives(ConstSpan x, Derivatives& sums) const {
  sums.value += compute_value(x);
  arrays::add_multiple(1, compute_step_and_gradient(*this, x).second, sums.gradient);
  arrays::add_multiple(1, local.negative_hessian.dense_columns.entries(),
                       sums.negative_hessian.dense_columns.entries());
}

}  // namespace skewfit
