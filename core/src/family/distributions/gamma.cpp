// The gamma distribution, gamma(shape, scale). With k the shape and z = y / scale,
//
//   f(z) = z^(k - 1) exp(-z) / Gamma(k).
//
// The mean is k scale. Shape 1 is the exponential distribution, and gamma(df / 2, 2) the
// chi-square. R's rate is 1 / scale. The average over an exposure e is gamma(e k, scale / e).

#include <algorithm>
#include <cmath>

#include "family/distributions/positive.hpp"
#include "family/distributions/symmetric_matrix.hpp"
#include "numeric/draws.hpp"
#include "numeric/special.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/distributions/gamma.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/standard_kernel-inl.hpp"
#include "numeric/incomplete-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct GammaDistribution {
  static constexpr std::array parameters{
      make_positive_shape("shape", "the larger, the more symmetric: mean^2 / variance",
                          {1e-4, 1e10}, "", "nearly the normal distribution")
          .with_exposure_exponent(1),
      scale_parameter.with_exposure_exponent(-1)};
  static constexpr FamilyInfo info{.name = "gamma",
                                   .title = "Gamma",
                                   .equivariance = Equivariance::scale,
                                   .parameters = parameters,
                                   .has_single_maximum = true,
                                   .is_linear_exponential = true};

  template <class K, class Peak>
  struct Shape {
    K value;
    K log;
    Peak log_peak;
  };

  template <Number K>
  SKEWFIT_INLINE static auto constants(const K& k) {
    return Shape<K, decltype(log_gamma_peak(k))>{k, log(k), log_gamma_peak(k)};
  }

  // Measured from z = k, since the terms of the direct formula cancel at a large shape.
  SKEWFIT_INLINE static auto log_density(const auto& z, const auto& shape) {
    const Lanes k = value_of(shape.value);
    const GammaOffset offset = compute_gamma_offset(k, value_of(shape.log), z.magnitude());
    const auto drop = chain(z.log - shape.log, offset.drop, offset.excess, value_of(z.value) / k);
    const auto exponent = with_value(shape.value * drop, offset.fall);
    return with_limit_at_zero(shape.log_peak - exponent - z.log, z, k - 1, 0);
  }

  SKEWFIT_INLINE static LogTails<Lanes> log_tails(const auto& z, const auto& shape) {
    return gamma_log_tails(shape.value, z.magnitude());
  }

  SKEWFIT_INLINE static Lanes quantile(const LogTails<Lanes>& at, const auto& shape) {
    return exp(gamma_log_quantile(shape.value, at));
  }

  static double draw(RandomStream& stream, const ParameterVector& point) {
    return draw_gamma(stream, point[0]);
  }
};

class Gamma final : public StandardFamily<GammaDistribution> {
 public:
  Moments moments(const ParameterVector& point) const override {
    const double k = point[0];
    return {k * point[1], k * square(point[1]), 2 / std::sqrt(k), 6 / k};
  }

  double entropy(const ParameterVector& point) const override {
    // For k > 100 the closed form cancels, and quadrature loses no mass to underflow.
    const double k = point[0];
    if (k > 100) return Family::entropy(point);
    return std::log(point[1]) + k + skewfit::log_gamma(k) + (1 - k) * digamma(k);
  }

  Matrix information(const ParameterVector& point) const override {
    const double k = point[0];
    return make_symmetric_matrix(2, {k * k * trigamma(k), k, k});
  }

  // The variance of log y is trigamma(k), which is between 1 / k + 1 / (2 k^2) and 1 / k + 1 / k^2.
  std::vector<ParameterVector> get_starting_values(
      const ResidualMoments& residual_moments) const override {
    const double variance = square(residual_moments.sd);
    const auto [low, high] = info().parameters[0].search_range;
    return {{std::clamp((1 + std::sqrt(1 + 3 * variance)) / (2 * variance), low, high), 1}};
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(gamma, Gamma)
