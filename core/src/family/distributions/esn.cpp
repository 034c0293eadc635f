// The epsilon-skew normal distribution, esn(loc, scale, skew).
// With w = 1 + skew for z < 0, else 1 - skew,
//
//   f(z) = exp(-(z / w)^2 / 2) / sqrt(2 pi).
//
// It is esep with power 2. Skew 0 is the normal distribution, and -1 or 1 a half-normal.
//
// Source: Mudholkar and Hutson (2000), whose epsilon is the skew.

#define SKEWFIT_DISPATCHED_FILE "family/distributions/esn.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/distributions/two_piece-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct EsnDistribution : TwoPieceDistribution<EsnDistribution> {
  static constexpr std::array parameters{loc_parameter, scale_parameter, skew_parameter};
  static constexpr FamilyInfo info{.name = "esn",
                                   .title = "Epsilon-skew normal",
                                   .parameters = parameters,
                                   .prefers_expected_information = true};
  static constexpr TwoPieceUnits units = normal_units;

  SKEWFIT_INLINE static auto constants(const auto& skew) { return skewed(skew, NormalProfile{}); }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(esn, TwoPieceFamily<EsnDistribution>)
