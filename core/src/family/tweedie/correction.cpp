#include "family/tweedie/correction.hpp"

#include <algorithm>
#include <cmath>

#include "family/tweedie/descent.hpp"

namespace skewfit::tweedie {
namespace {

// Below this z, h is about p (p - 3) exp(z) / 24, which is less than the rounding error.
constexpr double negligible_z = -45;

double lowest_series_z(double power) {
  // Above this n* the modes of successive jump counts overlap, so the contour integral is accurate.
  const double highest_peak = std::max(40.0, 4 / (power - 1));
  return power < 1.75 ? -std::log(highest_peak * (2 - power)) : infinity;
}

}  // namespace

SaddlePointCorrection::SaddlePointCorrection(double power)
    : lowest_series_z_(lowest_series_z(power)),
      log_b_(std::log(std::abs(2 - power))),
      log_p_minus_1_(std::log(power - 1)),
      contour_(power, max_log_exponent - log_n(lowest_series_z_)),
      table_([this](double z, DerivativeOrder order) { return at(z, order); }, power) {
  if (lowest_series_z_ < infinity) series_.emplace(CountDistribution::poisson, power);
}

Expansion SaddlePointCorrection::at(double z, DerivativeOrder order) const {
  if (series_ && uses_series(z)) {
    Expansion h = series_->log_sum(log_peak(z), order);
    h.value -= 0.5 * log_peak(z);
    h.x -= 0.5;
    return substitute(h, -1, 1 / (2 - power()), 1 / square(2 - power()));
  }
  if (z < negligible_z) return {};
  return substitute(integrate_correction(contour_, log_n(z), order), -1, 1 / (1 - power()),
                    1 / square(1 - power()));
}

}  // namespace skewfit::tweedie
