// Draws a sample from a skewed t distribution, and fits that family to it.

#include <iostream>
#include <skewfit/distribution.hpp>
#include <skewfit/fit.hpp>
#include <skewfit/report.hpp>
#include <vector>

int main() {
  const skewfit::Distribution distribution("est", {{"loc", {10}}, {"skew", {0.3}}, {"df", {4}}});
  std::vector<double> values(2000);
  distribution.sample(/*seed=*/1, values);

  skewfit::FitOptions options;
  options.family = "est";
  const skewfit::Result result = skewfit::fit(skewfit::Table().add("y", values), "y", options);

  std::cout << skewfit::summary(result);
  return skewfit::is_usable(result.status()) ? 0 : 1;
}
