// The skew-normal distribution, skewnormal(loc, scale, slant). With phi and Phi the standard normal
// density and CDF,
//
//   f(z) = 2 phi(z) Phi(slant z).
//
// A positive slant lengthens the RIGHT tail. Slant 0 is the normal distribution, and an infinite
// slant a half-normal. R's sn calls the parameters xi, omega and alpha.
//
// Source: Azzalini (1985).

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "family/distributions/symmetric_matrix.hpp"
#include "numeric/draws.hpp"
#include "numeric/gauss_legendre.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/distributions/skewnormal.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/standard_kernel-inl.hpp"
#include "numeric/halves-inl.hpp"
#include "numeric/invert-inl.hpp"
#include "numeric/normal-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

using std::numbers::ln2;
using std::numbers::pi;

// 1 / pi times the integral from a to infinity of exp(-h^2 (1 + t^2) / 2) / (1 + t^2), in logs, for
// h, a >= 0: the short tail at distance h. Phi(-h) - 2 T(h, a), with Owen's T, cancels far out.
SKEWFIT_INLINE Lanes log_short_tail(const Lanes& h, const Lanes& a,
                                    const LogTails<Lanes>& half_normal) {
  const Lanes b = a * h;
  const Lanes radius2 = h * h + b * b;
  const Mask far = radius2 >= 4;
  const Mask steep = a > 1;

  // Far out the variable is s = h t - b, up to where the integrand is exp(-40). Elsewhere the
  // integral is T(h, a) or T(b, 1 / a). All are of exp(-s (c1 + c2 s)) / (1 + s (d1 + d2 s)).
  const Lanes length = select(far, 80 / (b + sqrt(b * b + 80)), select(steep, 1 / a, a));
  const Lanes c1 = select(far, b, 0);
  const Lanes c2 = 0.5 * select(far, 1, square(select(steep, b, h)));
  const Lanes d2 = select(far, 1 / radius2, 1);
  const Lanes d1 = 2 * c1 * d2;
  const auto integrand = [&](const Lanes& s) SKEWFIT_INLINE_LAMBDA {
    return exp(-s * (c1 + c2 * s)) / (1 + s * (d1 + d2 * s));
  };
  Lanes sum = 0;
  for (const auto& [node, weight] : get_gauss_legendre_rule())
    sum += weight * integrand(node * length);
  const Lanes integral = sum * length * (1 / pi);

  // Where the factor underflows, its logarithm is negligible relative to the exponent.
  Lanes factor = max(h * d2 * integral, 1e-308);
  if (!all(far)) {
    const Lanes gaussian_factor = exp(-c2);
    const Lanes near =
        select(steep, gaussian_factor * (integral - scaled_normal_tail(b) * exp(half_normal.lower)),
               gaussian_factor * (scaled_normal_tail(h) - integral));
    factor = select(far, factor, near);
  }
  return select(radius2 < infinity, log(factor) - select(far, 0.5 * radius2, 0), -infinity);
}

// For a slant a >= 0.
SKEWFIT_NOINLINE LogTails<Lanes> right_skewed_log_tails(const Lanes& z, const Lanes& a) {
  const LogTails<Lanes> half_normal = half_normal_log_tails(abs(z));
  const Lanes log_short = log_short_tail(abs(z), a, half_normal);
  // Above 0, F is the half-normal's plus the short tail, which is at most half of its upper tail.
  const Lanes lower = select(z > 0, log_add_exp(half_normal.lower, log_short), log_short);
  const Lanes gap = log_short - half_normal.upper;
  const Lanes upper = half_normal.upper + log1p(-exp(select(gap < -ln2, gap, -ln2)));
  const Mask lower_is_smaller = (z <= 0) | (lower < upper);
  const Lanes larger = log1m_exp(select(lower_is_smaller, lower, upper));
  return {select(lower_is_smaller, lower, larger), select(lower_is_smaller, larger, upper)};
}

SKEWFIT_INLINE LogTails<Lanes> swap_tails_where(const Mask& mask, const LogTails<Lanes>& tails) {
  return {select(mask, tails.upper, tails.lower), select(mask, tails.lower, tails.upper)};
}

struct SkewNormalDistribution {
  static constexpr std::array parameters{
      loc_parameter, scale_parameter,
      ParameterInfo{.name = "slant",
                    .description = "asymmetry: above 0 the right tail is the longer",
                    .role = ParameterRole::slant,
                    .domain = {.includes_low = true, .includes_high = true},
                    .search_range = {-1e4, 1e4},
                    .low_limit_description = "the half-normal distribution below loc",
                    .high_limit_description = "the half-normal distribution above loc"}};
  static constexpr FamilyInfo info{
      .name = "skewnormal", .title = "Skew-normal", .parameters = parameters};

  template <Number A>
  SKEWFIT_INLINE static A constants(const A& slant) {
    return slant;
  }

  template <Number Z, Number A>
  SKEWFIT_INLINE static auto log_density(const Z& z, const A& slant) {
    // An infinite slant leaves a factor of 1 or 0, with no derivatives.
    const Mask half = !is_finite(value_of(slant));
    const auto x = select(half, 0, slant) * z;
    const Lanes step = select(value_of(z) * value_of(slant) < 0, -infinity, 40);
    return log_normal_cdf(with_value(x, select(half, step, value_of(x)))) - 0.5 * square(z) +
           (ln2 - log_root_two_pi);
  }

