// Both samplers start from Kanter's (1975) form of a stable variable, with a uniform angle theta:
//
//   zeta(theta) = sinc(alpha theta)^alpha sinc((1 - alpha) theta)^(1 - alpha) / sinc(theta).
//
// Rejection from the stable distribution accepts a fraction exp(-Lambda) of draws, where Lambda = 1
// / ((p - 2) psi). If that is too small, the angle and the size are proposed from envelopes of
// their tilted distribution.

#include "family/tweedie/tilted_stable.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/numbers.hpp"
#include "numeric/draws.hpp"

namespace skewfit::tweedie {
namespace {

using std::numbers::pi;

double log_sinc(double x) {
  const double x2 = x * x;
  return x < 0.02 ? -x2 * (1.0 / 6 + x2 * (1.0 / 180 + x2 / 2835)) : std::log(std::sin(x) / x);
}

double log_zeta(double theta, double alpha) {
  return alpha * log_sinc(alpha * theta) + (1 - alpha) * log_sinc((1 - alpha) * theta) -
         log_sinc(theta);
}

double draw_with_light_tilt(RandomStream& stream, double log_psi, double power) {
  const double log_rate = -log_psi - std::log(power - 1);
  while (true) {
    const double zeta = log_zeta(pi * stream.draw_uniform(), (power - 2) / (power - 1));
    const double log_y =
        zeta + (log_rate + zeta - std::log((power - 2) * draw_exponential(stream))) / (power - 2);
    if (std::exp(log_rate + log_y) < draw_exponential(stream)) return std::exp(log_y);
  }
}

// Michael, Schucany and Haas (1976): one of the two roots that give a squared normal.
double draw_inverse_gaussian(RandomStream& stream, double psi) {
  const double half = 0.5 * psi * square(draw_normal(stream));
  const double larger = 1 + half + std::sqrt(half) * std::sqrt(half + 2);
  const std::array roots{1 / larger, larger};  // a branch would often be mispredicted
  return roots[stream.draw_uniform() * (1 + larger) < 1 ? 1 : 0];
}

}  // namespace

// The log size l has the concave log density k(l) = b l - g(l) / psi at the angle 0. The envelope
// is made of two tangents, one on each side of the mode.
class TiltedStable::SizeEnvelope {
 public:
  SizeEnvelope(double psi, double power) : psi_(psi), power_(power) {
    // Two Newton steps on k' = 0 are enough, since any two tangents of opposite slope will do.
    const double excess = power - 2;
    double mode = -std::min(excess * psi, std::log1p((power - 1) * excess * psi) / excess);
    for (int step = 0; step < 2; ++step) mode += slope(mode) / negative_curvature(mode);
    const double width = 1 / std::sqrt(negative_curvature(mode));

    double left = width;
    double right = std::min(width, 1 + std::log1p(psi));
    while ((left_slope_ = slope(mode - left)) <= 0) left *= 2;
    while ((right_decay_ = -slope(mode + right)) <= 0) right *= 2;
    const double left_height = log_density(mode - left) + left_slope_ * left;
    const double right_height = log_density(mode + right) + right_decay_ * right;
    const double shift = (right_height - left_height) / (left_slope_ + right_decay_);
    apex_ = mode + shift;
    height_ = left_height + left_slope_ * shift;
  }

  double psi() const { return psi_; }

  struct Proposal {
    double l;
    double log_envelope;
  };

  Proposal propose(RandomStream& stream) const {
    const double drop = draw_exponential(stream);
    const bool left = stream.draw_uniform() * (left_slope_ + right_decay_) < right_decay_;
    return {apex_ + (left ? -drop / left_slope_ : drop / right_decay_), height_ - drop};
  }

  // g(l) / psi
  double deviance(double l) const {
    const double b = 2 - power_;
    if (std::abs(l) * power_ < 1e-5) return l * l * (0.5 + (1 + b) * l / 6) / psi_;
    return (std::expm1(l) - std::expm1(b * l) / b) / ((power_ - 1) * psi_);
  }

 private:
  double log_density(double l) const { return (2 - power_) * l - deviance(l); }
  double slope(double l) const {
    return 2 - power_ - (std::expm1(l) - std::expm1((2 - power_) * l)) / ((power_ - 1) * psi_);
  }
  double negative_curvature(double l) const {
    return (std::exp(l) + (power_ - 2) * std::exp((2 - power_) * l)) / ((power_ - 1) * psi_);
  }

  double psi_;
  double power_;
  double left_slope_;
  double right_decay_;
  double apex_;
  double height_;
};

double TiltedStable::draw_with_heavy_tilt(RandomStream& stream, double psi) {
  const double power = power_;
  const double alpha = (power - 2) / (power - 1);
  const double lambda = 1 / ((power - 2) * psi);
  if (!envelope_ || envelope_->psi() != psi) envelope_ = std::make_unique<SizeEnvelope>(psi, power);
  const SizeEnvelope& envelope = *envelope_;
  // The angle is proposed from a half normal of this precision, or evenly if that would be wide.
  double precision = (lambda - 1) * alpha * (1 - alpha);
  if (precision <= 0.15) precision = 0;
  while (true) {
    const double theta = precision > 0 ? std::abs(draw_normal(stream)) / std::sqrt(precision)
                                       : pi * stream.draw_uniform();
    if (theta >= pi) continue;
    const double zeta = log_zeta(theta, alpha);
    const double zeta_excess = std::expm1(zeta);
    const auto [l, log_envelope] = envelope.propose(stream);
    const double log_acceptance = zeta - lambda * zeta_excess + 0.5 * precision * square(theta) +
                                  (2 - power) * l - (1 + zeta_excess) * envelope.deviance(l) -
                                  log_envelope;
    if (-draw_exponential(stream) < log_acceptance) return std::exp(zeta + l);
  }
}

TiltedStable::TiltedStable(double power) : power_(power) {}

TiltedStable::~TiltedStable() = default;

double TiltedStable::draw(RandomStream& stream, double psi, double log_psi) {
  if (power_ == 3) return draw_inverse_gaussian(stream, psi);
  return 1.5 * (power_ - 2) * psi >= 1 ? draw_with_light_tilt(stream, log_psi, power_)
                                       : draw_with_heavy_tilt(stream, psi);
}

}  // namespace skewfit::tweedie
