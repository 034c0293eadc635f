// The lognormal distribution, lognormal(meanlog, sdlog): log y is normal with that mean and
// standard deviation. SciPy's lognorm has s = sdlog and scale = exp(meanlog).

#include <cmath>

#define SKEWFIT_DISPATCHED_FILE "family/distributions/lognormal.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/distributions/gaussian-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct LognormalDistribution : GaussianDistribution {
  static constexpr std::array parameters{
      ParameterInfo{.name = "meanlog",
                    .description = "mean of the logarithm",
                    .role = ParameterRole::location,
                    .default_value = 0},
      ParameterInfo{.name = "sdlog",
                    .description = "standard deviation of the logarithm",
                    .role = ParameterRole::scale,
                    .coordinate = Coordinate::log,
                    .domain = positive_domain,
                    .default_value = 1,
                    .max_step = 3}};
  static constexpr FamilyInfo info{.name = "lognormal",
                                   .title = "Lognormal",
                                   .equivariance = Equivariance::log_location_scale,
                                   .parameters = parameters,
                                   .has_single_maximum = true};
};

class Lognormal final : public StandardFamily<LognormalDistribution> {
 public:
  Moments moments(const ParameterVector& point) const override {
    const double mean = std::exp(point[0] + square(point[1]) / 2);
    const double c = std::expm1(square(point[1]));  // the squared coefficient of variation
    return {mean, square(mean) * c, (c + 3) * std::sqrt(c), c * (16 + c * (15 + c * (6 + c)))};
  }

  Matrix information(const ParameterVector& point) const override {
    return LognormalDistribution::information(point[1]);
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(lognormal, Lognormal)
