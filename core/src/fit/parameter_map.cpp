#include "fit/parameter_map.hpp"

#include <cmath>

#include "model/exposure.hpp"
#include "model/least_squares.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The value of a censored row serves only the starts. One at or below the edge of a positive
// support has no logarithm, so it is replaced by a typical value.
void move_censored_values_inside(const FamilyInfo& info, Response& response) {
  if (response.censoring.empty() || info.equivariance == Equivariance::location_scale) return;
  const auto is_outside = [&](double y) {
    return info.equivariance == Equivariance::mean_dispersion ? y < 0 : y <= 0;
  };
  if (!is_outside(arrays::finite_range(response.y).low)) return;
  Vector inside(response.y.begin(), response.y.end());
  std::erase_if(inside, is_outside);
  const double typical = inside.empty() ? 1 : estimate_quantile(inside, {}, 0.5);
  Vector y(response.y.begin(), response.y.end());
  for (std::size_t row = 0; row < y.size(); ++row) {
    if (is_outside(y[row]) && !response.is_exact(row)) {
      y[row] = std::min(typical, response.censoring.high[row] / 2);
    }
  }
  response.y = std::move(y);
}

}  // namespace

ParameterMap::ParameterMap(const RegressionProblem& problem, PreliminaryFitter& fitter)
    : problem_(problem) {
  move_censored_values_inside(info(), problem_.response);
  const std::size_t size = info().size();
  Regression::Links links{};
  for (std::size_t k = 0; k < size; ++k) {
    const ParameterInfo& parameter = info().parameters[k];
    const std::optional<Design>& design = problem.designs[k];
    if (design) bases_[k].emplace(*design, problem.counts, problem.execution);
    links[k] = design ? get_formula_link(parameter) : get_constant_link(parameter);
    if (problem.is_fixed(k)) settings_ = settings_.with_fixed(k);
  }
  const Units response_units = info().equivariance == Equivariance::mean_dispersion
                                   ? choose_mean_units()
                                   : choose_residual_units(fitter);
  const double exposure_unit = compute_exposure_unit(info(), problem.response);
  for (std::size_t k = 0; k < size; ++k) {
    units_[k].origin -= info().parameters[k].exposure_exponent * std::log(exposure_unit);
  }

  std::vector<Predictor> predictors;
  predictors.reserve(size);
  for (std::size_t k = 0; k < size; ++k) {
    const std::optional<Basis>& basis = bases_[k];
    predictors.push_back(basis ? basis->make_predictor(units_[k]) : Predictor::constant());
  }
  model_.emplace(*problem.family,
                 LinearPredictorModel(std::move(predictors), problem.response.y.size(),
                                      problem.counts, problem.execution),
                 links, rescale_exposure(problem_.response, exposure_unit), response_units);
}

// Families on the positive numbers work in logarithms, where a change of unit is only a shift.
Units ParameterMap::choose_residual_units(PreliminaryFitter& fitter) {
  preliminary_fit_ = fitter(problem_, bases_[info().primary_parameter()]);
  if (info().equivariance != Equivariance::location_scale) return {};
  const double spread = preliminary_fit_.linear_fits.front().scale_estimate;
  const Units units{preliminary_fit_.origin, spread > 0 ? spread : 1};
  preliminary_fit_.rescale(units.unit);
  units_[0] = units;
  units_[1] = {std::log(units.unit), 1};
  return units;
}

// Dividing y by c divides the mean by c and the dispersion by c^(2 - power).
Units ParameterMap::choose_mean_units() {
  const ConstSpan y = problem_.response.y;
  const double mean = std::abs(arrays::sum(y)) / static_cast<double>(y.size());
  const std::optional<Basis>& dispersion = bases_[1];
  const bool can_rescale_dispersion =
      !problem_.is_fixed(1) && (!dispersion || !dispersion->get_intercept_direction().empty());
  const double power = problem_.fixed[2];
  // At power 1 the values must stay exactly on their lattice.
  if (mean == 0 || power == 1 || (std::isnan(power) && !can_rescale_dispersion)) return {};

  const double log_unit = std::log(mean);
  units_[0].origin = log_unit;
  units_[1].origin = (2 - (std::isnan(power) ? 0 : power)) * log_unit;
  dispersion_power_slope_ = std::isnan(power) ? -log_unit : 0;
  return {0, mean};
}

Vector ParameterMap::make_initial_point() const {
  Vector x(get_model().get_predictor_model().size());
  for (std::size_t k = 0; k < info().size(); ++k) {
    if (!problem_.is_fixed(k)) continue;
    const double index = apply_link(get_model().get_link(k), problem_.fixed[k]);
    x[get_model().get_variable_index(k)] = (index - units_[k].origin) * (1 / units_[k].unit);
  }
  return x;
}

bool ParameterMap::can_fit_many_rows() const {
  const LinearPredictorModel& indices = get_model().get_predictor_model();
  return 4 * indices.get_predictors()[info().primary_parameter()].size() >= indices.get_row_count();
}

SparseVector ParameterMap::get_intercept_direction(std::size_t parameter) const {
  const std::optional<Basis>& basis = bases_[parameter];
  SparseVector lift = basis ? basis->get_intercept_direction() : SparseVector{{0, 1}};
  for (auto& [variable, weight] : lift)
    variable = get_model().get_predictor_model().get_variable_index(parameter, variable);
  return lift;
}

void ParameterMap::shift_predictor(std::size_t parameter, double amount, Vector& x) const {
  if (problem_.is_fixed(parameter)) return;
  const LinearPredictorModel& indices = get_model().get_predictor_model();
  if (get_model().is_constant(parameter)) {
    x[indices.get_variable_index(parameter)] += amount;
    return;
  }
  const SparseVector move = get_intercept_direction(parameter);
  for (const auto& [variable, weight] : move) x[variable] += amount * weight;
  if (!move.empty()) return;

  Predictor columns = indices.get_predictors()[parameter];
  columns.offset = {};
  columns.base = 0;
  const LinearPredictorModel alone({std::move(columns)}, indices.get_row_count(),
                                   indices.get_counts(), indices.get_execution());
  const Vector nearest = solve_least_squares(alone, Vector(indices.get_row_count(), amount));
  for (std::size_t local_index = 0; local_index < nearest.size(); ++local_index) {
    x[indices.get_variable_index(parameter, local_index)] +=
        nearest[alone.get_variable_index(0, local_index)];
  }
}

}  // namespace skewfit
