// A regression is saved as its options and a DesignSpec for each formula.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/input_error.hpp"
#include "base/saved_values.hpp"
#include "models/loaders.hpp"
#include "models/regression/regression_estimator.hpp"

namespace skewfit {

using nlohmann::json;

namespace {

json save_criterion(const CriterionOptions& options) {
  json saved{{"name", options.criterion},
             {"raw", options.raw},
             {"contaminant", options.contaminant},
             {"contaminant_fixed", json::object()}};
  if (options.q) saved["q"] = *options.q;
  if (options.tuning) saved["tuning"] = *options.tuning;
  for (const auto& [name, value] : options.contaminant_fixed) {
    saved["contaminant_fixed"][name] = save_number(value);
  }
  return saved;
}

void load_criterion(const json& saved, CriterionOptions& options) {
  options.criterion = load_text(saved.at("name"));
  options.raw = saved.at("raw").get<bool>();
  options.contaminant = load_text(saved.at("contaminant"));
  if (saved.contains("q")) options.q = load_number(saved.at("q"));
  if (saved.contains("tuning")) options.tuning = load_number(saved.at("tuning"));
  for (const auto& [name, value] : saved.at("contaminant_fixed").get_ref<const json::object_t&>()) {
    options.contaminant_fixed[name] = load_number(value);
  }
}

}  // namespace

void RegressionEstimator::to_json(json& saved) const {
  const FamilyInfo& info = get_family().info();
  saved = {{"family", info.name},
           {"formula", save_text(formulas_.main.get_text())},
           {"columns", save_texts(formulas_.list_columns())},
           {"penalty", list_penalty_names()[static_cast<std::size_t>(slant_penalty_)]},
           {"algorithm", list_algorithm_names()[static_cast<std::size_t>(algorithm_)]},
           {"expressions", json::object()},
           {"recipes", json::object()}};
  if (method_.kind != EstimationMethod::Kind::ml) saved["criterion"] = save_criterion(criterion_);
  for (const auto& [option, expression] : formulas_.reader.list_given_options()) {
    saved["expressions"][option] = save_text(expression.get_text());
  }
  for (std::size_t k = 0; k < info.size(); ++k) {
    const std::optional<DesignSpec>& design_spec = equations_[k].design_spec;
    if (design_spec) design_spec->to_json(saved["recipes"][std::string(info.parameters[k].name)]);
  }
}

std::shared_ptr<const Estimator> load_regression(const json& saved, const Fit& fit) {
  FitOptions options;
  options.family = load_text(saved.at("family"));
  options.penalty = load_text(saved.at("penalty"));
  options.algorithm = load_text(saved.at("algorithm"));
  if (saved.contains("criterion")) load_criterion(saved.at("criterion"), options);
  const std::string formula = load_text(saved.at("formula"));
  const std::map<std::string, std::string*> expressions{
      {"counts", &options.counts},
      {"sampling_weights", &options.sampling_weights},
      {"exposure", &options.exposure},
      {"left_censored", &options.left_censored},
      {"right_censored", &options.right_censored},
      {"interval_end", &options.interval_end},
      {"truncate_below", &options.truncate_below},
      {"truncate_above", &options.truncate_above}};
  for (const auto& [name, text] : saved.at("expressions").get_ref<const json::object_t&>()) {
    if (!expressions.contains(name))
      throw_input_error("'{}' is not an option of a regression", name);
    *expressions.at(name) = load_text(text);
  }
  for (const ParameterEstimate& estimate : fit.estimates) {
    if (estimate.kind == Estimate::Kind::fixed) options.fixed[estimate.name] = estimate.value;
  }

  const FamilyInfo& info = find_family(options.family).info();
  RegressionEstimator::DesignSpecs design_specs;
  for (const auto& [name, design_spec] : saved.at("recipes").get_ref<const json::object_t&>()) {
    const std::size_t k = find_parameter(info, name);
    design_specs[k] = DesignSpec::from_json(design_spec);
    if (k != info.primary_parameter())
      options.formulas[name] = load_text(design_spec.at("formula"));
  }
  RegressionFormulas formulas =
      RegressionFormulas::parse(formula, options, load_texts(saved.at("columns")));
  for (std::size_t k = 0; k < info.size(); ++k) {
    const std::string name(info.parameters[k].name);
    const std::optional<Formula>& own = formulas.formulas[k];
    if (own.has_value() != design_specs[k].has_value() ||
        (own && own->get_text() != load_text(saved.at("recipes").at(name).at("formula")))) {
      throw_input_error("the saved recipe for {} does not match its formula", name);
    }
  }

  auto estimator = std::make_shared<RegressionEstimator>(formulas, options, design_specs);
  if (!std::ranges::equal(estimator->get_declared_estimates(), fit.estimates, {},
                          &ParameterEstimate::name, &ParameterEstimate::name)) {
    throw_input_error("the estimates are not those of the formula '{}'", formula);
  }
  return estimator;
}

}  // namespace skewfit
