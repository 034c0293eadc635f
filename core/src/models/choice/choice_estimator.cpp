#include "models/choice/choice_estimator.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "models/choice/choice_parameter_map.hpp"
#include "models/coefficients.hpp"
#include "models/regression/regression_checks.hpp"
#include "models/regression/regression_formulas.hpp"

namespace skewfit {
namespace {

// A fixed coefficient is moved into the offset, so the ChoiceProblem has no estimate for it.
bool is_in_offset(const ParameterEstimate& estimate, double fixed) {
  return !estimate.term.empty() && !std::isnan(fixed);
}

Vector remove_offset_coefficients(ConstSpan estimates, const std::vector<ParameterEstimate>& blank,
                                  ConstSpan fixed) {
  Vector kept;
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    if (!is_in_offset(blank[i], fixed[i])) kept.push_back(estimates[i]);
  }
  return kept;
}

}  // namespace

ChoiceEstimator::ChoiceEstimator(ChoiceFormulas formulas, ChoiceReader reader,
                                 std::vector<DesignSpec> design_specs, const NamedNumbers& fixed,
                                 std::optional<CopulaSelection> copula_selection)
    : formulas_(std::move(formulas)),
      reader_(std::move(reader)),
      design_specs_(std::move(design_specs)),
      copula_selection_(std::move(copula_selection)) {
  name_estimates();
  for (const auto& [name, value] : fixed) {
    if (!std::isfinite(value)) throw_input_error("'{}' cannot be fixed at {}", name, value);
    declared_.estimates[declared_.find_estimate(name)].value = value;
  }
  check_fixed(declared_.get_values());
}

void ChoiceEstimator::name_estimates() {
  std::vector<ParameterEstimate>& all = declared_.estimates;
  const auto add_terms = [&](std::size_t equation, const std::string& parameter) {
    estimate_offsets_.push_back(all.size());
    for (const std::string& term : design_specs_[equation].list_column_names()) {
      all.push_back({{parameter, term, parameter + ':' + term}});
    }
  };
  const auto add_constant = [&](const std::string& name) {
    estimate_offsets_.push_back(all.size());
    all.push_back({{name, "", name}});
  };
  const auto add_constants = [&](const Family& family, std::size_t from,
                                 const std::string& prefix) {
    for (const ParameterInfo& parameter : family.info().parameters.subspan(from)) {
      add_constant(prefix + std::string(parameter.name));
    }
  };

  const bool is_binary = get_form().regimes.empty();
  add_terms(0, is_binary ? "index" : "selection");
  add_constants(*get_form().link, 2, is_binary ? "" : "selection_");
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    add_terms(r + 1, r == 0 ? "loc" : "unselected");
    add_constants(*get_form().regimes[r].family, 1, get_regime_prefix(r));
    if (get_form().get_theta_index(r)) add_constant(get_regime_prefix(r) + "theta");
  }
  estimate_offsets_.push_back(all.size());

  // The main formula's terms get no prefix unless they collide with a parameter name.
  const std::size_t main = get_primary_parameter(is_binary ? 0 : 1);
  for (std::size_t i = estimate_offsets_[main]; i < estimate_offsets_[main + 1]; ++i) {
    if (std::ranges::count(all, all[i].term, &ParameterEstimate::name) +
            std::ranges::count(all, all[i].term, &ParameterEstimate::parameter) ==
        0) {
      all[i].name = all[i].term;
    }
  }
}

void ChoiceEstimator::check_fixed(ConstSpan fixed) const {
  const auto check = [&](std::size_t parameter, const Domain& domain) {
    const std::size_t i = estimate_offsets_[parameter];
    if (std::isnan(fixed[i]) || domain.contains(fixed[i])) return;
    throw_input_error("{} is fixed at {}, but must be {}", declared_.estimates[i].name, fixed[i],
                      format_domain(domain));
  };
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    check(get_form().get_regime_offset(r) + 1, positive_domain);
    if (const auto theta = get_form().get_theta_index(r))
      check(*theta, get_form().regimes[r].copula->family->domain);
  }
}

ChoiceEstimator::Responses ChoiceEstimator::read_responses(const Table& rows) const {
  Responses observed{reader_.read_choices(rows)};
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    const Expression& response = *formulas_.equations[r + 1].get_response();
    const Table regime_rows =
        rows.select(response.list_columns())
            .take(find_rows_with_choice(observed.chosen, get_form().regimes[r].side));
    observed.outcomes.push_back(evaluate_finite(response, regime_rows, "the response"));
  }
  return observed;
}

