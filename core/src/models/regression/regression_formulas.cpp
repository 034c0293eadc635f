#include "models/regression/regression_formulas.hpp"

#include <algorithm>

#include "base/input_error.hpp"

namespace skewfit {
namespace {

void require_exposure_support(const FamilyInfo& info) {
  if (info.accepts_exposure()) return;
  std::vector<std::string> supported;
  for (const Family* family : list_families()) {
    if (family->info().accepts_exposure()) supported.emplace_back(family->info().name);
  }
  throw_input_error(
      "exposure is a precision weight for the families {}, but not for {}; use counts for "
      "frequency weights, sampling_weights for probability weights, or offset() in a formula",
      format_quoted_list(supported), info.name);
}

}  // namespace

void append_unique_names(const std::vector<std::string>& names, std::vector<std::string>& to) {
  for (const std::string& name : names) {
    if (std::ranges::find(to, name) == to.end()) to.push_back(name);
  }
}

RegressionFormulas RegressionFormulas::parse(const std::string& formula, const FitOptions& options,
                                             std::span<const std::string> available) {
  const Family& family = find_family(options.family);
  const FamilyInfo& info = family.info();
  if (!options.exposure.empty()) require_exposure_support(info);

  // A dot expands to the columns that no response or option uses.
  std::vector<std::string> reserved_columns{options.subset};
  for (const std::string* text :
       {&options.counts, &options.sampling_weights, &options.exposure, &options.left_censored,
        &options.right_censored, &options.interval_end, &options.truncate_below,
        &options.truncate_above}) {
    if (!text->empty())
      append_unique_names(Expression::parse(*text, available).list_columns(), reserved_columns);
  }
  for (const std::string& text : options.cluster) {
    append_unique_names(Expression::parse(text, available).list_columns(), reserved_columns);
  }

  const Formula main = Formula::parse(formula, available, reserved_columns);
  const std::optional<Expression>& response = main.get_response();
  if (!response) throw_input_error("the formula '{}' needs a response on the left of '~'", formula);
  append_unique_names(response->list_columns(), reserved_columns);

  RegressionFormulas parsed{&family, main, {}, ResponseReader(*response, options, available)};
  if (!main.is_constant()) parsed.formulas[info.primary_parameter()] = main;
  for (const auto& [name, text] : options.formulas) {
    const std::size_t k = find_parameter(info, name);
    if (k == info.primary_parameter())
      throw_input_error("the main formula already models {}, so it cannot have another formula",
                        name);
    const bool has_tilde = text.find('~') != std::string::npos;
    const Formula parameter_formula =
        Formula::parse(has_tilde ? text : "~ " + text, available, reserved_columns);
    if (parameter_formula.get_response())
      throw_input_error("the formula for {} must have nothing before '~': '{}'", name, text);
    if (parameter_formula.is_constant()) continue;
    if (info.parameters[k].must_be_shared) {
      throw_input_error("the {} of {} must be the same on every row, so it cannot have a formula",
                        name, info.name);
    }
    parsed.formulas[k] = parameter_formula;
  }
  return parsed;
}

RequiredValues RegressionFormulas::list_required_values() const {
  RequiredValues values = reader.list_required_values();
  for (const std::optional<Formula>& formula : formulas) {
    if (formula) require_predictors(*formula, values);
  }
  return values;
}

std::vector<std::string> RegressionFormulas::list_columns() const {
  std::vector<std::string> names = main.list_columns();
  for (const std::optional<Formula>& formula : formulas) {
    if (formula) append_unique_names(formula->list_columns(), names);
  }
  for (const auto& [option, expression] : reader.list_given_options())
    append_unique_names(expression.list_columns(), names);
  return names;
}

}  // namespace skewfit
