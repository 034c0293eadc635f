// The generalized t distribution, gt(loc, scale, power, tail). With p the power and q the tail,
//
//   f(z) = p (1 + |z|^p / q)^-(q + 1/p) / (2 q^(1/p) B(1/p, q)).
//
// Power 2 is t(loc, scale / sqrt(2), 2 q), and an infinite tail is ep(loc, scale / p^(1/p), p).
//
// Source: McDonald and Newey (1988).

#define SKEWFIT_DISPATCHED_FILE "family/distributions/gt.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/distributions/two_piece-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct GtDistribution : TwoPieceDistribution<GtDistribution> {
  static constexpr std::array parameters{loc_parameter, scale_parameter,
                                         make_power_parameter(Coordinate::identity),
                                         make_tail_parameter("the exponential power distribution")};
  static constexpr std::array constraints{make_min_tail_index_constraint(2)};
  static constexpr FamilyInfo info{.name = "gt",
                                   .title = "Generalized t",
                                   .parameters = parameters,
                                   .constraints = constraints,
                                   .prefers_expected_information = true};
  static constexpr TwoPieceUnits units{};

  SKEWFIT_INLINE static auto constants(const auto& power, const auto& reciprocal_tail) {
    return symmetric(make_general_profile(power, reciprocal_tail));
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(gt, TwoPieceFamily<GtDistribution>)
