// The epsilon-skew t distribution, est(loc, scale, skew, df).
// With w = 1 + skew for z < 0, else 1 - skew,
//
//   f(z) = (1 + (z / w)^2 / df)^(-(df + 1) / 2) / (sqrt(df) B(1/2, df / 2)).
//
// It is esgt with power 2 and tail df / 2. Skew 0 is Student's t distribution, and an infinite df
// is esn. The skewed t of Fernandez and Steel is the same family, with xi^2 = (1 - skew) / (1 +
// skew).

#define SKEWFIT_DISPATCHED_FILE "family/distributions/est.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/distributions/two_piece-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct EstDistribution : TwoPieceDistribution<EstDistribution> {
  static constexpr std::array parameters{loc_parameter, scale_parameter, skew_parameter,
                                         make_df_parameter("the epsilon-skew normal distribution")};
  static constexpr FamilyInfo info{.name = "est",
                                   .title = "Epsilon-skew t",
                                   .parameters = parameters,
                                   .prefers_expected_information = true};
  static constexpr TwoPieceUnits units = normal_units;

  SKEWFIT_INLINE static auto constants(const auto& skew, const auto& reciprocal_df) {
    return skewed(skew, make_student_profile(reciprocal_df));
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(est, TwoPieceFamily<EstDistribution>)
