// The normal distribution, normal(loc, scale), has mean loc and standard deviation scale:
//
//   f(z) = exp(-z^2 / 2) / sqrt(2 pi).
//
// The average over an exposure e is normal(loc, scale / sqrt(e)).

#define SKEWFIT_DISPATCHED_FILE "family/distributions/normal.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/distributions/gaussian-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct NormalDistribution : GaussianDistribution {
  static constexpr std::array parameters{loc_parameter,
                                         scale_parameter.with_exposure_exponent(-0.5)};
  static constexpr FamilyInfo info{
      .name = "normal", .title = "Normal", .parameters = parameters, .has_single_maximum = true};

  SKEWFIT_INLINE static auto log_odds(const auto& z, NoConstants) {
    return log_normal_cdf(z) - log_normal_cdf(-z);
  }
};

class Normal final : public StandardFamily<NormalDistribution> {
 public:
  Moments moments(const ParameterVector& point) const override {
    return {point[0], square(point[1]), 0, 0};
  }

  Matrix information(const ParameterVector& point) const override {
    return NormalDistribution::information(point[1]);
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(normal, Normal)
