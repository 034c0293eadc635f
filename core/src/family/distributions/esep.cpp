// The epsilon-skew exponential power distribution, esep(loc, scale, skew, power).
// With w = 1 + skew for z < 0, else 1 - skew, and p the power,
//
//   f(z) = exp(-|z / (sqrt(2) w)|^p) / (2 sqrt(2) Gamma(1 + 1/p)).
//
// Power 2 is esn and power 1 is esl. Skew 0 is ep(loc, sqrt(2) scale / p^(1/p), p).

#define SKEWFIT_DISPATCHED_FILE "family/distributions/esep.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/distributions/two_piece-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct EsepDistribution : TwoPieceDistribution<EsepDistribution> {
  static constexpr std::array parameters{loc_parameter, scale_parameter, skew_parameter,
                                         make_power_parameter(Coordinate::log)};
  static constexpr FamilyInfo info{.name = "esep",
                                   .title = "Epsilon-skew exponential power",
                                   .parameters = parameters,
                                   .prefers_expected_information = true};
  static constexpr TwoPieceUnits units = root_two_units;

  SKEWFIT_INLINE static auto constants(const auto& skew, const auto& power) {
    return skewed(skew, make_power_profile(power, Lanes(0)));
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(esep, TwoPieceFamily<EsepDistribution>)
