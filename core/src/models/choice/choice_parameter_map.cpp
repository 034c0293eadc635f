#include "models/choice/choice_parameter_map.hpp"

#include <cmath>

#include "simd/arrays.hpp"

namespace skewfit {

ChoiceParameterMap::ChoiceParameterMap(ChoiceProblem problem, const std::vector<Units>& units)
    : problem_(std::move(problem)),
      links_(get_form().list_links()),
      units_(links_.size()),
      bases_(links_.size()),
      offsets_{0} {
  std::vector<Predictor> predictors(links_.size(), Predictor::constant());
  for (std::size_t k = 0; k < links_.size(); ++k) {
    const auto& [design, fixed] = problem_.parameters[k];
    if (design) bases_[k].emplace(*design, Array<double>(), problem_.execution);
    if (!std::isnan(fixed)) fixed_mask_ |= 1U << k;
    offsets_.push_back(offsets_.back() + (design ? design->names.size() : 1));
  }
  predictors[0] = bases_[0]->make_predictor();

  const Array<double>& chosen = problem_.chosen;
  Vector y(units.empty() ? 0 : chosen.size());
  for (std::size_t r = 0; r < units.size(); ++r) {
    const std::size_t loc = get_form().get_regime_offset(r);
    units_[loc] = units[r];
    units_[loc + 1].origin = std::log(units[r].unit);
    // A row of the other regime has weight 0 here, so it can use any row of this design as a
    // placeholder.
    std::vector<std::size_t> own_row(chosen.size());
    for (std::size_t i = 0, next = 0; i < chosen.size(); ++i) {
      if (chosen[i] != get_form().regimes[r].side) continue;
      y[i] = (problem_.outcomes[r][next] - units[r].origin) / units[r].unit;
      own_row[i] = next++;
    }
    predictors[loc] = bases_[loc]->make_predictor(units[r]).select_rows(own_row);
    const double seen = problem_.counts.empty() ? static_cast<double>(problem_.outcomes[r].size())
                                                : arrays::sum(problem_.get_regime_counts(r));
    loglik_shift_ -= seen * std::log(units[r].unit);
  }
  model_ = {get_form(),
            LinearPredictorModel(std::move(predictors), chosen.size(), problem_.counts,
                                 problem_.execution),
            chosen, std::move(y)};
}

Vector ChoiceParameterMap::to_variables(ConstSpan estimates) const {
  Vector x(model_->indices.size());
  for (std::size_t k = 0; k < links_.size(); ++k) {
    if (const std::optional<Basis>& basis = bases_[k]) {
      const Vector block_variables = basis->to_variables(estimates.subspan(offsets_[k]), units_[k]);
      for (std::size_t j = 0; j < block_variables.size(); ++j)
        x[model_->indices.get_variable_index(k, j)] = block_variables[j];
    } else {
      const double value = is_fixed(k) ? problem_.parameters[k].fixed : estimates[offsets_[k]];
      x[get_variable_index(k)] = apply_link(links_[k], value) - units_[k].origin;
    }
  }
  return x;
}

ParameterEstimate ChoiceParameterMap::make_constant_estimate(std::size_t parameter,
                                                             double index) const {
  ParameterEstimate estimate{
      {.value = apply_inverse_link(links_[parameter], index + units_[parameter].origin)},
      links_[parameter]};
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    const Domain& domain = get_form().regimes[r].copula->family->domain;
    if (parameter == get_form().get_theta_index(r)) estimate.range = {domain.low, domain.high};
    if (parameter == get_form().get_regime_offset(r) + 1) estimate.range.low = 0;
  }
  if (is_fixed(parameter)) {
    estimate.kind = Estimate::Kind::fixed;
    estimate.value = problem_.parameters[parameter].fixed;
  }
  return estimate;
}

Fit ChoiceParameterMap::make_estimates(ConstSpan x) const {
  Fit fit{.observation_count = problem_.get_observation_count()};
  std::vector<SparseVector>& slopes = fit.covariance_inputs.estimate_gradients;
  for (std::size_t k = 0; k < links_.size(); ++k) {
    const std::optional<Basis>& basis = bases_[k];
    for (std::size_t column = 0; basis && column < basis->get_column_count(); ++column) {
      auto [value, slope] = compute_coefficient(*basis, column, units_[k], model_->indices, k, x);
      const auto kind = slope.empty() ? Estimate::Kind::aliased : Estimate::Kind::free;
      fit.estimates.push_back({{.value = value, .kind = kind}});
      slopes.push_back(std::move(slope));
    }
    if (basis) continue;
    const double value =
        fit.estimates.emplace_back(make_constant_estimate(k, x[get_variable_index(k)])).value;
    slopes.emplace_back();
    if (!is_fixed(k))
      slopes.back().emplace_back(get_variable_index(k),
                                 compute_inverse_link_derivative(links_[k], value));
  }
  for (const SparseVector& slope : slopes) fit.free_parameter_count += slope.empty() ? 0 : 1;
  return fit;
}

Coefficient compute_coefficient(const Basis& basis, std::size_t column, Units units,
                                const LinearPredictorModel& indices, std::size_t predictor,
                                ConstSpan x) {
  if (basis.is_aliased(column)) return {};
  SparseVector slope;
  for (const auto& [local_index, weight] : basis.get_weights(column)) {
    slope.emplace_back(indices.get_variable_index(predictor, local_index), weight * units.unit);
  }
  return {basis.get_shift(column, units) + evaluate(slope, x), std::move(slope)};
}

}  // namespace skewfit
