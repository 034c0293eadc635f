#include "family/tweedie/contour.hpp"

#include <algorithm>
#include <cmath>

#include "family/tweedie/expansion.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/contour.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "simd/complex-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

using tweedie::Contour;

// exp(w) and expm1(w) over a scale S, given log_modulus = Re w - log S.
struct Exponential {
  Complex plain;
  Complex minus_one;
};

SKEWFIT_NOINLINE Exponential scaled_exponential(const Complex& w, const Lanes& log_modulus) {
  const Lanes modulus = exp(log_modulus);
  const Lanes sine = sin(0.5 * w.im);
  const Lanes versine = 2 * sine * sine;
  const Lanes im = modulus * 2 * sine * cos(0.5 * w.im);
  return {{modulus * (1 - versine), im}, {-modulus * (expm1(-w.re) + versine), im}};
}

// The left side of the node equation, and its derivative in L = log v.
struct NodeEquation {
  Complex value;
  Complex slope;
};

using NearSeries = std::array<double, 20>;

SKEWFIT_INLINE NodeEquation evaluate_near_saddle(const Complex& log_v, const NearSeries& series,
                                                 double power) {
  Complex sum{0, 0};
  Complex slope{0, 0};
  for (std::size_t k = series.size(); k-- > 0;) {
    sum = sum * log_v + Complex{series[k], 0};
    slope = slope * log_v + Complex{series[k] * static_cast<double>(k + 2), 0};
  }
  const Complex factor = log_v * (-1 / (power - 1));
  return {sum * log_v * factor, slope * factor};
}

// Newton's method on L - log S, where S = max(1, D) keeps everything in range.
void solve_nodes(double power, double first, double step, double max_log_depth,
                 Contour::Block& block) {
  // At p = 2 a tiny alpha gives the limit, to machine precision.
  const double alpha = power == 2 ? 1e-100 : (power - 2) / (power - 1);
  const double radius_factor = std::max(1.0, square(alpha));
  const NearSeries series = tweedie::divided_difference_series<NearSeries().size()>(alpha);

  for (std::size_t i = 0; i < Contour::block_size; i += Lanes::size) {
    const Lanes log_depth =
        min((lane_indices() + (first + static_cast<double>(i))) * step, max_log_depth);
    const Lanes log_scale = max(log_depth, 0);
    const Lanes inverse_scale = exp(-log_scale);
    const Lanes depth = exp(log_depth - log_scale);

    // The start, v = (1 + i sqrt((p - 1) D / 2))^2, is exact at p = 3 and as D goes to 0.
    const Lanes lift = 0.5 * (power - 1) * depth;
    Complex unknown{select(log_depth < 0, log1p(lift), log(lift + inverse_scale)),
                    2 * acute_angle(sqrt(lift), sqrt(inverse_scale))};
    Exponential v;
    Exponential v_to_alpha;
    bool converged = false;
    for (int round = 0;; ++round) {
      const Complex log_v{unknown.re + log_scale, unknown.im};
      const Mask near = norm(log_v) * radius_factor < 1;
      const bool last = converged || round == 40;
      if (last || !all(near)) {
        v = scaled_exponential(log_v, unknown.re);
        v_to_alpha =
            scaled_exponential(log_v * alpha, alpha * unknown.re - log_scale / (power - 1));
      }
      if (last) break;

      NodeEquation equation = evaluate_near_saddle(log_v, series, power);
      equation = {equation.value * inverse_scale, equation.slope * inverse_scale};
      if (!all(near)) {
        equation = {select(near, equation.value, v_to_alpha.minus_one * (1 / alpha) - v.minus_one),
                    select(near, equation.slope, v_to_alpha.plain - v.plain)};
      }
      const Complex move = (equation.value - Complex{depth, 0}) / equation.slope;
      unknown = unknown - move;
      converged = all(norm(move) < 1e-17 * min(norm(log_v), 1));
    }

    // Im v is also Im v^alpha / alpha, which retains its precision as v nears the negative axis.
    const Lanes log_height =
        alpha * (unknown.re + log_scale) + log(sin(alpha * unknown.im) / alpha);
    store(log_height, &block.log_height[i]);
    store(v.minus_one.re / depth, &block.real[i]);
    store(v_to_alpha.plain.im / (alpha * depth), &block.imaginary[i]);
  }
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(solve_nodes);

namespace tweedie {

// For p < 2 a second saddle point approaches the path, which requires a smaller step.
Contour::Contour(double power, double max_log_depth)
    : power_(power),
      step_(power < 2 && max_log_depth == infinity ? 0.5 * (power - 1.5) : 0.25),
      max_log_depth_(max_log_depth) {}

Contour::Block Contour::solve(double power, int index) const {
  Block block;
  SKEWFIT_DISPATCH(solve_nodes)(power, index * block_size, step_, max_log_depth_, block);
  return block;
}

// By five-point differences. The nodes are fixed, so what these lose (about 1e-12) is smooth in z.
Contour::PowerDerivatives Contour::differentiate(int index) const {
  const double h = std::ldexp(1.0, std::ilogb(power_ - 1) - 11);
  Block buffer;
  const Column centre = block(index, buffer).log_height;
  const Column far_left = solve(power_ - 2 * h, index).log_height;
  const Column left = solve(power_ - h, index).log_height;
  const Column right = solve(power_ + h, index).log_height;
  const Column far_right = solve(power_ + 2 * h, index).log_height;
  PowerDerivatives slopes;
  for (std::size_t j = 0; j < block_size; ++j) {
    const double inner_difference = left[j] + right[j] - 2 * centre[j];
    const double outer_difference = far_left[j] + far_right[j] - 2 * centre[j];
    slopes.first[j] = (8 * (right[j] - left[j]) - (far_right[j] - far_left[j])) / (12 * h);
    slopes.second[j] =
        (16 * inner_difference - outer_difference) / (12 * h * h) + square(slopes.first[j]);
  }
  return slopes;
}

}  // namespace tweedie
}  // namespace skewfit
#endif
