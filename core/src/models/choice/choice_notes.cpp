// The description, notes and derived tables of a ChoiceEstimator.

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "model/basis.hpp"
#include "models/aliases.hpp"
#include "models/choice/choice_estimator.hpp"
#include "models/choice/marginal_effects.hpp"
#include "models/coefficients.hpp"
#include "simd/arrays.hpp"

namespace skewfit {

ModelDescription ChoiceEstimator::describe_model() const {
  const std::vector<Regime>& regimes = get_form().regimes;
  const std::string link(get_form().link->info().name);
  ModelDescription heading;
  if (regimes.empty()) {
    const char* name = link == "logistic" ? "Logit" : (link == "normal" ? "Probit" : "Pregibit");
    heading = {"binary", link, formulas_.equations[0].get_text(),
               fmt::format("{} model by maximum likelihood", name), "index"};
  } else {
    const bool switches = regimes.size() == 2;
    heading = {switches ? "switching" : "selection", std::string(regimes[0].family->info().name),
               formulas_.equations[1].get_text(),
               fmt::format("{} by maximum likelihood",
                           switches ? "Switching regression" : "Sample selection model"),
               "loc"};
    for (std::size_t r = 0; r < regimes.size(); ++r) {
      if (r > 0) heading.details.emplace_back("Unselected", formulas_.equations[r + 1].get_text());
      heading.details.emplace_back(
          "Error", fmt::format("{}, with the {} copula", regimes[r].family->info().name,
                               regimes[r].copula->name));
    }
    heading.details.emplace_back("Selection", formulas_.equations[0].get_text());
    heading.details.emplace_back("Error", link);
  }
  if (const auto& expression = formulas_.weights.get_expression()) {
    heading.details.emplace_back(has_sampling_weights() ? "Sampling weights" : "Counts",
                                 expression->get_text());
  }
  return heading;
}

// The threshold of the standardised error term is center - spread * index.
void ChoiceEstimator::add_canonical_coefficients(const Covariance& covariance, Fit& fit) const {
  const Vector estimates = fit.get_values();
  const ChoiceLink link = make_link(estimates);
  DerivedEstimates canonical(fit, covariance);
  const auto add = [&](const std::string& term, std::optional<std::size_t> i) {
    const double coefficient = i ? estimates[*i] : 0;
    const double shift = term == "(Intercept)" ? 1 : 0;
    Vector gradient(estimates.size());
    if (i) gradient[*i] = link.get_spread().value;
    for (std::size_t k = 1; k < link.get_variable_count(); ++k) {
      gradient[estimate_offsets_[k]] =
          link.get_spread().gradient[k] * coefficient - shift * link.get_center().gradient[k];
    }
    canonical.add(term, link.get_spread().value * coefficient - shift * link.get_center().value,
                  gradient);
  };
  if (!formulas_.equations[0].has_intercept()) add("(Intercept)", std::nullopt);
  for (std::size_t i = 0; i < estimate_offsets_[1]; ++i) add(fit.estimates[i].term, i);
  fit.tables.emplace_back("canonical_coefficients", canonical.to_table());
  const double anchor = get_form().anchor_probability;
  if (!std::isnan(anchor)) fit.statistics.emplace_back("anchor_probability", anchor);
  fit.notes.push_back(fmt::format(
      "The coefficients of the choice compare with a logit's: the link has the logit's {}. The "
      "canonical coefficients are for a scale of 1.",
      std::isnan(anchor) ? "median and interquartile range"
                         : fmt::format("value and slope at the observed rate, {:.4g}", anchor)));
}

void ChoiceEstimator::add_choice_effects(const Table& rows, const Covariance& covariance,
                                         Fit& fit) const {
  const Vector estimates = fit.get_values();
  DerivedEstimates effects(fit, covariance);
  const std::vector<std::string> undefined_names =
      add_marginal_effects(design_specs_[0], make_link(estimates), rows, evaluate_counts(rows),
                           slice_estimates(estimates, 0, get_form().get_regime_offset(0)),
                           get_form().regimes.empty() ? "" : "selection:", effects);
  if (!undefined_names.empty()) {
    fit.notes.push_back(fmt::format(
        "There is no marginal effect of {}, because on some rows a term has no finite "
        "derivative, as for a square root at 0. Compare predictions at two values instead.",
        format_quoted_list(undefined_names)));
  }
  if (const auto& names = effects.get_non_estimable_names(); !names.empty()) {
    fit.notes.push_back(fmt::format(
        "There is no marginal effect of {}, because it needs an aliased coefficient, such as that "
        "of an empty interaction cell.",
        format_quoted_list(names)));
  }
  if (!effects.empty()) fit.tables.emplace_back("marginal_effects", effects.to_table());
}

void ChoiceEstimator::correct_for_selection(const Covariance& covariance, Fit& fit) const {
  if (copula_selection_) add_selection_variance(*copula_selection_, covariance, fit);
}

void ChoiceEstimator::add_kendall_tau(const Covariance& covariance, Fit& fit) const {
  DerivedEstimates taus(fit, covariance);
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    const auto parameter = get_form().get_theta_index(r);
    if (!parameter) continue;
    const Copula& copula = *get_form().regimes[r].copula;
    const ParameterEstimate& theta = fit.estimates[estimate_offsets_[*parameter]];
    Vector gradient(fit.estimates.size());
    constexpr double step = 1e-6;
    gradient[estimate_offsets_[*parameter]] =
        std::isnan(theta.std_error)
            ? not_a_number
            : (copula.kendall_tau(theta.value + step) - copula.kendall_tau(theta.value - step)) /
                  (2 * step);
    const auto& [name, tau] =
        fit.statistics.emplace_back(get_regime_prefix(r) + "tau", copula.kendall_tau(theta.value));
    taus.add(name, tau, gradient);
  }
  if (!taus.empty()) fit.tables.emplace_back("kendall_tau", taus.to_table());
}

