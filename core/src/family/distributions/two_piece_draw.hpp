#pragma once

#include <cmath>
#include <numbers>

#include "family/distributions/two_piece.hpp"
#include "numeric/draws.hpp"

// Draws from a two-piece distribution. They are inline so that each family keeps only its own
// branches.

namespace skewfit {

// One value of |u| when the tail is infinite.
[[gnu::always_inline]] inline double draw_exponential_power_distance(
    RandomStream& stream, const TwoPieceParameters& form) {
  const bool divides = form.units.divides_by_power;
  if (form.power == 1) return draw_exponential(stream);
  if (form.power == 2) {
    return std::abs(draw_normal(stream)) * (divides ? 1 : 1 / std::numbers::sqrt2);
  }
  // G(a)^a is a uniform times G(1 + a)^a, which does not underflow.
  const double a = 1 / form.power;
  const double boosted = draw_gamma(stream, 1 + a) * (divides ? form.power : 1);
  return stream.draw_uniform() * std::pow(boosted, a);
}

// One value of (q / G(q))^(1 / p).
[[gnu::always_inline]] inline double draw_tail_factor(RandomStream& stream,
                                                      const TwoPieceParameters& form) {
  const double q = form.tail_index / form.power;
  if (q < 0.1) return std::exp((std::log(q) - draw_log_gamma(stream, q)) / form.power);
  const double ratio = q / draw_gamma(stream, q);
  return form.power == 2 ? std::sqrt(ratio) : std::pow(ratio, 1 / form.power);
}

/// One value of z.
[[gnu::always_inline]] inline double draw_two_piece(RandomStream& stream,
                                                    const TwoPieceParameters& form) {
  // Either side is as likely as the other, so a branch would be mispredicted half the time.
  const double side = std::copysign(1.0, 2 * stream.draw_uniform() - (1 + form.skew));
  double distance = draw_exponential_power_distance(stream, form);
  if (form.tail_index < infinity) distance *= draw_tail_factor(stream, form);
  return form.units.unit * (side - form.skew) * distance;
}

}  // namespace skewfit
