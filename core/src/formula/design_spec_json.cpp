// A DesignSpec is saved as its formula's text and the Coding of each variable.

#include <nlohmann/json.hpp>
#include <utility>

#include "base/input_error.hpp"
#include "base/saved_values.hpp"
#include "formula/coding.hpp"
#include "formula/design_spec.hpp"
#include "formula/terms.hpp"

namespace skewfit {
namespace {

using nlohmann::json;
using notation::Coding;
using Form = notation::Variable::Form;

json save_coding(const notation::Variable& variable, const Coding& coding) {
  json saved = {{"name", save_text(variable.name)}};
  if (coding.is_factor()) {
    saved["levels"] = save_texts(coding.levels);
  } else if (variable.form == Form::polynomial) {
    saved["centres"] = coding.polynomials.centres;
    saved["norms"] = coding.polynomials.norms;
  } else if (variable.form == Form::spline) {
    saved["low"] = coding.splines.boundary.low;
    saved["high"] = coding.splines.boundary.high;
    saved["knots"] = coding.splines.knots;
  }
  return saved;
}

Coding load_coding(const notation::Variable& variable, const json& saved) {
  Coding coding;
  if (saved.contains("levels")) {
    coding.levels = load_texts(saved.at("levels"));
  } else if (variable.form == Form::polynomial) {
    saved.at("centres").get_to(coding.polynomials.centres);
    saved.at("norms").get_to(coding.polynomials.norms);
  } else if (variable.form == Form::spline) {
    saved.at("low").get_to(coding.splines.boundary.low);
    saved.at("high").get_to(coding.splines.boundary.high);
    saved.at("knots").get_to(coding.splines.knots);
  }
  if (load_text(saved.at("name")) != variable.name || !coding.is_valid_for(variable)) {
    throw_input_error("the saved coding of '{}' does not match the variable", variable.name);
  }
  return coding;
}

}  // namespace

void DesignSpec::to_json(json& saved) const {
  json variables = json::array();
  for (std::size_t v = 0; v < codings_->size(); ++v) {
    variables.push_back(save_coding(formula_.terms_->variables[v], (*codings_)[v]));
  }
  saved = {{"formula", save_text(formula_.get_text())},
           {"columns", save_texts(formula_.list_columns())},
           {"variables", std::move(variables)}};
}

DesignSpec DesignSpec::from_json(const json& saved) try {
  Formula formula = Formula::parse(load_text(saved.at("formula")), load_texts(saved.at("columns")));
  const std::vector<notation::Variable>& variables = formula.terms_->variables;
  const json& entries = saved.at("variables");
  if (entries.size() != variables.size()) {
    throw_input_error("it has {} variables, but {} entries for them", variables.size(),
                      entries.size());
  }
  std::vector<Coding> codings;
  codings.reserve(variables.size());
  for (std::size_t v = 0; v < variables.size(); ++v) {
    codings.push_back(load_coding(variables[v], entries.at(v)));
  }
  return {std::move(formula), std::move(codings)};
} catch (const json::exception& error) {
  throw_input_error("the saved formula is damaged: {}", error.what());
} catch (const InputError& error) {
  throw_input_error("the saved formula is damaged: {}", error.what());
}

}  // namespace skewfit
