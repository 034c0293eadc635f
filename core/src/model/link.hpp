#pragma once

#include <cmath>
#include <string_view>

#include "family/info.hpp"

namespace skewfit {

/// The function of a parameter that an index equals.
enum class Link { identity, log, reciprocal, atanh };

/// A parameter that is the same on every row is searched in its coordinate, within limits.
constexpr Link get_constant_link(const ParameterInfo& parameter) {
  if (parameter.coordinate == Coordinate::log) return Link::log;
  return parameter.coordinate == Coordinate::reciprocal ? Link::reciprocal : Link::identity;
}

/// A formula can give any number, so its link maps the whole line into the parameter's range.
constexpr Link get_formula_link(const ParameterInfo& parameter) {
  if (parameter.role == ParameterRole::skew) return Link::atanh;
  const bool is_positive =
      parameter.coordinate != Coordinate::identity || parameter.domain.low == 0;
  return is_positive ? Link::log : Link::identity;
}

inline double apply_link(Link link, double value) {
  switch (link) {
    case Link::log:
      return std::log(value);
    case Link::reciprocal:
      return 1 / value;
    case Link::atanh:
      return std::atanh(value);
    default:
      return value;
  }
}

inline double apply_inverse_link(Link link, double index) {
  switch (link) {
    case Link::log:
      return std::exp(index);
    case Link::reciprocal:
      return 1 / std::abs(index);
    case Link::atanh:
      return std::tanh(index);
    default:
      return index;
  }
}

/// d value / d index, at a value.
constexpr double compute_inverse_link_derivative(Link link, double value) {
  switch (link) {
    case Link::log:
      return value;
    case Link::reciprocal:
      return -value * value;
    case Link::atanh:
      return 1 - value * value;
    default:
      return 1;
  }
}

/// Turns indices into values in place.
void apply_inverse_link_in_place(Link link, MutableSpan indices);

/// "log" and the like. Empty for the identity.
std::string_view get_link_name(Link link);

}  // namespace skewfit
