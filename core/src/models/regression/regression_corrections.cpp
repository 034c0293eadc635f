// Small-sample corrections to the asymptotic standard errors of a RegressionEstimator.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "inference/small_sample_correction.hpp"
#include "models/regression/regression_estimator.hpp"

namespace skewfit {
namespace {

// The information about the primary linear predictor is proportional to this power of the
// dispersion parameter, which is the first of the other parameters: -2 for a scale, and 1 for a
// gamma shape.
double compute_information_exponent(const Family& family, ParameterVector point) {
  const FamilyInfo& info = family.info();
  if (info.equivariance != Equivariance::scale)
    return info.equivariance == Equivariance::mean_dispersion ? -1 : -2;
  point[info.primary_parameter()] = 1;
  const double before =
      family.information(point)(info.primary_parameter(), info.primary_parameter());
  point[0] *= 2;
  return std::log2(family.information(point)(info.primary_parameter(), info.primary_parameter()) /
                   before);
}

// A higher power with a heavier tail gives nearly the same distribution, so the standard error of
// the power grows with its estimate. This makes its 95% interval symmetric in 1 / power, which
// stabilises the variance.
void correct_power_interval(const FamilyInfo& info, Fit& fit) {
  const auto k = info.find(ParameterRole::peak_power);
  const auto is_tail = [](const ParameterEstimate& e) {
    return e.link == Link::reciprocal && e.std_error > 0;
  };
  if (!k || std::ranges::none_of(fit.estimates, is_tail)) return;
  ParameterEstimate& power = fit.estimates[fit.find_estimate(info.parameters[*k].name)];
  const double relative_half_width = std::min(1.96 * power.std_error / power.value, 0.9);
  if (!(relative_half_width > 0.1)) return;
  power.shift = -std::log1p(-square(relative_half_width)) / 2;
  power.se_multiplier *= std::atanh(relative_half_width) / relative_half_width;
  fit.corrections.emplace_back("interval of power symmetric in its reciprocal");
}

}  // namespace

// With p coefficients the information is overestimated by n / (n - p), as when a normal variance is
// divided by n. With a fixed effect for each of many small groups the bias does not vanish as n
// grows (incidental parameters).
void RegressionEstimator::correct_dispersion_bias(Fit& fit) const {
  const FamilyInfo& info = get_family().info();
  const std::size_t k = info.primary_parameter() == 0 ? 1 : 0;
  ParameterEstimate& dispersion = fit.estimates[equations_[k].first];
  if (dispersion.link != Link::log || std::isnan(dispersion.std_error)) return;
  const Equation& primary = equations_[info.primary_parameter()];
  const auto coefficients = std::span(fit.estimates).subspan(primary.first, primary.size());
  const double coefficient_fraction =
      static_cast<double>(
          std::ranges::count(coefficients, Estimate::Kind::free, &ParameterEstimate::kind)) /
      fit.observation_count;
  const double shift = std::log1p(-coefficient_fraction) /
                       compute_information_exponent(get_family(), get_constant_parameters(fit));
  if (!std::isfinite(shift)) return;
  dispersion.shift = shift;
  fit.corrections.push_back(fmt::format("interval of {} centred as by REML", dispersion.name));
}

void RegressionEstimator::add_small_sample_corrections(const Covariance& /*covariance*/,
                                                       Fit& fit) const {
  const FamilyInfo& info = get_family().info();
  if (info.equivariance == Equivariance::location_scale && !has_formula_from(2)) {
    correct_power_interval(info, fit);
  }
  // Huber's equation for the scale has its own correction.
  if (method_.kind != EstimationMethod::Kind::huber && has_constant_nuisance_parameters())
    correct_dispersion_bias(fit);
}

}  // namespace skewfit
