// The data and the parameter space of a ChoiceEstimator, for comparisons of likelihoods.

#include <fmt/core.h>

#include "inference/observed_data.hpp"
#include "models/choice/choice_estimator.hpp"
#include "models/parameter_spec.hpp"

namespace skewfit {

ObservedData ChoiceEstimator::read_observed_data(const Table& rows) const {
  ObservedData data{
      .expressions = {{get_form().regimes.empty() ? "response" : "choice", reader_.get_text()}}};
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    data.expressions.emplace(get_regime_prefix(r) + "response",
                             formulas_.equations[r + 1].get_response()->get_text());
  }
  if (const auto& weights = formulas_.weights.get_expression()) {
    data.expressions.emplace(formulas_.weights.get_option_name(), weights->get_text());
  }
  if (rows.rows() == 0) return data;
  const Responses observed = read_responses(rows);
  data.responses.push_back({observed.chosen});
  for (const Array<double>& outcome : observed.outcomes) data.responses.push_back({outcome});
  return data;
}

ParameterSpace ChoiceEstimator::build_parameter_space(const Table& rows) const {
  const Vector fixed = declared_.get_values();
  const Array<double> chosen = rows.rows() > 0 ? reader_.read_choices(rows) : Array<double>();
  const auto specify_index = [&](std::size_t equation, std::string name, const Table& own_rows) {
    return specify_formula(std::move(name), design_specs_[equation],
                           slice_estimates(fixed, get_primary_parameter(equation),
                                           get_primary_parameter(equation) + 1),
                           own_rows);
  };
  // Appends the constants that follow the parameter at index `previous` of the form.
  const auto append_constants = [&](std::size_t previous, DistributionSpec& distribution) {
    while (distribution.parameters.size() < distribution.family->info().size()) {
      const ParameterEstimate& estimate = declared_.estimates[estimate_offsets_[++previous]];
      distribution.parameters.push_back({estimate.parameter, estimate.value});
    }
  };

  // The index of the choice is the location of an error with a fixed scale.
  ParameterSpace space{
      {{get_form().link,
        {specify_index(0, get_form().regimes.empty() ? "index" : "selection", rows),
         {.name = "scale of the choice", .fixed_value = 1}}}}};
  append_constants(0, space.equations.back());
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    const Regime& regime = get_form().regimes[r];
    space.equations.push_back(
        {regime.family,
         {specify_index(r + 1, r == 0 ? "loc" : "unselected",
                        rows.take(find_rows_with_choice(chosen, regime.side)))}});
    append_constants(get_form().get_regime_offset(r), space.equations.back());
    if (const auto theta = get_form().get_theta_index(r)) {
      const ParameterEstimate& estimate = declared_.estimates[estimate_offsets_[*theta]];
      space.auxiliaries.push_back(
          {fmt::format("'{}' of the {} copula", estimate.name, regime.copula->name), estimate.name,
           estimate.value, regime.copula->family->independence});
    }
  }
  return space;
}

}  // namespace skewfit
