#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "base/numbers.hpp"
#include "base/tile.hpp"

namespace skewfit {

/// A value for each parameter of a family, in the family's order and on the natural scale.
using ParameterVector = std::array<double, max_parameter_count>;

/// The scale on which a parameter is differentiated and searched.
enum class Coordinate {
  identity,
  log,
  reciprocal,  ///< For a parameter whose limit at infinity is a distribution, at coordinate 0.
};

/// The properties of a parameter that the fitting code depends on.
enum class ParameterRole {
  location,
  scale,
  mean,
  dispersion,
  shape,           ///< A shape with no special handling.
  skew,            ///< Left and right widths are 1 + skew and 1 - skew: one-sided at +-1.
  peak_power,      ///< The log density falls like |x - mode|^power: a cusp at 1 or less.
  slant,           ///< The likelihood is stationary at 0; one-sided limits at +-infinity.
  variance_power,  ///< The variance is dispersion * mean^power.
};

/// The values that a parameter may take.
struct Domain {
  double low = -infinity;
  double high = infinity;
  bool includes_low = false;
  bool includes_high = false;

  constexpr bool contains(double x) const {
    return (includes_low ? x >= low : x > low) && (includes_high ? x <= high : x < high);
  }
};

inline constexpr Domain positive_domain{.low = 0};

struct ParameterInfo {
  std::string_view name;
  std::string_view description;
  ParameterRole role = ParameterRole::shape;
  Coordinate coordinate = Coordinate::identity;
  Domain domain;
  double default_value = not_a_number;  ///< NaN if the user must give one.

  /// The bounds of the optimisation, on the natural scale. A fixed value may lie outside them.
  Interval search_range;
  /// The limiting distribution at each bound of `search_range`, if it has a name, such as "the
  /// normal distribution".
  std::string_view low_limit_description;
  std::string_view high_limit_description;
  /// The maximum change of the coordinate in one optimiser step.
  double max_step = infinity;
  /// True if the kernel builds tables for it, so that it cannot differ between rows.
  bool must_be_shared = false;
  /// A row's value is multiplied by exposure^exposure_exponent. If the exponent is 0 for all its
  /// parameters, the family takes no exposure. A nonzero exponent requires Coordinate::log.
  double exposure_exponent = 0;

  constexpr ParameterInfo with_exposure_exponent(double exponent) const {
    ParameterInfo copy = *this;
    copy.exposure_exponent = exponent;
    return copy;
  }
};

inline constexpr ParameterInfo loc_parameter{
    .name = "loc", .description = "location", .role = ParameterRole::location, .default_value = 0};

inline constexpr ParameterInfo scale_parameter{.name = "scale",
                                               .description = "scale",
                                               .role = ParameterRole::scale,
                                               .coordinate = Coordinate::log,
                                               .domain = positive_domain,
                                               .default_value = 1,
                                               .max_step = 3};

/// The transformation group of the response y under which the family is closed.
enum class Equivariance {
  location_scale,      ///< The distribution of (y - loc) / scale depends only on the shapes.
  log_location_scale,  ///< The same holds for log y.
  scale,               ///< The same holds for y / scale, with y positive.
  mean_dispersion,     ///< Parameterised by mean, dispersion and variance power.
};

/// A linear constraint of the optimisation: weights . coordinates <= upper_bound.
struct SearchConstraint {
  ParameterVector weights{};
  double upper_bound = 0;
  std::string_view description;  ///< Describes the active constraint in a warning.
};

struct FamilyInfo {
  std::string_view name;
  std::string_view title;
  Equivariance equivariance = Equivariance::location_scale;
  std::span<const ParameterInfo> parameters;
  std::span<const SearchConstraint> constraints;

  /// The power of the peak where it is a constant of the family: 1 for a Laplace peak.
  double peak_power = 2;
  /// True if standard errors should come from the expected information, because the observed
  /// Hessian jumps or is unbounded at the mode.
  bool prefers_expected_information = false;
  /// True if the likelihood has one maximum at most, so that one start is enough.
  bool has_single_maximum = false;
  /// True if the score of the main formula's coefficients is linear in y - mean, so that they stay
  /// consistent under a misspecified variance (Gourieroux, Monfort and Trognon 1984).
  bool is_linear_exponential = false;

  constexpr std::size_t size() const { return parameters.size(); }

  constexpr bool accepts_exposure() const {
    for (const ParameterInfo& parameter : parameters) {
      if (parameter.exposure_exponent != 0) return true;
    }
    return false;
  }

  constexpr std::optional<std::size_t> find(ParameterRole role) const {
    for (std::size_t i = 0; i < size(); ++i) {
      if (parameters[i].role == role) return i;
    }
    return std::nullopt;
  }

  /// The index of the parameter that the main formula models.
  constexpr std::size_t primary_parameter() const {
    return equivariance == Equivariance::scale ? *find(ParameterRole::scale) : 0;
  }
};

inline double to_coordinate(Coordinate coordinate, double value) {
  if (coordinate == Coordinate::log) return std::log(value);
  return coordinate == Coordinate::reciprocal ? 1 / value : value;
}

inline double from_coordinate(Coordinate coordinate, double x) {
  if (coordinate == Coordinate::log) return std::exp(x);
  return coordinate == Coordinate::reciprocal ? 1 / std::abs(x) : x;
}

}  // namespace skewfit
