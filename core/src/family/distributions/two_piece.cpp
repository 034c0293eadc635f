#include "family/distributions/two_piece.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/packed.hpp"
#include "numeric/special.hpp"

namespace skewfit {
namespace {

// The c of t = (|y - loc| / (c w))^p.
double compute_width(const TwoPieceParameters& form) {
  const double power_factor =
      form.units.divides_by_power ? std::pow(form.power, 1 / form.power) : 1;
  return form.scale * form.units.unit * power_factor;
}

// log E t^(k / p), for k below the tail index.
double log_absolute_moment(const TwoPieceParameters& form, int k) {
  const double a = 1 / form.power;
  return log_gamma((k + 1) * a) - log_gamma(a) +
         log_gamma_ratio(-k * a, form.power / form.tail_index);
}

// The information in loc, log c, skew, p and v = 1 / q.
class FullInformation {
 public:
  enum Axis : std::size_t { loc, log_width, skew, power, tail };

  explicit FullInformation(const TwoPieceParameters& form) {
    add_location_block(form);
    add_scale_block(form);
  }

  double& operator()(Axis i, Axis j) { return entries_[packed_index(i, j)]; }

 private:
  void add_location_block(const TwoPieceParameters& form) {
    const double p = form.power;
    const double a = 1 / p;
    const double v = p / form.tail_index;
    const double c = compute_width(form);
    const double common = (1 + a * v) / ((1 + a * v + v) * (1 - form.skew) * (1 + form.skew));
    const auto over_gamma = [&](double log_x) { return std::exp(log_x - log_gamma(a)); };
    auto& self = *this;
    self(loc, loc) =
        a < 2 ? common * square(p / c) * over_gamma(log_gamma(2 - a) + log_gamma_ratio(2 * a, v))
              : infinity;
    self(loc, skew) = -common * p * p / c * over_gamma(log_gamma_ratio(a, v));
    self(skew, skew) = common * (p + 1);
  }

  // The usual polygamma expressions cancel catastrophically as q grows. Here the leading terms are
  // removed analytically, so that q = 1e30 gives the limit to machine precision.
  void add_scale_block(const TwoPieceParameters& form) {
    const double p = form.power;
    const double a = 1 / p;
    const double q = std::min(form.tail_index * a, 1e30);
    const double m = a + q;
    const double d = digamma(a + 1) + (std::log(q) - digamma(q));
    const double trigamma_q = trigamma(q);
    const double excess_m = 0.5 / (m * m) + trigamma_remainder(m);
    const double ratio = q / m;
    const double remainder_gap =
        q < 2e5 ? square(q * q) * (trigamma_remainder(q) - trigamma_remainder(m))
                : a * ratio * (1 + ratio * (1 + ratio)) / 6;
    auto& self = *this;
    self(log_width, log_width) = p * q / (m + 1);
    self(log_width, power) = a * a / m - a * (q * d + m) / (m + 1);
    self(log_width, tail) = q * ratio / (m + 1);
    self(power, power) =
        a * a * a *
        ((q * d * d + m * (2 * d + (a + 1) * (trigamma(a + 1) + trigamma_q))) / (m + 1) -
         a * (trigamma_q + trigamma(m) + 2 * d / m));
    self(power, tail) = -square(a * q) * (d / (m * (m + 1)) + excess_m + 1 / (q * (m + 1)));
    self(tail, tail) = a * square(ratio) * (a * m + q + m) / (2 * (m + 1)) + remainder_gap;
  }

