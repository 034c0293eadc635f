// The Weibull distribution, weibull(shape, scale). With k the shape and z = y / scale,
//
//   1 - F(z) = exp(-z^k),   f(z) = k z^(k - 1) exp(-z^k).
//
// Shape 1 is the exponential distribution and 2 the Rayleigh. In a regression it is an accelerated
// failure time model: the scale of R's survreg is 1 / k.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "family/distributions/positive.hpp"
#include "family/distributions/symmetric_matrix.hpp"
#include "numeric/special.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/distributions/weibull.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/standard_kernel-inl.hpp"
#include "numeric/incomplete-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct WeibullDistribution {
  static constexpr std::array parameters{
      make_positive_shape("shape", "the hazard falls below 1 and rises above it", {1e-4, 1e10}, "",
                          "nearly the minimum Gumbel distribution"),
      scale_parameter};
  static constexpr FamilyInfo info{.name = "weibull",
                                   .title = "Weibull",
                                   .equivariance = Equivariance::scale,
                                   .parameters = parameters,
                                   .has_single_maximum = true};

  template <class K>
  struct Shape {
    K value;
    K log;
  };

  template <Number K>
  SKEWFIT_INLINE static Shape<K> constants(const K& k) {
    return {k, log(k)};
  }

  SKEWFIT_INLINE static auto log_density(const auto& z, const auto& k) {
    const auto l = k.log + (k.value - 1) * z.log - exp(k.value * z.log);
    return with_limit_at_zero(l, z, value_of(k.value) - 1, 0);
  }

  SKEWFIT_INLINE static LogTails<Lanes> log_tails(const auto& z, const Shape<Lanes>& k) {
    return exponential_log_tails(magnitude_from_log(k.value * z.log));
  }

  SKEWFIT_INLINE static Lanes quantile(const LogTails<Lanes>& at, const Shape<Lanes>& k) {
    return exp(exponential_quantile(at).log / k.value);
  }
};

class Weibull final : public StandardFamily<WeibullDistribution> {
 public:
  Moments moments(const ParameterVector& point) const override {
    return compute_moments_from_raw(
        *this, point, [&](int r) { return skewfit::log_gamma_ratio(r / point[0], 1); });
  }

  double entropy(const ParameterVector& point) const override {
    return std::log(point[1] / point[0]) + 1 + std::numbers::egamma * (1 - 1 / point[0]);
  }

  Matrix information(const ParameterVector& point) const override {
    constexpr double g = 1 - std::numbers::egamma;
    const double k = point[0];
    return make_symmetric_matrix(2, {g * g + square(std::numbers::pi) / 6, -g * k, k * k});
  }

  // The standard deviation of log y is pi / (k sqrt(6)).
  std::vector<ParameterVector> get_starting_values(
      const ResidualMoments& residual_moments) const override {
    const auto [low, high] = info().parameters[0].search_range;
    return {{std::clamp(std::numbers::pi / (std::sqrt(6) * residual_moments.sd), low, high), 1}};
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(weibull, Weibull)
