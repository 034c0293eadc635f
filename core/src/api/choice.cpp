#include "skewfit/choice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "api/pipeline.hpp"
#include "base/parallel.hpp"
#include "models/choice/choice_estimator.hpp"
#include "models/choice/link_anchor.hpp"

namespace skewfit {
namespace {

constexpr std::string_view best_copula = "best";

Options concatenate_options(Options specific, const Options& inherited) {
  specific.insert(specific.end(), inherited.begin(), inherited.end());
  return specific;
}

Options list_shared_options(ChoiceModelOptions& options) {
  return concatenate_options(
      {{"counts", &options.counts, "Frequency weights: how many times each row occurs"},
       {"sampling_weights", &options.sampling_weights,
        "Probability weights, with design-based standard errors"}},
      options_of(static_cast<ModelOptions&>(options)));
}

ChoiceTexts make_equation_texts(const std::string& formula, const std::string& selection_formula,
                                const SelectionOptions& options) {
  return {{selection_formula, options.selection_family}, {formula, options.family, options.copula}};
}

ChoiceTexts make_equation_texts(const std::string& formula, const std::string& selection_formula,
                                const SwitchingOptions& options) {
  const auto value_or_default = [](const std::string& specific, const std::string& other) {
    return specific.empty() ? other : specific;
  };
  ChoiceTexts texts = make_equation_texts(formula, selection_formula, SelectionOptions(options));
  texts.push_back({value_or_default(options.unselected_formula, formula),
                   value_or_default(options.unselected_family, options.family),
                   value_or_default(options.unselected_copula, options.copula)});
  return texts;
}

// `copula` is substituted in each equation whose copula is "best".
ChoiceFormulas parse_equations(ChoiceTexts texts, const ChoiceModelOptions& options,
                               std::span<const std::string> available,
                               const std::string& copula = "independence") {
  for (EquationText& text : texts) {
    if (text.copula == best_copula) text.copula = copula;
  }
  return ChoiceFormulas::parse(texts,
                               RowWeights(options.counts, options.sampling_weights, available),
                               options.cluster, available);
}

std::vector<std::string> list_equation_columns(const ChoiceTexts& texts,
                                               const ChoiceModelOptions& options,
                                               std::span<const std::string> available) {
  std::vector<std::string> formulas(texts.size());
  std::ranges::transform(texts, formulas.begin(), &EquationText::formula);
  return list_all_columns(parse_equations(texts, options, available).list_columns(), formulas,
                          options, available);
}

// Sorts by AIC. Unusable fits are listed last.
Table rank_copulas(const std::vector<Result>& fits, std::size_t regime,
                   std::vector<std::size_t>& order) {
  const auto aic = [&](std::size_t i) {
    return is_usable(fits[i].status()) ? fits[i].aic() : infinity;
  };
  order.resize(fits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, aic);
  const auto make_column = [&](const auto& get_value) {
    Vector cells;
    for (const std::size_t i : order) {
      cells.push_back(is_usable(fits[i].status()) ? get_value(fits[i], list_copulas()[i])
                                                  : not_a_number);
    }
    return cells;
  };
  const auto theta = [&](const Result& result, const Copula& copula) {
    const Fit& fit = result.state().fit;
    if (!copula.has_parameter()) return not_a_number;
    return fit.estimates[fit.find_estimate(get_regime_prefix(regime) + "theta")].value;
  };
  std::vector<std::string> names;
  std::vector<std::string> statuses;
  for (const std::size_t i : order) {
    names.push_back(list_copulas()[i].name);
    statuses.emplace_back(name_of(fits[i].status()));
  }
  Table table;
  table.add("copula", Column::text(names))
      .add("loglik", make_column([](const Result& r, const Copula&) { return r.loglik(); }))
      .add("aic", make_column([](const Result& r, const Copula&) { return r.aic(); }))
      .add("theta", make_column(theta))
      .add("tau", make_column(
                      [&](const Result& r, const Copula& c) { return c.kendall_tau(theta(r, c)); }))
      .add("status", Column::text(statuses));
  return table;
}

Result fit_equations(const Table& data, const ChoiceTexts& texts,
                     const ChoiceModelOptions& options) {
  const ChoiceFormulas formulas = parse_equations(texts, options, data.names());
  ModelFrame model_frame =
      build_model_frame(data, formulas.list_columns(), formulas.list_required_values(), options);
  const ChoiceReader reader(*formulas.equations[0].get_response(), model_frame.rows);
  const auto zero_weight_count =
      std::ranges::count(formulas.weights.evaluate_weights(model_frame.rows), 0.0);
  model_frame.keep_usable_rows(formulas.find_complete_rows(model_frame.rows, reader));
  model_frame.selection.missing +=
      std::exchange(model_frame.selection.unusable, zero_weight_count) - zero_weight_count;
  const std::vector<DesignSpec> design_specs =
      formulas.build_design_specs(model_frame.rows, reader);

  const double anchor_probability = choose_anchor_probability(formulas, design_specs[0], reader,
                                                              model_frame.rows, options.execution);

  const auto fit_with = [&](const std::string& copula, const ModelOptions& fit_options,
                            std::optional<CopulaSelection> selection = {}) {
    ChoiceFormulas model = parse_equations(texts, options, data.names(), copula);
    model.form.anchor_probability = anchor_probability;
    return build_result(std::make_shared<ChoiceEstimator>(std::move(model), reader, design_specs,
                                                          options.fixed, std::move(selection)),
                        model_frame, fit_options);
  };
  const auto auto_copula_equation = std::ranges::find(texts, best_copula, &EquationText::copula);
  if (auto_copula_equation == texts.end()) return fit_with({}, options);

  ModelOptions screening_options;
  screening_options.correction = "none";
  screening_options.execution = options.execution;
  std::vector<std::optional<Result>> copula_fits(list_copulas().size());
  parallel_for(
      copula_fits.size(), options.execution,
      [&](std::size_t i) { copula_fits[i] = fit_with(list_copulas()[i].name, screening_options); },
      "copulas");
  std::vector<Result> fits;
  fits.reserve(copula_fits.size());
  for (const std::optional<Result>& fit : copula_fits) fits.push_back(*fit);
  std::vector<std::size_t> order;
  Table ranking = rank_copulas(fits, auto_copula_equation - texts.begin() - 1, order);

  const Result& best = fits[order[0]];
  std::optional<CopulaSelection> selection;
  if (is_usable(best.status()) && options.correction != "none") {
    selection = CopulaSelection::from_fits(fits, best);
  }
  auto state = std::make_shared<Result::State>(
      fit_with(list_copulas()[order[0]].name, options, std::move(selection)).state());
  state->fit.tables.emplace_back("copulas", std::move(ranking));
  state->fit.notes.emplace_back("The copula has the lowest AIC of those in the table 'copulas'.");
  return Result(std::move(state));
}

}  // namespace

Options options_of(BinaryOptions& options) {
  return concatenate_options(
      {{"family", &options.family,
        "The link: logistic (logit), normal (probit) or gtl (estimated shape)"}},
      list_shared_options(options));
}

Options options_of(SelectionOptions& options) {
  return concatenate_options(
      {{"family", &options.family, "The outcome's error: normal, logistic or gtl"},
       {"selection_family", &options.selection_family,
        "The choice's error: normal, logistic or gtl"},
       {"copula", &options.copula,
        "independence, gaussian, frank, fgm, amh, clayton, gumbel, joe, a rotation such as "
        "clayton90, or best"}},
      list_shared_options(options));
}

Options options_of(SwitchingOptions& options) {
  return concatenate_options(
      {{"unselected_formula", &options.unselected_formula, "The formula where the choice is 0"},
       {"unselected_family", &options.unselected_family, "The family where the choice is 0"},
       {"unselected_copula", &options.unselected_copula, "The copula where the choice is 0"}},
      options_of(static_cast<SelectionOptions&>(options)));
}

std::vector<std::string> columns_for(const std::string& formula, const BinaryOptions& options,
                                     std::span<const std::string> available) {
  return list_equation_columns({{formula, options.family}}, options, available);
}

std::vector<std::string> columns_for(const std::string& formula,
                                     const std::string& selection_formula,
                                     const SelectionOptions& options,
                                     std::span<const std::string> available) {
  return list_equation_columns(make_equation_texts(formula, selection_formula, options), options,
                               available);
}

std::vector<std::string> columns_for(const std::string& formula,
                                     const std::string& selection_formula,
                                     const SwitchingOptions& options,
                                     std::span<const std::string> available) {
  return list_equation_columns(make_equation_texts(formula, selection_formula, options), options,
                               available);
}

Result binary(const Table& data, const std::string& formula, const BinaryOptions& options) {
  return fit_equations(data, {{formula, options.family}}, options);
}

Result selection(const Table& data, const std::string& formula,
                 const std::string& selection_formula, const SelectionOptions& options) {
  return fit_equations(data, make_equation_texts(formula, selection_formula, options), options);
}

Result switching(const Table& data, const std::string& formula,
                 const std::string& selection_formula, const SwitchingOptions& options) {
  return fit_equations(data, make_equation_texts(formula, selection_formula, options), options);
}

}  // namespace skewfit
