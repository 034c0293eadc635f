#include "family/tweedie/descent.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "family/tweedie/logit.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/tweedie/descent.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "simd/complex-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

using tweedie::Contour;
using tweedie::DerivativeOrder;
using tweedie::Expansion;

// The block that holds the node where log e_j is `log_exponent`.
int find_block_index(const Contour& contour, double log_n, double log_exponent) {
  return static_cast<int>(
      std::floor((log_exponent - log_n) / (contour.step() * Contour::block_size)));
}

// e_j for one batch of nodes after another, from the end of a block downwards.
struct NodeExponents {
  Lanes exponent;
  double ratio;

  SKEWFIT_INLINE NodeExponents(const Contour& contour, double log_n, int block)
      : exponent(
            exp((lane_indices() + (block + 1.0) * Contour::block_size) * contour.step() + log_n)),
        ratio(std::exp(-contour.step() * Lanes::size)) {}

  // e exp(-e). Most nodes are so near the saddle that a few terms give it.
  SKEWFIT_INLINE Lanes weight() const {
    static constexpr std::array series{1.0, -1.0, 1.0 / 2, -1.0 / 6, 1.0 / 24};
    return exponent * (any(exponent > 1e-3) ? exp(-exponent) : polynomial(exponent, series));
  }

  SKEWFIT_INLINE void next() { exponent *= ratio; }
};

Expansion sum_heights(const Contour& contour, double log_n, DerivativeOrder order) {
  // While D is small the heights shrink like its square root, so the sum can stop sooner.
  const int top = find_block_index(contour, log_n, tweedie::max_log_exponent);
  const int bottom = find_block_index(contour, log_n, std::clamp(0.5 * log_n - 26, -38.0, -26.0));
  Contour::Block buffer;
  Contour::PowerDerivatives derivative_buffer;
  const double reference = contour.block(top - 1, buffer).log_height[Contour::block_size / 2];

  Lanes mass = 0;
  Lanes exponent_sum = 0;
  Lanes squared_exponent_sum = 0;
  Lanes sum_p = 0;
  Lanes sum_xp = 0;
  Lanes sum_pp = 0;
  NodeExponents e(contour, log_n, top);
  for (int index = top; index >= bottom; --index) {
    const Contour::Block& block = contour.block(index, buffer);
    const Contour::PowerDerivatives* slopes =
        order == DerivativeOrder::power ? &contour.slopes(index, derivative_buffer) : nullptr;
    for (std::size_t i = Contour::block_size; i > 0;) {
      i -= Lanes::size;
      e.next();
      const Lanes term = e.exponent * exp(load(&block.log_height[i]) - reference - e.exponent);
      mass += term;
      exponent_sum += term * e.exponent;
      squared_exponent_sum += term * e.exponent * e.exponent;
      if (slopes == nullptr) continue;
      const Lanes sloped = term * load(&slopes->first[i]);
      sum_p += sloped;
      sum_xp += sloped * e.exponent;
      sum_pp += term * load(&slopes->second[i]);
    }
  }

  const double c = 1 / (contour.power() - 1);
  const double sum = reduce_sum(mass);
  Expansion h{.value = (reference + 0.5 * log_n) +
                       std::log(sum * contour.step() * std::sqrt(2 * c / std::numbers::pi))};
  if (order == DerivativeOrder::value) return h;
  const double mean_exponent = reduce_sum(exponent_sum) / sum;
  h.x = 1.5 - mean_exponent;
  h.xx = reduce_sum(squared_exponent_sum) / sum - square(mean_exponent) - mean_exponent;
  if (order == DerivativeOrder::dispersion) return h;
  const double slope = reduce_sum(sum_p) / sum;
  h.p = slope - 0.5 * c;
  h.xp = slope * mean_exponent - reduce_sum(sum_xp) / sum;
  h.pp = reduce_sum(sum_pp) / sum - square(slope) + 0.5 * c * c;
  return h;
}

// The sums of weight times angle over pi, for each tail. `pole` is N (v - 1) at the pole.
std::pair<double, double> sum_angles(const Contour& contour, double log_n, double pole,
                                     double lowest) {
  const int top = find_block_index(contour, log_n, tweedie::max_log_exponent);
  const int bottom = find_block_index(contour, log_n, lowest);
  Contour::Block buffer;
  Lanes from_right = 0;
  Lanes from_left = 0;
  NodeExponents e(contour, log_n, top);
  for (int index = top; index >= bottom; --index) {
    const Contour::Block& block = contour.block(index, buffer);
    for (std::size_t i = Contour::block_size; i > 0;) {
      i -= Lanes::size;
      e.next();
      const Lanes across = e.exponent * load(&block.real[i]) - pole;
      const Lanes acute = acute_angle(e.exponent * load(&block.imaginary[i]), abs(across));
      const Lanes weight = e.weight();
      from_right += weight * select(across > 0, acute, std::numbers::pi - acute);
      from_left += weight * select(across > 0, std::numbers::pi - acute, acute);
    }
  }
  const double scale = contour.step() / std::numbers::pi;
  return {scale * reduce_sum(from_right), scale * reduce_sum(from_left)};
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(sum_heights);
SKEWFIT_EXPORT(sum_angles);

tweedie::Expansion tweedie::integrate_correction(const Contour& contour, double log_n,
                                                 DerivativeOrder order) {
  return SKEWFIT_DISPATCH(sum_heights)(contour, log_n, order);
}

double tweedie::integrate_logit(const Contour& contour, double log_n, double l, double deviance) {
  // Above log_n = 600 the standard deviation is far below one ulp, and only G affects the result.
  log_n = std::min(log_n, 600.0);
  const double stretched = (contour.power() - 1) * l;
  const double pole = std::copysign(std::exp(log_n + std::max(stretched, 0.0)), l) *
                      -std::expm1(-std::abs(stretched));
  // Where e_j is below G the angle shrinks like the root of their ratio, and the sum can stop
  // sooner.
  const double lowest = log_n >= 0 ? std::clamp(std::log(deviance) / 3 - 24, -36.0, -24.0)
                                   : log_n * std::min(1.0, 1 / (contour.power() - 1)) - 36;
  const auto [below, above] = SKEWFIT_DISPATCH(sum_angles)(contour, log_n, pole, lowest);

  constexpr double tiny = std::numeric_limits<double>::denorm_min();
  if (l >= 0) return -logit_of(std::log(std::max(above, tiny)) - deviance);
  const double lower = std::log(std::max(below, tiny)) - deviance;
  if (log_n >= 0 || lower < -std::numbers::ln2) return logit_of(lower);
  return lower - std::log(std::exp(-deviance) * above - std::expm1(-deviance));
}

}  // namespace skewfit
#endif
