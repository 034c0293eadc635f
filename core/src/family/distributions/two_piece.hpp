#pragma once

// The two-piece generalized t distribution, of which t, laplace, ep, gt and the five epsilon-skew
// families are special cases. With z = (y - loc) / scale, p the power, q the tail and a = 1 / p,
//
//   u = z / (unit w),   w = 1 + skew for z < 0 and 1 - skew otherwise,
//   t = |u|^p,   or |u|^p / p in the families that divide by the power,
//   f(z) is proportional to (1 + t / q)^-(a + q),   which is exp(-t) at q = infinity.
//
// So the mode is loc, the mass to its left is (1 + skew) / 2, and a positive skew lengthens the
// LEFT tail. On each side t is q G(a) / G(q), for gamma variables G of those shapes. Where a
// family has df, that is p q. Moments of the orders below p q exist.
//
// This file has the scalar functions; two_piece-inl.hpp has the vectorised ones.

#include <numbers>
#include <string_view>
#include <vector>

#include "family/family.hpp"

namespace skewfit {

/// How a family measures the distance from the mode.
struct TwoPieceUnits {
  double unit = 1;
  bool divides_by_power = false;
};

/// Those of the normal and t distributions, which the ep family extends to any power.
inline constexpr TwoPieceUnits normal_units{.divides_by_power = true};
inline constexpr TwoPieceUnits root_two_units{.unit = std::numbers::sqrt2};

/// The parameters of any two-piece family, in a common form.
struct TwoPieceParameters {
  TwoPieceUnits units;
  double loc = 0;
  double scale = 1;
  double skew = 0;
  double power = 2;
  double tail_index = infinity;  ///< p q
};

Interval two_piece_support(const TwoPieceParameters& form);
Moments two_piece_moments(const TwoPieceParameters& form);
/// It loses digits as a finite tail index grows: about three at 1,000.
double two_piece_entropy(const TwoPieceParameters& form);
Matrix two_piece_information(const FamilyInfo& family, const TwoPieceParameters& form);
std::vector<ParameterVector> get_two_piece_starting_values(const FamilyInfo& family,
                                                           const ResidualMoments& residual_moments);

inline constexpr ParameterInfo skew_parameter{
    .name = "skew",
    .description = "asymmetry: above 0 the left tail is the longer",
    .role = ParameterRole::skew,
    .domain = {.low = -1, .high = 1, .includes_low = true, .includes_high = true},
    .search_range = {-1, 1},
    .low_limit_description = "a one-sided distribution with no mass below loc",
    .high_limit_description = "a one-sided distribution with no mass above loc",
    .max_step = 0.5};

constexpr ParameterInfo make_power_parameter(Coordinate coordinate) {
  return {.name = "power",
          .description = "shape of the peak: 1 is a corner, 2 is round, and more is flat",
          .role = ParameterRole::peak_power,
          .coordinate = coordinate,
          .domain = positive_domain,
          .search_range = {0.5, 50},
          .high_limit_description = "nearly uniform around the mode",
          .max_step = coordinate == Coordinate::log ? 1.0 : 8.0};
}

constexpr ParameterInfo make_df_parameter(std::string_view limit) {
  return {.name = "df",
          .description = "degrees of freedom: the fewer, the heavier the tails",
          .coordinate = Coordinate::reciprocal,
          .domain = {.low = 0, .includes_high = true},
          .search_range = {0.5, infinity},
          .high_limit_description = limit,
          .max_step = 0.5};
}

constexpr ParameterInfo make_tail_parameter(std::string_view limit) {
  return {.name = "tail",
          .description = "tail weight: moments exist below the order power * tail",
          .coordinate = Coordinate::reciprocal,
          .domain = {.low = 0, .includes_high = true},
          .search_range = {0.01, infinity},
          .high_limit_description = limit,
          .max_step = 4};
}

/// power * tail >= 1/2, for a power at this index with the tail after it.
constexpr SearchConstraint make_min_tail_index_constraint(std::size_t power) {
  SearchConstraint limit{.description = "the tails are as heavy as allowed (power * tail = 0.5)"};
  limit.weights[power] = -1;
  limit.weights[power + 1] = 0.5;
  return limit;
}

}  // namespace skewfit