ChoiceProblem ChoiceEstimator::build_problem(const Table& rows, Responses responses,
                                             Array<double> counts, ConstSpan fixed) const {
  ChoiceProblem problem{.form = get_form(),
                        .chosen = std::move(responses.chosen),
                        .outcomes = std::move(responses.outcomes),
                        .counts = std::move(counts)};
  problem.parameters.resize(get_form().size());
  for (std::size_t i = 0; i < fixed.size(); ++i) {
    if (!is_in_offset(declared_.estimates[i], fixed[i]))
      problem.names.push_back(declared_.estimates[i].name);
  }
  for (std::size_t e = 0; e < design_specs_.size(); ++e) {
    const Table regime_rows =
        e == 0 ? rows
               : rows.take(find_rows_with_choice(problem.chosen, get_form().regimes[e - 1].side));
    const Design design = move_fixed_to_offset(
        design_specs_[e].build_design(regime_rows),
        slice_estimates(fixed, get_primary_parameter(e), get_primary_parameter(e) + 1));
    problem.parameters[get_primary_parameter(e)].design = design;
    for (std::size_t k = get_primary_parameter(e) + 1; k < get_form().get_regime_offset(e); ++k) {
      problem.parameters[k].fixed = fixed[estimate_offsets_[k]];
    }
    if (e == 0) continue;

    RegressionProblem outcome_problem{.family = get_form().regimes[e - 1].family,
                                      .response = {problem.outcomes[e - 1]},
                                      .counts = problem.get_regime_counts(e - 1),
                                      .designs = {design}};
    for (std::size_t k = 1; k < outcome_problem.family->info().size(); ++k) {
      outcome_problem.fixed[k] = problem.parameters[get_primary_parameter(e) + k].fixed;
    }
    check_problem(outcome_problem, regime_rows, formulas_.equations[e].get_response()->get_text());
  }
  return problem;
}

Fit ChoiceEstimator::fit(const Table& rows, const Refit& refit) const {
  if (refit.edit_response)
    throw_input_error(
        "this operation needs a continuous response that is observed on every row, which a binary, "
        "selection or switching model does not have");
  Vector fixed = declared_.get_values();
  if (refit.fixed_estimate) fixed[refit.fixed_estimate->first] = refit.fixed_estimate->second;
  check_fixed(fixed);
  Responses responses = refit.simulate ? simulate_responses(rows, refit.warm_start, *refit.simulate)
                                       : read_responses(rows);
  check_choice_varies(responses.chosen, reader_);

  ChoiceProblem choice_problem =
      build_problem(rows, std::move(responses),
                    refit.counts.empty() ? evaluate_counts(rows) : refit.counts, fixed);
  choice_problem.execution = refit.execution;
  Fit fit = fit_choice(choice_problem,
                       remove_offset_coefficients(refit.warm_start, declared_.estimates, fixed));
  formulas_.weights.record_sample_size(rows, fit);

  std::vector<ParameterEstimate> estimates = declared_.estimates;
  std::vector<SparseVector> slopes(estimates.size());
  for (std::size_t i = 0, source_index = 0; i < estimates.size(); ++i) {
    ParameterEstimate estimate{{.value = fixed[i], .kind = Estimate::Kind::fixed}};
    if (!is_in_offset(estimates[i], fixed[i])) {
      slopes[i] = std::move(fit.covariance_inputs.estimate_gradients[source_index]);
      if (std::isnan(fixed[i]) || is_usable(fit.status)) estimate = fit.estimates[source_index];
      ++source_index;
    }
    estimate.parameter = estimates[i].parameter;
    estimate.term = estimates[i].term;
    estimate.name = estimates[i].name;
    estimates[i] = std::move(estimate);
  }
  fit.estimates = std::move(estimates);
  fit.covariance_inputs.estimate_gradients = std::move(slopes);
  return fit;
}

RequiredValues ChoiceEstimator::list_required_values() const {
  return formulas_.list_required_values();
}

std::optional<std::vector<std::size_t>> ChoiceEstimator::find_usable_rows(const Table& rows) const {
  return formulas_.find_complete_rows(rows, reader_);
}

Vector ChoiceEstimator::compute_row_logliks(const Table& rows, ConstSpan estimates) const {
  // With every coefficient in an offset, none can be aliased on these rows.
  Vector fixed(estimates.size(), not_a_number);
  for (std::size_t i = 0; i < fixed.size(); ++i) {
    if (!declared_.estimates[i].term.empty())
      fixed[i] = std::isnan(estimates[i]) ? 0 : estimates[i];
  }
  const ChoiceParameterMap layout(build_problem(rows, read_responses(rows), {}, fixed),
                                  std::vector<Units>(get_form().regimes.size()));
  const Vector x =
      layout.to_variables(remove_offset_coefficients(estimates, declared_.estimates, fixed));
  return layout.get_model().indices.compute_row_values(x, ChoiceTerms(layout.get_model(), x));
}

Outcomes ChoiceEstimator::compute_outcomes(const Table& /*rows*/, ConstSpan /*estimates*/) const {
  throw_input_error(
      "a {} model has no single response distribution, because the response includes a binary "
      "choice; use its residuals instead",
      describe_model().model);
}

std::vector<std::string> ChoiceEstimator::list_predictor_columns() const {
  std::vector<std::string> names;
  for (const DesignSpec& design_spec : design_specs_)
    append_unique_names(design_spec.list_columns(), names);
  return names;
}

std::vector<std::string> ChoiceEstimator::list_centre_columns() const {
  return design_specs_[get_form().regimes.empty() ? 0 : 1].list_columns();
}

}  // namespace skewfit
