#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "skewfit/distribution.hpp"
#include "skewfit/fit.hpp"

namespace skewfit::test {

inline FitOptions make_options(const std::string& family, const NamedNumbers& fixed = {}) {
  FitOptions options;
  options.family = family;
  options.fixed = fixed;
  return options;
}

inline Result fit_values(const std::vector<double>& y, const std::string& family,
                         const NamedNumbers& fixed = {}) {
  return fit(Table().add("y", y), "y", make_options(family, fixed));
}

inline Estimate find_estimate(const Result& result, const std::string& name) {
  const std::vector<Estimate> all = result.estimates();
  const auto found = std::ranges::find(all, name, &Estimate::name);
  if (found == all.end()) ADD_FAILURE() << "no estimate is called " << name;
  return found == all.end() ? Estimate{} : *found;
}

/// The log-likelihood to 2e-6 and each estimate to 2e-5 of its size: the digits that are printed.
inline void expect_fit(const Result& result, double loglik, const NamedValues& estimates,
                       Status status = Status::converged) {
  SCOPED_TRACE(result.family() + " for " + result.formula());
  EXPECT_EQ(name_of(result.status()), name_of(status));
  EXPECT_NEAR(result.loglik(), loglik, 2e-6);
  for (const auto& [name, value] : estimates) {
    EXPECT_NEAR(find_estimate(result, name).value, value, 2e-5 * std::max(1.0, std::abs(value)))
        << name;
  }
}

inline bool has_warning(const Result& result, const std::string& words) {
  return std::ranges::any_of(result.warnings(), [&](const std::string& warning) {
    return warning.find(words) != std::string::npos;
  });
}

inline std::vector<double> draw_sample(const std::string& family,
                                       const Distribution::Parameters& parameters, std::size_t n,
                                       std::uint64_t seed) {
  std::vector<double> y(n);
  Distribution(family, parameters).sample(seed, y);
  return y;
}

inline std::vector<double> tabulate(std::size_t n, const std::function<double(std::size_t)>& f) {
  std::vector<double> values(n);
  for (std::size_t i = 0; i < n; ++i) values[i] = f(i);
  return values;
}

}  // namespace skewfit::test
