#include "family/family_conversion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace skewfit {
namespace {

using std::numbers::sqrt2;

// A round trip through one relation takes a few floating-point operations.
constexpr double round_trip_tolerance = 1e-12;

// Two families with common members. Each mapping is exact on those members, which are therefore
// the fixed points of a round trip.
struct Relation {
  std::string_view first;
  std::string_view second;
  FamilyConversion::ParameterMapping to_second;
  FamilyConversion::ParameterMapping to_first;
};

constexpr ParameterVector keep_location_scale(const ParameterVector& p) { return {p[0], p[1]}; }
constexpr ParameterVector keep_skew(const ParameterVector& p) { return {p[0], p[1], p[2]}; }
constexpr ParameterVector make_exponential(const ParameterVector& p) { return {1, p[1]}; }

// The scale of esep over that of the equal ep distribution.
double compute_scale_ratio(double power) { return std::pow(power, 1 / power) / sqrt2; }

// The relations form a forest, so the path between two families is unique. Parameters are in the
// order of docs/families.md.
constexpr auto relations = std::to_array<Relation>({
    {"normal", "ep",
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1], 2};
     },
     keep_location_scale},
    {"laplace", "ep",
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1], 1};
     },
     keep_location_scale},
    {"normal", "skewnormal", keep_location_scale, keep_location_scale},
    {"logistic", "gtl", keep_location_scale, keep_location_scale},
    {"ep", "esep",
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1] * compute_scale_ratio(p[2]), 0, p[2]};
     },
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1] / compute_scale_ratio(p[3]), p[3]};
     }},
    {"esn", "esep",
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1], p[2], 2};
     },
     keep_skew},
    {"esl", "esep",
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1], p[2], 1};
     },
     keep_skew},
    {"esep", "esgt",
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1], p[2], p[3], infinity};
     },
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1], p[2], p[3]};
     }},
    {"t", "est",
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1], 0, p[2]};
     },
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1], p[3]};
     }},
    {"est", "esgt",
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1], p[2], 2, p[3] / 2};
     },
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1], p[2], 2 * p[4]};
     }},
    {"gt", "esgt",
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1] / sqrt2, 0, p[2], p[3]};
     },
     [](const ParameterVector& p) {
       return ParameterVector{p[0], p[1] * sqrt2, p[3], p[4]};
     }},
    {"gamma", "tweedie",
     [](const ParameterVector& p) {
       return ParameterVector{p[0] * p[1], 1 / p[0], 2};
     },
     [](const ParameterVector& p) {
       return ParameterVector{1 / p[1], p[0] * p[1]};
     }},
    {"weibull", "gamma", make_exponential, make_exponential},
});

bool is_close(double a, double b) {
  return a == b || std::abs(a - b) <= round_trip_tolerance * std::min(std::abs(a), std::abs(b));
}

}  // namespace

std::optional<FamilyConversion> FamilyConversion::find_path(const Family& source,
                                                            const Family& target) {
  FamilyConversion conversion;
  if (!conversion.extend_path(source.info().name, {}, target.info().name)) return std::nullopt;
  return conversion;
}

// Depth-first search. `steps_` is unchanged if it fails.
bool FamilyConversion::extend_path(std::string_view from, std::string_view previous,
                                   std::string_view target) {
  if (from == target) return true;
  for (const Relation& relation : relations) {
    const bool is_forward = relation.first == from;
    const std::string_view next = is_forward ? relation.second : relation.first;
    if ((!is_forward && relation.second != from) || next == previous) continue;
    steps_.push_back(is_forward ? Step{relation.to_second, relation.to_first}
                                : Step{relation.to_first, relation.to_second});
    if (extend_path(next, from, target)) return true;
    steps_.pop_back();
  }
  return false;
}

std::optional<ParameterVector> FamilyConversion::convert_parameters(
    ParameterVector parameters) const {
  for (const Step& step : steps_) {
    const ParameterVector converted = step.forward(parameters);
    if (!std::ranges::equal(step.backward(converted), parameters, is_close)) return std::nullopt;
    parameters = converted;
  }
  return parameters;
}

bool is_subfamily(const Family& inner, const Family& outer) {
  constexpr double generic_value = 0.7;  // not a special case of any relation
  ParameterVector parameters{};
  std::fill_n(parameters.begin(), inner.info().size(), generic_value);
  const std::optional<FamilyConversion> conversion = FamilyConversion::find_path(inner, outer);
  return conversion && conversion->convert_parameters(parameters);
}

}  // namespace skewfit