  std::array<double, packed_size(tail + 1)> entries_{};
};

FullInformation::Axis get_axis(ParameterRole role) {
  switch (role) {
    case ParameterRole::location:
      return FullInformation::loc;
    case ParameterRole::scale:
      return FullInformation::log_width;
    case ParameterRole::skew:
      return FullInformation::skew;
    case ParameterRole::peak_power:
      return FullInformation::power;
    default:
      return FullInformation::tail;
  }
}

}  // namespace

Interval two_piece_support(const TwoPieceParameters& form) {
  return {form.skew == -1 ? form.loc : -infinity, form.skew == 1 ? form.loc : infinity};
}

Moments two_piece_moments(const TwoPieceParameters& form) {
  // An odd moment that diverges has a sign only if there is one tail.
  const double odd_limit = std::abs(form.skew) == 1 ? -form.skew * infinity : not_a_number;
  if (form.tail_index <= 1) return {.mean = odd_limit};

  // Moments about the mode, in units of E |u| so that they stay in range.
  const double log_unit = log_absolute_moment(form, 1);
  const auto about_mode = [&](int k) {
    return std::exp(log_absolute_moment(form, k) - k * log_unit);
  };
  const double unit = compute_width(form) * std::exp(log_unit);
  const double e = form.skew;
  const double m1 = -2 * e;
  Moments moments{.mean = form.loc + unit * m1, .variance = infinity};
  if (form.tail_index <= 2) return moments;

  const double m2 = (1 + 3 * e * e) * about_mode(2);
  const double variance = m2 - m1 * m1;
  moments = {moments.mean, square(unit) * variance, odd_limit, infinity};
  if (form.tail_index <= 3) return moments;

  const double m3 = -4 * e * (1 + e * e) * about_mode(3);
  moments.skewness = (m3 - m1 * (3 * m2 - 2 * m1 * m1)) / std::pow(variance, 1.5);
  if (form.tail_index <= 4) return moments;

  const double m4 = (1 + e * e * (10 + 5 * e * e)) * about_mode(4);
  moments.excess_kurtosis =
      (m4 - m1 * (4 * m3 - m1 * (6 * m2 - 3 * m1 * m1))) / square(variance) - 3;
  return moments;
}

double two_piece_entropy(const TwoPieceParameters& form) {
  const double a = 1 / form.power;
  const double q = form.tail_index * a;
  const double mean_drop = q == infinity ? a : (a + q) * (digamma(a + q) - digamma(q));
  return std::log(2 * compute_width(form)) + log_gamma(1 + a) - log_gamma_ratio(a, 1 / q) +
         mean_drop;
}

Matrix two_piece_information(const FamilyInfo& family, const TwoPieceParameters& form) {
  using enum FullInformation::Axis;
  FullInformation full(form);
  const double p = form.power;
  if (form.units.divides_by_power) {
    // At a fixed scale, log c moves with p. No such family has a power and a tail both.
    const double slope = (1 - std::log(p)) / (p * p);
    full(power, power) += slope * (2 * full(log_width, power) + slope * full(log_width, log_width));
    full(log_width, power) += slope * full(log_width, log_width);
  }
  const auto rate = [&](const ParameterInfo& parameter) {
    const auto axis = get_axis(parameter.role);
    const bool log_power = axis == power && parameter.coordinate == Coordinate::log;
    return log_power || (axis == tail && form.units.divides_by_power) ? p : 1;
  };
  Matrix matrix(family.size(), family.size());
  for (std::size_t i = 0; i < family.size(); ++i) {
    for (std::size_t j = 0; j < family.size(); ++j) {
      const ParameterInfo& row = family.parameters[i];
      const ParameterInfo& column = family.parameters[j];
      matrix(i, j) = rate(row) * rate(column) * full(get_axis(row.role), get_axis(column.role));
    }
  }
  return matrix;
}

std::vector<ParameterVector> get_two_piece_starting_values(
    const FamilyInfo& family, const ResidualMoments& residual_moments) {
  struct Shapes {
    double skew;
    double power;
    double tail_index;
  };
  // Approximate method-of-moments estimates. The skew is shrunk for heavy tails, where the sample
  // skewness is noisy.
  const double kurtosis = std::max(residual_moments.excess_kurtosis, -1.1);
  const double skew =
      std::clamp(-0.6 * residual_moments.skewness / (1 + std::max(kurtosis, 0.0) / 3), -0.7, 0.7);
  const double power = std::clamp(2 * std::pow(1.2 / (kurtosis + 1.2), 0.6), 1.1, 8.0);
  const double df = 3 + 6 / std::max(kurtosis, 0.2);
  const bool has_tail = family.parameters.back().coordinate == Coordinate::reciprocal;
  const std::array candidates{Shapes{skew, has_tail ? std::max(power, 2.0) : power, df},
                              Shapes{0, 1.2, 1.5},
                              Shapes{std::copysign(0.8, -residual_moments.skewness), 4, 20}};

  std::vector<ParameterVector> starts;
  for (const Shapes& shapes : candidates) {
    ParameterVector point{0, 1};
    const auto power_index = family.find(ParameterRole::peak_power);
    if (const auto index = family.find(ParameterRole::skew)) point[*index] = shapes.skew;
    if (power_index) point[*power_index] = shapes.power;
    if (has_tail) point[family.size() - 1] = shapes.tail_index / (power_index ? shapes.power : 1);
    if (std::ranges::find(starts, point) == starts.end()) starts.push_back(point);
  }
  return starts;
}

}  // namespace skewfit
