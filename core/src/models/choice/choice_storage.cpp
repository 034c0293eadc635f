// A choice model is saved as its equations, each with its distributions and its DesignSpec.

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/input_error.hpp"
#include "base/saved_values.hpp"
#include "models/choice/choice_estimator.hpp"
#include "models/loaders.hpp"

namespace skewfit {

using nlohmann::json;

void ChoiceEstimator::to_json(json& saved) const {
  saved = {{"columns", save_texts(formulas_.list_columns())},
           {"levels", save_texts(reader_.levels())},
           {"equations", json::array()}};
  if (const auto& expression = formulas_.weights.get_expression()) {
    saved[formulas_.weights.get_option_name()] = save_text(expression->get_text());
  }
  if (copula_selection_) copula_selection_->to_json(saved["copula_selection"]);
  if (!std::isnan(get_form().anchor_probability)) {
    saved["anchor_probability"] = save_number(get_form().anchor_probability);
  }
  for (std::size_t e = 0; e < design_specs_.size(); ++e) {
    json& equation = saved["equations"].emplace_back();
    equation["family"] = (e == 0 ? get_form().link : get_form().regimes[e - 1].family)->info().name;
    if (e > 0) equation["copula"] = get_form().regimes[e - 1].copula->name;
    design_specs_[e].to_json(equation["recipe"]);
  }
}

std::shared_ptr<const Estimator> load_choice(const json& saved, const Fit& fit) {
  ChoiceTexts texts;
  std::vector<DesignSpec> design_specs;
  for (const json& equation : get_array_elements(saved.at("equations"))) {
    design_specs.push_back(DesignSpec::from_json(equation.at("recipe")));
    texts.push_back({load_text(equation.at("recipe").at("formula")),
                     load_text(equation.at("family")),
                     texts.empty() ? "" : load_text(equation.at("copula"))});
  }
  std::vector<std::string> levels = load_texts(saved.at("levels"));
  if (texts.empty() || texts.size() > 3 || levels.size() == 1 || levels.size() > 2) {
    throw_input_error(
        "a model of choice has one to three equations, and a choice two levels or none");
  }
  NamedNumbers fixed;
  for (const ParameterEstimate& estimate : fit.estimates) {
    if (estimate.kind == Estimate::Kind::fixed) fixed[estimate.name] = estimate.value;
  }

  const auto load_option = [&](const char* name) {
    return saved.contains(name) ? load_text(saved.at(name)) : "";
  };
  const std::vector<std::string> columns = load_texts(saved.at("columns"));
  auto formulas = ChoiceFormulas::parse(
      texts, RowWeights(load_option("counts"), load_option("sampling_weights"), columns), {},
      columns);
  if (saved.contains("anchor_probability")) {
    const double anchor = load_number(saved.at("anchor_probability"));
    if (!(anchor > 0 && anchor < 1)) {
      throw_input_error("anchor_probability is {}, but must be between 0 and 1", anchor);
    }
    formulas.form.anchor_probability = anchor;
  }
  std::optional<CopulaSelection> copula_selection;
  if (saved.contains("copula_selection")) {
    copula_selection =
        CopulaSelection::from_json(saved.at("copula_selection"), fit.estimates.size());
  }
  auto estimator = std::make_shared<ChoiceEstimator>(
      formulas, ChoiceReader(*formulas.equations[0].get_response(), std::move(levels)),
      design_specs, fixed, std::move(copula_selection));
  if (!std::ranges::equal(estimator->get_declared_estimates(), fit.estimates, {},
                          &ParameterEstimate::name, &ParameterEstimate::name)) {
    throw_input_error("the estimates are not those of the formula '{}'", texts[0].formula);
  }
  return estimator;
}

}  // namespace skewfit
