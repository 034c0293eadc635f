// The epsilon-skew generalized t distribution, esgt(loc, scale, skew, power, tail).
// With w = 1 + skew for z < 0, else 1 - skew, p the power and q the tail,
//
//   f(z) = p (1 + |z / (sqrt(2) w)|^p / q)^-(q + 1/p) / (2 sqrt(2) q^(1/p) B(1/p, q)).
//
// Power 2 is est with df = 2 q, an infinite tail is esep, and skew 0 is gt with a scale that is
// sqrt(2) times this one.

#define SKEWFIT_DISPATCHED_FILE "family/distributions/esgt.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/distributions/two_piece-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct EsgtDistribution : TwoPieceDistribution<EsgtDistribution> {
  static constexpr std::array parameters{
      loc_parameter, scale_parameter, skew_parameter, make_power_parameter(Coordinate::identity),
      make_tail_parameter("the epsilon-skew exponential power distribution")};
  static constexpr std::array constraints{make_min_tail_index_constraint(3)};
  static constexpr FamilyInfo info{.name = "esgt",
                                   .title = "Epsilon-skew generalized t",
                                   .parameters = parameters,
                                   .constraints = constraints,
                                   .prefers_expected_information = true};
  static constexpr TwoPieceUnits units = root_two_units;

  SKEWFIT_INLINE static auto constants(const auto& skew, const auto& power,
                                       const auto& reciprocal_tail) {
    return skewed(skew, make_general_profile(power, reciprocal_tail));
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(esgt, TwoPieceFamily<EsgtDistribution>)
