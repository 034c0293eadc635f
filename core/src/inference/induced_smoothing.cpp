#include "inference/induced_smoothing.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "family/family.hpp"

namespace skewfit {
namespace {

// The bandwidth and the variance depend on each other, and are iterated from the asymptotic values.
constexpr int fixed_point_iterations = 3;

// Minus the expected Hessian in the location, averaged over a triangular kernel with standard
// deviation `bandwidth`. That is the Jeffreys divergence between two copies of the distribution
// that are the kernel's half-width apart, divided by the square of that distance.
double compute_smoothed_information(const Family& family, const ParameterVector& standard,
                                    double bandwidth) {
  const double shift = std::sqrt(6.0) * bandwidth;
  // The midpoint rule in s, where z = shift * sinh(s) / 2, with cell boundaries on both modes.
  constexpr double max_z = 100;
  const double min_step = std::asinh(2 * max_z / shift) / (tile_rows / 2.0);
  const double step = std::asinh(1.0) / std::max(std::floor(std::asinh(1.0) / min_step), 1.0);
  TileBuffer z;
  TileBuffer width;
  for (std::size_t i = 0; i < tile_rows; ++i) {
    const double growth = std::exp((static_cast<double>(i) - (tile_rows - 1) / 2.0) * step);
    z[i] = shift * (growth - 1 / growth) / 4;
    width[i] = shift * (growth + 1 / growth) / 4 * step;
  }
  const auto compute_log_densities = [&](double loc) {
    KernelPlan plan{.shared = standard};
    plan.shared[0] = loc;
    TileBuffer log_densities;
    family.make_kernel(plan)->log_density(z, {}, log_densities);
    return log_densities;
  };
  const TileBuffer left = compute_log_densities(-shift / 2);
  const TileBuffer right = compute_log_densities(shift / 2);
  double divergence = 0;
  for (std::size_t i = 0; i < tile_rows; ++i) {
    divergence += (std::exp(left[i]) - std::exp(right[i])) * (left[i] - right[i]) * width[i];
  }
  return divergence / square(shift);
}

// The fitted shapes at location 0 and scale 1. Unset if a shape has a formula.
std::optional<ParameterVector> find_standard_point(const FamilyInfo& info, const Fit& fit) {
  ParameterVector point{0, 1};
  for (std::size_t k = 2; k < info.size(); ++k) {
    const auto shape =
        std::ranges::find(fit.estimates, info.parameters[k].name, &ParameterEstimate::parameter);
    if (shape == fit.estimates.end() || !shape->term.empty()) return std::nullopt;
    point[k] = shape->value;
  }
  return point;
}

std::size_t count_location_estimates(const Fit& fit) {
  const auto is_spread = [](const ParameterEstimate& estimate) {
    return estimate.parameter == "scale" || estimate.parameter == "omega";
  };
  return std::ranges::find_if(fit.estimates, is_spread) - fit.estimates.begin();
}

std::optional<std::size_t> find_estimated_skew(const FamilyInfo& info, const Fit& fit) {
  const auto parameter = info.find(ParameterRole::skew);
  if (!parameter) return std::nullopt;
  const std::size_t index = fit.find_estimate(info.parameters[*parameter].name);
  return fit.estimates[index].std_error > 0 ? std::optional(index) : std::nullopt;
}

}  // namespace

// With information I and smoothed information A, the sandwich I / A^2 is the variance that results
// from a location score whose variance is I (1 + excess). The excess reaches the skew, and returns
// to the intercept, through their correlation.
void apply_induced_smoothing(std::string_view family_name, const Covariance& covariance, Fit& fit) {
  const std::vector<const Family*> families = list_families();
  const auto match = std::ranges::find(
      families, family_name, [](const Family* candidate) { return candidate->info().name; });
  if (match == families.end()) return;
  const Family& family = **match;
  const FamilyInfo& info = family.info();
  const auto power = info.find(ParameterRole::peak_power);
  if (!power && info.peak_power >= 2) return;
  const std::optional<ParameterVector> standard = find_standard_point(info, fit);
  if (!standard || (power && (*standard)[*power] >= 2)) return;

  const std::size_t location_count = count_location_estimates(fit);
  const auto has_error = [](const ParameterEstimate& estimate) { return estimate.std_error > 0; };
  const auto coefficient_count = static_cast<double>(
      std::ranges::count_if(std::span(fit.estimates).first(location_count), has_error));
  if (coefficient_count == 0) return;

  const Matrix information = family.information(*standard);
  const std::optional<std::size_t> skew = find_estimated_skew(info, fit);
  // The factor by which estimating the skew multiplies the variance of the intercept.
  double inflation = 1;
  if (skew) {
    const std::size_t k = *info.find(ParameterRole::skew);
    inflation = 1 / (1 - square(information(0, k)) / (information(0, 0) * information(k, k)));
  }

  double excess = 0;
  for (int iteration = 0; iteration < fixed_point_iterations; ++iteration) {
    const double mean_variance =
        ((coefficient_count - 1) * (1 + excess) + inflation * (1 + excess * inflation)) /
        (fit.observation_count * information(0, 0));
    const double smoothed =
        compute_smoothed_information(family, *standard, std::sqrt(mean_variance));
    excess = square(information(0, 0) / smoothed) - 1;
  }
  if (!(excess > 0 && excess < infinity)) return;

  for (std::size_t i = 0; i < fit.estimates.size(); ++i) {
    ParameterEstimate& estimate = fit.estimates[i];
    if (i == skew) estimate.se_multiplier *= std::sqrt(1 + excess * (inflation - 1));
    if (i >= location_count || !has_error(estimate)) continue;
    const double squared_correlation =
        skew ? square(covariance.get_scaled(i, *skew)) /
                   (covariance.get_scaled(i, i) * covariance.get_scaled(*skew, *skew))
             : 0;
    estimate.se_multiplier *= std::sqrt(1 + excess * (1 + squared_correlation * inflation));
  }
  fit.corrections.emplace_back("induced smoothing of the peak");
}

}  // namespace skewfit
