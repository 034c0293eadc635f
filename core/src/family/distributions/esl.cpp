// The epsilon-skew Laplace distribution, esl(loc, scale, skew).
// With w = 1 + skew for z < 0, else 1 - skew,
//
//   f(z) = exp(-|z| / (sqrt(2) w)) / (2 sqrt(2)).
//
// It is esep with power 1, and skew 0 is laplace(loc, sqrt(2) scale). With the skew fixed, a
// regression is the quantile regression at level (1 + skew) / 2.

#define SKEWFIT_DISPATCHED_FILE "family/distributions/esl.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/distributions/two_piece-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct EslDistribution : TwoPieceDistribution<EslDistribution> {
  static constexpr std::array parameters{loc_parameter, scale_parameter, skew_parameter};
  static constexpr FamilyInfo info{.name = "esl",
                                   .title = "Epsilon-skew Laplace",
                                   .parameters = parameters,
                                   .peak_power = 1,
                                   .prefers_expected_information = true};
  static constexpr TwoPieceUnits units = root_two_units;

  SKEWFIT_INLINE static auto constants(const auto& skew) { return skewed(skew, LaplaceProfile{}); }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(esl, TwoPieceFamily<EslDistribution>)
