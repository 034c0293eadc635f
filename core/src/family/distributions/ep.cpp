// The exponential power distribution, ep(loc, scale, power). With p the power,
//
//   f(z) = exp(-|z|^p / p) / (2 p^(1/p) Gamma(1 + 1/p)).
//
// Power 2 is the normal distribution and power 1 the Laplace, each with the same scale. SciPy's
// gennorm has beta = p and a scale that is p^(1/p) times this one.

#define SKEWFIT_DISPATCHED_FILE "family/distributions/ep.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/distributions/two_piece-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct EpDistribution : TwoPieceDistribution<EpDistribution> {
  static constexpr std::array parameters{loc_parameter, scale_parameter,
                                         make_power_parameter(Coordinate::log)};
  static constexpr FamilyInfo info{.name = "ep",
                                   .title = "Exponential power",
                                   .parameters = parameters,
                                   .prefers_expected_information = true};
  static constexpr TwoPieceUnits units = normal_units;

  SKEWFIT_INLINE static auto constants(const auto& power) {
    return symmetric(make_power_profile(power, log(power)));
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(ep, TwoPieceFamily<EpDistribution>)
