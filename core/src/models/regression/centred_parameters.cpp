#include "models/regression/centred_parameters.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace skewfit {

// With m = sqrt(2 / pi) slant / sqrt(1 + slant^2) and s = sqrt(1 - m^2): the mean is loc + scale m,
// the sd is scale s, and the skewness is (4 - pi) / 2 (m / s)^3.
Table compute_centred_parameters(const Fit& fit, std::size_t loc, const Covariance& covariance) {
  using std::numbers::pi;
  const std::array indices{loc, fit.estimates.size() - 2, fit.estimates.size() - 1};
  const double scale = fit.estimates[indices[1]].value;
  const double slant = fit.estimates[indices[2]].value;
  const double m = std::sqrt(2 / pi) * std::sin(std::atan(slant));
  const double m_derivative = std::sqrt(2 / pi) * std::pow(1 + square(slant), -1.5);
  const double s = std::sqrt(1 - square(m));
  const double c = (4 - pi) / 2;

  const std::array<std::array<double, 3>, 3> gradients{
      {{1, m, scale * m_derivative},
       {0, s, -scale * m / s * m_derivative},
       {0, 0, 3 * c * square(m) / std::pow(s, 5) * m_derivative}}};
  Vector errors;
  for (const auto& gradient : gradients) {
    double variance = 0;
    for (std::size_t i = 0; i < indices.size(); ++i) {
      const ParameterEstimate& estimate = fit.estimates[indices[i]];
      if (estimate.kind != Estimate::Kind::fixed && std::isnan(estimate.std_error))
        variance = not_a_number;
      for (std::size_t j = 0; j < indices.size(); ++j)
        variance += gradient[i] * gradient[j] * covariance(indices[i], indices[j]);
    }
    errors.push_back(variance > 0 ? std::sqrt(variance) : not_a_number);
  }
  const bool is_sample = fit.estimates[loc].name == fit.estimates[loc].parameter;
  return Table()
      .add("name",
           Column::factor({0, 1, 2}, {is_sample ? "mean" : "mean_intercept", "sd", "skewness"}))
      .add("estimate", {fit.estimates[loc].value + scale * m, scale * s, c * std::pow(m / s, 3)})
      .add("std_error", std::move(errors));
}

}  // namespace skewfit