  SKEWFIT_INLINE static LogTails<Lanes> log_tails(const Lanes& z, const Lanes& slant) {
    return swap_tails_where(slant < 0,
                            right_skewed_log_tails(select(slant < 0, -z, z), abs(slant)));
  }

  SKEWFIT_INLINE static Lanes quantile(const LogTails<Lanes>& given, const Lanes& slant) {
    const LogTails<Lanes> at = swap_tails_where(slant < 0, given);
    const Lanes a = abs(slant);

    // The initial value is the quantile of a two-piece normal with approximately the same mass
    // below 0, atan(1 / a) / pi, and the same width on each side. It is exact at a slant of 0 or
    // infinity.
    const Lanes below = 1 / (pi * a + 2 / sqrt(1 + a * (0.9 + 3.6 * a)));
    const HalfQuantile half_quantile = find_half({log(below), log1p(-below)}, at);
    const Lanes width = select(half_quantile.left, -1 / select(a > 1e8, a, sqrt(1 + a * a)), 1);
    const Lanes start = width * half_normal_quantile(half_quantile.distance);
    const QuantileBracket guess{start, normal_quantile(at) - 1e-3,
                                half_normal_quantile(at) * 1.001};
    const Lanes z = invert_tails(at, guess, [&](const Lanes& point) SKEWFIT_INLINE_LAMBDA {
      const auto l = log_density(variable<0>(point), a);
      return TailEvaluation{right_skewed_log_tails(point, a), l.value, first<0>(l)};
    });
    return select(slant < 0, -z, z);
  }

  // delta = slant / sqrt(1 + slant^2), and rest = sqrt(1 - delta^2).
  struct MixingCoefficients {
    explicit MixingCoefficients(double slant)
        : rest(std::abs(slant) > 1e8 ? 1 / std::abs(slant) : 1 / std::sqrt(1 + slant * slant)),
          delta(std::isinf(slant) ? std::copysign(1.0, slant) : slant * rest) {}

    double rest;
    double delta;
  };

  static double draw(RandomStream& stream, const ParameterVector& point) {
    const MixingCoefficients mix(point[2]);
    const double folded = std::abs(draw_normal(stream));
    return mix.delta * folded + mix.rest * draw_normal(stream);
  }
};

class SkewNormal final : public StandardFamily<SkewNormalDistribution> {
 public:
  Interval support(const ParameterVector& point) const override {
    return {point[2] == infinity ? point[0] : -infinity,
            point[2] == -infinity ? point[0] : infinity};
  }

  Moments moments(const ParameterVector& point) const override {
    const double mean =
        half_normal_mean * SkewNormalDistribution::MixingCoefficients(point[2]).delta;
    const double variance = 1 - mean * mean;
    const double ratio = mean / std::sqrt(variance);
    return {point[0] + point[1] * mean, square(point[1]) * variance,
            (2 - pi / 2) * ratio * ratio * ratio, 2 * (pi - 3) * square(ratio * ratio)};
  }

  Matrix information(const ParameterVector& point) const override {
    const auto [rest, delta] = SkewNormalDistribution::MixingCoefficients(point[2]);
    // With m = phi / Phi, E z^k m(slant z)^2 is rest^(k + 1) times sums[k], an integral over a
    // standard normal x that the trapezoid rule gets to machine precision.
    constexpr int nodes = 64;
    constexpr double step = 0.3;
    std::array<double, 3> sums{};
    for (int node = 0; node < nodes; node += Lanes::size) {
      const Lanes x = step * (lane_indices() + (node - 0.5 * nodes));
      Lanes term = exp(-0.5 * x * x) * first<0>(log_normal_cdf(variable<0>(delta * x)));
      for (double& sum : sums) {
        sum += step / pi * reduce_sum(term);
        term *= x;
      }
    }
    const double r = 1 / point[1];
    const double d2 = delta * delta;
    return make_symmetric_matrix(
        3, {r * r * (1 + d2 / rest * sums[0]),                                                  //
            r * (half_normal_mean * delta * (1 + d2) + d2 * sums[1]), 2 + d2 * rest * sums[2],  //
            r * rest * (half_normal_mean * rest * rest - delta * sums[1]),
            -delta * rest * rest * sums[2], rest * rest * rest * sums[2]});
  }

  // The slant that has the sample's skewness, kept away from 0, where the likelihood is stationary.
  std::vector<ParameterVector> get_starting_values(
      const ResidualMoments& residual_moments) const override {
    const double ratio =
        std::cbrt(std::clamp(std::abs(residual_moments.skewness), 0.02, 0.9) / (2 - pi / 2));
    const double delta = ratio / (half_normal_mean * std::sqrt(1 + ratio * ratio));
    const double sign = std::copysign(1.0, residual_moments.skewness);
    return {
        {0, 1, sign * delta / std::sqrt(1 - delta * delta)}, {0, 1, 3 * sign}, {0, 1, -3 * sign}};
  }

 private:
  static constexpr double half_normal_mean = 2 * normal_peak;
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(skewnormal, SkewNormal)
