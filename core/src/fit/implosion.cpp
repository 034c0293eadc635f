#include "fit/implosion.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "linalg/quadratic_form.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The expected number of rows on the short side of the location, if a shape can empty that side.
double count_short_side_rows(const OptimizationProblem& optimization, ConstSpan x) {
  if (!optimization.find_free_parameter(ParameterRole::skew) &&
      !optimization.find_free_parameter(ParameterRole::slant))
    return infinity;
  const Regression& model = optimization.get_model();
  ParameterVector standard = model.get_parameters(x);
  standard[0] = 0;
  standard[1] = 1;
  if (std::ranges::any_of(standard, [](double value) { return std::isnan(value); }))
    return infinity;
  std::array<double, 1> lower{};
  std::array<double, 1> upper{};
  model.get_family()
      .make_kernel({.shared = standard})
      ->log_tails(std::array{0.0}, {}, {lower, upper});
  return model.get_observation_count() * std::exp(std::min(lower[0], upper[0]));
}

}  // namespace

double compute_curvature_ratio(const OptimizationProblem& optimization, const Vector& x,
                               const BlockArrowheadMatrix& bread) {
  const ParameterMap& parameter_map = optimization.get_parameter_map();
  const Regression& model = optimization.get_model();
  const std::size_t lead = optimization.info().primary_parameter();
  const SparseVector intercept = parameter_map.get_intercept_direction(lead);
  if (parameter_map.get_preliminary_fit().linear_fits.empty() || intercept.empty() ||
      parameter_map.get_settings().is_fixed(lead)) {
    return 1;
  }
  const auto coefficient_count =
      static_cast<double>(model.get_predictor_model().get_predictors()[lead].size());
  if (count_short_side_rows(optimization, x) < coefficient_count) return 0;
  const double shift = parameter_map.get_preliminary_fit().linear_fits.front().scale_estimate *
                       std::sqrt(coefficient_count / model.get_observation_count());
  Vector step(x.size());
  for (const auto& [variable, weight] : intercept) step[variable] = shift * weight;
  double decrease = 2 * model.compute_value(x);
  for (const double sign : {-1.0, 1.0}) {
    Vector shifted = x;
    arrays::add_multiple(sign, step, shifted);
    decrease -= model.compute_value(shifted);
  }
  return decrease / compute_quadratic_form(bread, step);
}

}  // namespace skewfit
