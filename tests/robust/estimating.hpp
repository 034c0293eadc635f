#pragma once

#include <optional>

#include "family/family.hpp"
#include "fit/fitting.hpp"

namespace skewfit::test {

inline FitOptions make_criterion_options(const std::string& criterion, std::optional<double> q = {},
                                         FitOptions options = {}) {
  options.criterion = criterion;
  options.q = q;
  return options;
}

inline FitOptions raw(FitOptions options) {
  options.raw = true;
  return options;
}

inline Result fit_sample(const Vector& y, const FitOptions& options) {
  return fit(Table().add("y", y), "y", options);
}

inline Vector concatenate(Vector first, const Vector& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Vector get_estimate_values(const Result& result) {
  Vector values;
  for (const Estimate& each : result.estimates()) values.push_back(each.value);
  return values;
}

inline void expect_values(const Result& result, const Vector& expected, double tolerance) {
  EXPECT_EQ(name_of(result.status()), "converged");
  const Vector found = get_estimate_values(result);
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t j = 0; j < found.size(); ++j) EXPECT_NEAR(found[j], expected[j], tolerance) << j;
}

inline double get_statistic(const Result& result, const std::string& name) {
  const auto found = std::ranges::find(result.statistics(), name, &NamedValues::value_type::first);
  return found == result.statistics().end() ? not_a_number : found->second;
}

/// A distribution of the family that is far from its special cases and its limits.
inline ParameterVector get_typical_parameters(const FamilyInfo& info) {
  const NamedNumbers values{{"loc", 1},      {"scale", 2},   {"df", 4},      {"power", 1.4},
                            {"tail", 2},     {"skew", 0.3},  {"slant", 3},   {"alpha", -0.1},
                            {"delta", 0.05}, {"meanlog", 1}, {"sdlog", 0.8}, {"shape", 3},
                            {"a", 3},        {"b", 0.8},     {"mean", 2},    {"dispersion", 1.5}};
  ParameterVector point{};
  for (std::size_t k = 0; k < info.size(); ++k) {
    point[k] = values.at(std::string(info.parameters[k].name));
  }
  return point;
}

inline Distribution make_typical_distribution(const Family& family) {
  const ParameterVector point = get_typical_parameters(family.info());
  Distribution::Parameters parameters;
  for (std::size_t k = 0; k < family.info().size(); ++k) {
    parameters[std::string(family.info().parameters[k].name)] = {point[k]};
  }
  return {family.info().name, parameters};
}

inline Vector draw_typical_sample(const Family& family, std::size_t n, std::uint64_t seed) {
  Vector y(n);
  make_typical_distribution(family).sample(seed, y);
  return y;
}

}  // namespace skewfit::test
