#include "models/choice/choice_formulas.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "models/regression/regression_formulas.hpp"
#include "models/regression/response_reader.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

const Family* find_marginal_family(const std::string& name) {
  if (name == "logit" || name == "probit" || name == "pregibit") {
    throw_input_error(
        "a link is named by its family: 'logistic' is logit, 'normal' probit, 'gtl' pregibit");
  }
  const Family& family = find_family(name);
  if (family.has_log_odds_derivatives()) return &family;
  std::vector<std::string> supported_names;
  for (const Family* other : list_families()) {
    if (other->has_log_odds_derivatives()) supported_names.emplace_back(other->info().name);
  }
  throw_input_error(
      "a choice model needs a family with analytic derivatives of its tail probabilities: one of "
      "{}, not '{}'",
      format_quoted_list(supported_names), name);
}

}  // namespace

ChoiceFormulas ChoiceFormulas::parse(const ChoiceTexts& texts, RowWeights weights,
                                     std::span<const std::string> clusters,
                                     std::span<const std::string> available) {
  // A dot expands to the columns that no response or option uses.
  std::vector<std::string> reserved_columns;
  for (const std::string& by : clusters)
    append_unique_names(Expression::parse(by, available).list_columns(), reserved_columns);
  for (const EquationText& text : texts) {
    const Formula formula = Formula::parse(text.formula, available);
    if (!formula.get_response()) {
      throw_input_error("the formula '{}' needs a response on the left of '~'", text.formula);
    }
    append_unique_names(formula.get_response()->list_columns(), reserved_columns);
  }
  if (const auto& expression = weights.get_expression())
    append_unique_names(expression->list_columns(), reserved_columns);

  ChoiceFormulas parsed{.form = {find_marginal_family(texts[0].family)},
                        .weights = std::move(weights)};
  for (const EquationText& text : texts) {
    parsed.equations.push_back(Formula::parse(text.formula, available, reserved_columns));
    if (parsed.equations.size() == 1) continue;
    parsed.form.regimes.push_back({find_marginal_family(text.family), &find_copula(text.copula),
                                   parsed.form.regimes.empty() ? 1.0 : 0.0});
  }
  return parsed;
}

std::vector<std::string> ChoiceFormulas::list_columns() const {
  std::vector<std::string> names;
  for (const Formula& formula : equations) append_unique_names(formula.list_columns(), names);
  if (const auto& expression = weights.get_expression())
    append_unique_names(expression->list_columns(), names);
  return names;
}

// The treatment effect evaluates both outcome equations on every row, so it needs all their
// predictors.
RequiredValues ChoiceFormulas::list_required_values() const {
  RequiredValues values;
  require_formula(equations[0], values);
  if (const auto& expression = weights.get_expression()) values.push_back({*expression});
  const std::size_t first_outcome = values.size();
  for (const Formula& outcome : std::span(equations).subspan(1)) require_formula(outcome, values);
  for (RequiredValue& value : std::span(values).subspan(first_outcome)) {
    value.is_needed_to_fit = value.is_predictor && form.regimes.size() == 2;
  }
  return values;
}

std::optional<std::vector<std::size_t>> ChoiceFormulas::find_complete_rows(
    const Table& rows, const ChoiceReader& reader) const {
  if (form.regimes.empty() && !weights.get_expression()) return std::nullopt;
  const Array<double> chosen = reader.read_choices(rows);
  Vector is_complete(rows.rows(), 1);
  std::ranges::transform(weights.evaluate_weights(rows), is_complete.begin(),
                         [](double count) { return count > 0; });
  for (std::size_t r = 0; r < form.regimes.size(); ++r) {
    const std::vector<std::size_t> regime_rows =
        find_rows_with_choice(chosen, form.regimes[r].side);
    RequiredValues values;
    require_formula(equations[r + 1], values);
    for (const RequiredValue& value : values) {
      const std::vector<bool> is_missing = value.find_missing_rows(rows, rows.names());
      if (is_missing.empty()) continue;
      for (const std::size_t i : regime_rows) is_complete[i] = is_missing[i] ? 0 : is_complete[i];
      if (regime_rows.empty() ||
          std::ranges::any_of(regime_rows, [&](auto i) { return is_complete[i] == 1; })) {
        continue;
      }
      throw_input_error(
          "no row where '{}' is {} has all the values that its outcome equation needs; column '{}' "
          "has missing values",
          reader.get_text(), form.regimes[r].side,
          value.get_missing_name(rows, regime_rows.back()));
    }
  }
  std::vector<std::size_t> kept = find_rows_with_choice(std::move(is_complete), 1);
  if (kept.size() == rows.rows()) return std::nullopt;
  return kept;
}

std::vector<DesignSpec> ChoiceFormulas::build_design_specs(const Table& rows,
                                                           const ChoiceReader& reader) const {
  const Array<double> chosen = reader.read_choices(rows);
  check_choice_varies(chosen, reader);
  std::vector<DesignSpec> design_specs;
  for (const Formula& formula : equations) {
    const bool is_partly_observed = form.regimes.size() == 1 && !design_specs.empty();
    const Table regime_rows =
        is_partly_observed ? rows.take(find_rows_with_choice(chosen, 1)) : rows;
    design_specs.push_back(
        DesignSpec::from_data(formula, regime_rows, weights.evaluate_frequencies(regime_rows)));
  }
  return design_specs;
}

void check_choice_varies(const Array<double>& chosen, const ChoiceReader& reader) {
  const Interval range = arrays::finite_range(chosen);
  if (range.low < range.high) return;
  throw_input_error("the choice '{}' is the same on every row; both of its values must occur",
                    reader.get_text());
}

}  // namespace skewfit