void ChoiceEstimator::add_treatment_effect(const Table& rows, const Covariance& covariance,
                                           Fit& fit) const {
  const Vector estimates = fit.get_values();
  Vector row_weights(rows.rows(), 1 / fit.observation_count);
  if (formulas_.weights.get_expression())
    arrays::multiply(row_weights, evaluate_counts(rows), row_weights);
  double effect = 0;
  Vector gradient(estimates.size());
  for (std::size_t r = 0; r < 2; ++r) {
    const std::size_t loc = get_form().get_regime_offset(r);
    const Design design = design_specs_[r + 1].build_design(rows);
    // The effect is not identified if a coefficient is aliased within its regime but not over all
    // rows.
    const Basis all_rows_basis(design, {}, {.threads = 1});
    for (std::size_t column = 0; column < design.names.size(); ++column) {
      if (!std::isnan(estimates[estimate_offsets_[loc] + column]) ||
          all_rows_basis.is_aliased(column))
        continue;
      fit.warnings.push_back(
          fmt::format("There is no average treatment effect, because '{}' is aliased on the rows "
                      "of its regime.",
                      fit.estimates[estimate_offsets_[loc] + column].name));
      return;
    }
    const double sign = r == 0 ? 1 : -1;
    effect +=
        sign * (arrays::dot(row_weights, evaluate_linear_predictor(
                                             design, slice_estimates(estimates, loc, loc + 1))) +
                make_regime_distribution(r, {0.0}, estimates).property("mean")[0]);
    Vector own(estimates.size());
    add_column_sums(design, 0, row_weights, MutableSpan(own).subspan(estimate_offsets_[loc]));
    for (const Sensitivity& shape : compute_error_sensitivities(r, "mean", 1, fit)) {
      own[shape.first] = shape.slope[0];
    }
    arrays::add_multiple(sign, own, gradient);
  }
  DerivedEstimates average(fit, covariance);
  average.add("ate", effect, gradient);
  fit.statistics.emplace_back("ate", effect);
  fit.tables.emplace_back("treatment_effect", average.to_table());
}

void ChoiceEstimator::check_exclusion_restriction(Fit& fit) const {
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    const auto theta = get_form().get_theta_index(r);
    if (!theta || fit.estimates[estimate_offsets_[*theta]].kind == Estimate::Kind::fixed) continue;
    const std::vector<std::string> own = design_specs_[r + 1].list_columns();
    const auto is_shared = [&](const auto& name) { return std::ranges::count(own, name) > 0; };
    if (!std::ranges::all_of(design_specs_[0].list_columns(), is_shared)) continue;
    fit.warnings.emplace_back(
        "Every variable of the selection equation is also in an outcome equation, so only the "
        "assumed error distributions identify the dependence. Add an exclusion restriction: a "
        "variable that affects the choice alone.");
    return;
  }
}

// A binary model tests its link's shapes, and the others their dependence.
std::vector<std::size_t> ChoiceEstimator::list_restricted_estimates(const Test& /*test*/) const {
  std::vector<std::size_t> restricted;
  for (std::size_t k = 1; get_form().regimes.empty() && k < get_form().size(); ++k) {
    restricted.push_back(estimate_offsets_[k]);
  }
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    if (const auto theta = get_form().get_theta_index(r))
      restricted.push_back(estimate_offsets_[*theta]);
  }
  return restricted;
}

void ChoiceEstimator::annotate_fit(const Table& rows, const Covariance& covariance,
                                   Fit& fit) const {
  warn_of_aliases(fit);
  if (reader_.levels().size() == 2) {
    fit.notes.push_back(fmt::format("The choice is 1 where {} is '{}', and 0 where it is '{}'.",
                                    reader_.get_text(), reader_.levels()[1], reader_.levels()[0]));
  }
  if (!is_usable(fit.status)) return;
  record_aliases(design_specs_[0], rows, 0, fit);
  for (std::size_t r = 0; r < get_form().regimes.size() && has_aliases(fit); ++r) {
    const Table regime_rows =
        rows.take(find_rows_with_choice(reader_.read_choices(rows), get_form().regimes[r].side));
    record_aliases(design_specs_[r + 1], regime_rows,
                   estimate_offsets_[get_primary_parameter(r + 1)], fit);
  }
  add_choice_effects(rows, covariance, fit);
  if (copula_selection_) correct_independence_test(*copula_selection_, fit);
  if (!get_form().regimes.empty()) {
    const Array<double> chosen = reader_.read_choices(rows);
    const Array<double> frequencies = formulas_.weights.evaluate_frequencies(rows);
    fit.statistics.emplace_back(
        "selected", frequencies.empty() ? arrays::sum(chosen) : arrays::dot(chosen, frequencies));
    check_exclusion_restriction(fit);
    add_kendall_tau(covariance, fit);
  }
  if (get_form().regimes.size() == 2) add_treatment_effect(rows, covariance, fit);
  if (get_form().get_regime_offset(0) > 1) add_canonical_coefficients(covariance, fit);
}

}  // namespace skewfit
