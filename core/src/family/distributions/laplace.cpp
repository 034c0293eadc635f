// The Laplace distribution, laplace(loc, scale):
//
//   f(z) = exp(-|z|) / 2.
//
// A fit of loc is the median, and in a regression it minimises the absolute residuals.

#define SKEWFIT_DISPATCHED_FILE "family/distributions/laplace.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/distributions/two_piece-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct LaplaceDistribution : TwoPieceDistribution<LaplaceDistribution> {
  static constexpr std::array parameters{loc_parameter, scale_parameter};
  static constexpr FamilyInfo info{.name = "laplace",
                                   .title = "Laplace",
                                   .parameters = parameters,
                                   .peak_power = 1,
                                   .prefers_expected_information = true,
                                   .has_single_maximum = true};
  static constexpr TwoPieceUnits units = normal_units;

  SKEWFIT_INLINE static auto constants() { return symmetric(LaplaceProfile{}); }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(laplace, TwoPieceFamily<LaplaceDistribution>)
