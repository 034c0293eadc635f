#include "fit/start_generator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The mean, and the standardised moments about it.
std::pair<double, ResidualMoments> compute_residual_moments(ConstSpan values, ConstSpan counts) {
  const double n = counts.empty() ? static_cast<double>(values.size()) : arrays::sum(counts);
  const double mean = (counts.empty() ? arrays::sum(values) : arrays::dot(values, counts)) / n;
  const double sd = std::sqrt(arrays::sum_of_squares(values, mean, counts) / n);
  if (!(sd > 0 && sd < infinity)) return {mean, {}};
  double third = 0;
  double fourth = 0;
  for (std::size_t first = 0; first < values.size(); first += tile_rows) {
    const RowRange rows{first, std::min(tile_rows, values.size() - first)};
    TileBuffer z_strip;
    TileBuffer cube_strip;
    const MutableSpan z = z_strip.first(rows.count);
    const MutableSpan cube = cube_strip.first(rows.count);
    arrays::standardise(rows.slice(values), mean, 1 / sd, z);
    arrays::multiply(z, z, cube);
    arrays::multiply(cube, z, cube);
    if (!counts.empty()) arrays::multiply(cube, rows.slice(counts), cube);
    third += arrays::sum(cube);
    fourth += arrays::dot(cube, z);
  }
  return {mean, {sd, third / n, fourth / n - 3}};
}

// The median and SampleSummary::estimate_scale of the distribution with loc 0 and scale 1, on the
// log scale for a positive family.
std::pair<double, double> compute_median_and_scale(const Family& family,
                                                   const ParameterVector& standard) {
  constexpr double log_quarter = -2 * std::numbers::ln2;
  const std::array<double, 3> lower{log_quarter, -std::numbers::ln2, std::log(0.75)};
  const std::array<double, 3> upper{lower[2], lower[1], lower[0]};
  std::array<double, 3> quartiles{};
  family.make_kernel({.shared = standard, .row_count = 3})->quantile({lower, upper}, {}, quartiles);
  if (family.info().equivariance != Equivariance::location_scale) arrays::log(quartiles, quartiles);
  return {quartiles[1], (quartiles[2] - quartiles[0]) / 1.349};
}

}  // namespace

StartGenerator::StartGenerator(const OptimizationProblem& optimization)
    : optimization_(optimization), parameter_map_(optimization.get_parameter_map()) {
  const Regression& model = optimization.get_model();
  const FamilyInfo& info = optimization.info();
  if (const Vector& residuals = parameter_map_.get_preliminary_fit().residuals;
      !residuals.empty()) {
    std::tie(mean_, residual_moments_) =
        compute_residual_moments(residuals, parameter_map_.get_problem().counts);
  } else if (info.equivariance != Equivariance::mean_dispersion) {
    Vector values(model.get_predictor_model().get_row_count());
    arrays::standardise(model.get_response().y, model.get_units().origin,
                        1 / model.get_units().unit, values);
    if (info.equivariance != Equivariance::location_scale) arrays::log(values, values);
    std::tie(mean_, residual_moments_) =
        compute_residual_moments(values, model.get_predictor_model().get_counts());
  }

  const auto power = info.find(ParameterRole::variance_power);
  const bool has_zeros = power && arrays::finite_range(model.get_response().y).low == 0;
  for (ParameterVector shapes : model.get_family().get_starting_values(residual_moments_)) {
    if (has_zeros && shapes[*power] >= 2) shapes[*power] = 1.5;
    for (std::size_t k = 0; k < info.size(); ++k) {
      // A shape has a working unit only if exposure scales it, and then its link is the logarithm.
      if (parameter_map_.get_problem().is_fixed(k))
        shapes[k] =
            parameter_map_.get_problem().fixed[k] / std::exp(parameter_map_.get_units(k).origin);
      if (!is_shape(info.parameters[k].role)) shapes[k] = 0;
    }
    if (std::ranges::count(shapes_, shapes) == 0) shapes_.push_back(shapes);
  }
}

std::vector<ParameterVector> StartGenerator::list_extreme_shapes(bool rows_are_few) const {
  const FamilyInfo& info = optimization_.info();
  std::vector<ParameterVector> all = {shapes_.front()};
  const auto vary = [&](std::optional<std::size_t> k, std::initializer_list<double> values) {
    for (std::size_t i = 0, count = k ? all.size() : 0; i < count; ++i) {
      for (const double value : values) {
        all.push_back(all[i]);
        all.back()[*k] = value;
      }
    }
  };
  // A sample is scanned along its location instead.
  if (!optimization_.get_model().is_iid_sample()) {
    rows_are_few
        ? vary(optimization_.find_free_parameter(ParameterRole::skew), {-0.8, -0.4, 0.4, 0.8})
        : vary(optimization_.find_free_parameter(ParameterRole::skew), {-0.7, 0.7});
  }
  if (rows_are_few && !parameter_map_.can_fit_many_rows()) {
    const auto power = optimization_.find_free_parameter(ParameterRole::peak_power);
    const auto tail = optimization_.find_free_parameter(ParameterRole::shape);
    vary(power, {50, 0.6});
    vary(optimization_.find_free_parameter(ParameterRole::slant), {-10, 10});
    vary(optimization_.find_free_parameter(ParameterRole::variance_power), {1.05});
    // No tails at all, and tails so heavy that the peak may fit only some of the rows.
    if (tail && info.parameters[*tail].coordinate == Coordinate::reciprocal) {
      const auto k = info.find(ParameterRole::peak_power);
      const auto over_power = [&](const ParameterVector& shapes) { return k ? 1 / shapes[*k] : 1; };
      const double usual_index = all.front()[*tail] / over_power(all.front());
      for (ParameterVector& shapes : all) shapes[*tail] = usual_index;
      vary(tail, {infinity, 0.6});
      for (ParameterVector& shapes : all) shapes[*tail] *= over_power(shapes);
    }
  }
  all.erase(all.begin());
  return all;
}

