// Student's t distribution, t(loc, scale, df):
//
//   f(z) = (1 + z^2 / df)^(-(df + 1) / 2) / (sqrt(df) B(1/2, df / 2)).
//
// df = 1 is the Cauchy distribution, and an infinite df the normal. The variance is scale^2 df /
// (df - 2).

#define SKEWFIT_DISPATCHED_FILE "family/distributions/t.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/distributions/two_piece-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct TDistribution : TwoPieceDistribution<TDistribution> {
  static constexpr std::array parameters{loc_parameter, scale_parameter,
                                         make_df_parameter("the normal distribution")};
  static constexpr FamilyInfo info{.name = "t", .title = "Student's t", .parameters = parameters};
  static constexpr TwoPieceUnits units = normal_units;

  SKEWFIT_INLINE static auto constants(const auto& reciprocal_df) {
    return symmetric(make_student_profile(reciprocal_df));
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(t, TwoPieceFamily<TDistribution>)