std::size_t StartGenerator::get_variant_count() const {
  if (optimization_.info().equivariance != Equivariance::mean_dispersion)
    return parameter_map_.get_preliminary_fit().linear_fits.size();
  // A dispersion that may be 0 adds to a variation that the distribution has anyway, so it may be
  // far less than the data suggest.
  const auto dispersion = optimization_.find_free_parameter(ParameterRole::dispersion);
  return dispersion && optimization_.info().parameters[*dispersion].domain.includes_low ? 3 : 1;
}

Vector StartGenerator::make_start(const ParameterVector& shapes, std::size_t variant) const {
  const FamilyInfo& info = optimization_.info();
  Vector x = parameter_map_.make_initial_point();
  for (std::size_t k = 0; k < info.size(); ++k) {
    if (!is_shape(info.parameters[k].role)) continue;
    const double index = apply_link(optimization_.get_model().get_link(k), shapes[k]);
    parameter_map_.shift_predictor(
        k, parameter_map_.get_basis(k) ? std::clamp(index, -5.0, 5.0) : index, x);
  }
  if (info.equivariance == Equivariance::mean_dispersion) {
    match_mean_and_dispersion(shapes[2], variant, x);
  } else {
    match_spread(shapes, parameter_map_.get_preliminary_fit().linear_fits[variant], x);
  }
  return x;
}

void StartGenerator::match_spread(const ParameterVector& shapes,
                                  const PreliminaryFit::LinearFit& line, Vector& x) const {
  const Regression& model = optimization_.get_model();
  const FamilyInfo& info = optimization_.info();
  const std::size_t primary = info.primary_parameter();
  const std::size_t scale = *info.find(ParameterRole::scale);
  for (std::size_t local_index = 0; local_index < line.variables.size(); ++local_index) {
    x[model.get_predictor_model().get_variable_index(primary, local_index)] =
        line.variables[local_index];
  }

  // Match moments for families that are near normal at all shapes, and quantiles otherwise.
  ParameterVector standard = shapes;
  standard[scale] = 1;
  const bool by_moments = info.equivariance == Equivariance::location_scale &&
                          info.peak_power == 2 &&
                          (info.has_single_maximum || info.find(ParameterRole::slant)) &&
                          parameter_map_.get_preliminary_fit().linear_fits.size() == 1;
  double centre = by_moments ? mean_ : line.median;
  double spread = by_moments ? residual_moments_.sd : line.scale_estimate;
  const Moments moments = by_moments ? model.get_family().moments(standard) : Moments{};
  const auto [own_centre, own_spread] =
      by_moments ? std::pair(moments.mean, std::sqrt(moments.variance))
                 : compute_median_and_scale(model.get_family(), standard);
  if (info.equivariance == Equivariance::scale) {
    parameter_map_.shift_predictor(primary, centre - own_centre, x);
    return;
  }

  const bool is_pinned = parameter_map_.get_problem().is_fixed(primary);
  const bool can_shift = !is_pinned && !parameter_map_.get_intercept_direction(primary).empty();
  if (is_pinned) centre -= x[model.get_variable_index(primary)];
  if (!can_shift) spread = std::hypot(spread, centre);
  const double width = parameter_map_.get_problem().is_fixed(scale)
                           ? std::exp(x[model.get_variable_index(scale)])
                           : (spread > 0 ? spread : 1) / own_spread;
  parameter_map_.shift_predictor(scale, std::log(width), x);
  if (can_shift) parameter_map_.shift_predictor(primary, centre - width * own_centre, x);
}

// Every row starts at the overall rate. The dispersion is Pearson's, unless there are zeros: their
// share is exp(-mean^(2 - power) / ((2 - power) dispersion)), which outliers do not move.
void StartGenerator::match_mean_and_dispersion(double power, std::size_t variant, Vector& x) const {
  const Regression& model = optimization_.get_model();
  const LinearPredictorModel& indices = model.get_predictor_model();
  const ConstSpan y = model.get_response().y;
  const ConstSpan factor = model.get_response().dispersion_factor;
  const ConstSpan offset = indices.get_predictors()[0].offset;

  double observed = 0;
  double expected = 0;
  double squares = 0;
  double exposure = 0;
  double zeros = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double count = indices.get_counts().empty() ? 1 : indices.get_counts()[i];
    const double weight = factor.empty() ? count : count / factor[i];
    const double value = model.to_working_units(y[i]);
    observed += weight * value;
    squares += weight * square(value);
    expected += offset.empty() ? weight : weight * std::exp(offset[i] - offset[0]);
    exposure += weight;
    zeros += y[i] == 0 ? count : 0;
  }
  const double n = model.get_observation_count();
  const double mean = observed > 0 ? observed / exposure : std::sqrt(squares / exposure);
  const double level = std::log(mean * exposure / expected) - (offset.empty() ? 0 : offset[0]);
  parameter_map_.shift_predictor(0, level - indices.get_predictors()[0].base, x);

  const double variance = std::max(squares - observed * mean, 1e-12 * squares) / n;
  const bool by_zeros = zeros > 0.05 * n && power > 1 && power < 2;
  const double dispersion =
      by_zeros ? exposure / n * std::pow(mean, 2 - power) / ((power - 2) * std::log(zeros / n))
               : variance / std::pow(mean, power);
  parameter_map_.shift_predictor(1, std::log(dispersion) - 2.5 * static_cast<double>(variant), x);
}

}  // namespace skewfit
