#include "models/regression/regression_estimator.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "fit/regression_fit.hpp"
#include "model/row_likelihood.hpp"
#include "models/coefficients.hpp"
#include "models/regression/regression_checks.hpp"
#include "models/regression/robust_regression.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

RegressionEstimator::DesignSpecs build_design_specs(const RegressionFormulas& formulas,
                                                    const Table& rows) {
  const Array<double> counts = formulas.reader.get_weights().evaluate_frequencies(rows);
  RegressionEstimator::DesignSpecs design_specs;
  for (std::size_t k = 0; k < design_specs.size(); ++k) {
    const std::optional<Formula>& formula = formulas.formulas[k];
    if (formula) design_specs[k] = DesignSpec::from_data(*formula, rows, counts);
  }
  return design_specs;
}

}  // namespace

const std::vector<std::string>& RegressionEstimator::list_penalty_names() {
  static const std::vector<std::string> names{"auto", "always", "never"};
  return names;
}

const std::vector<std::string>& RegressionEstimator::list_algorithm_names() {
  static const std::vector<std::string> names{"newton", "ira", "em"};
  return names;
}

RegressionEstimator::RegressionEstimator(const RegressionFormulas& formulas,
                                         const FitOptions& options, const Table& rows)
    : RegressionEstimator(formulas, options, build_design_specs(formulas, rows)) {}

RegressionEstimator::RegressionEstimator(RegressionFormulas formulas, const FitOptions& options,
                                         DesignSpecs design_specs)
    : formulas_(std::move(formulas)), criterion_(static_cast<const CriterionOptions&>(options)) {
  slant_penalty_ = static_cast<SlantPenalty>(
      require_name_index("penalty", options.penalty, list_penalty_names()));
  const auto slant = get_family().info().find(ParameterRole::slant);
  if (slant_penalty_ != SlantPenalty::when_needed && (!slant || formulas_.formulas[*slant])) {
    throw_input_error(
        "penalty applies only to a skewnormal fit whose slant is the same on every row");
  }

  algorithm_ = static_cast<Algorithm>(
      require_name_index("algorithm", options.algorithm, list_algorithm_names()));

  std::size_t first = 0;
  for (std::size_t k = 0; k < get_family().info().size(); ++k) {
    Equation& equation = equations_[k];
    equation.design_spec = std::move(design_specs[k]);
    if (equation.design_spec) equation.terms = equation.design_spec->list_column_names();
    equation.first = first;
    first += equation.size();
  }
  name_estimates();
  fix_estimates(options.fixed);

  ParameterVector fixed = RegressionProblem::nothing_fixed;
  for (std::size_t k = 0; k < get_family().info().size(); ++k) {
    if (!equations_[k].design_spec) fixed[k] = declared_.estimates[equations_[k].first].value;
  }
  method_ = EstimationMethod::parse(criterion_, get_family(), fixed);
  check_method(method_, formulas_, options);
}

void RegressionEstimator::name_estimates() {
  const FamilyInfo& info = get_family().info();
  for (std::size_t k = 0; k < info.size(); ++k) {
    const std::string parameter(info.parameters[k].name);
    if (!equations_[k].design_spec) {
      const bool is_intercept = info.parameters[k].role == ParameterRole::location;
      declared_.estimates.push_back({{parameter, is_intercept ? "(Intercept)" : "", parameter}});
    }
    for (const std::string& term : equations_[k].terms) {
      const bool omits_prefix =
          k == info.primary_parameter() &&
          std::ranges::count(info.parameters, term, &ParameterInfo::name) == 0;
      declared_.estimates.push_back(
          {{parameter, term, omits_prefix ? term : parameter + ':' + term}});
    }
  }
}

void RegressionEstimator::fix_estimates(const NamedNumbers& fixed) {
  const FamilyInfo& info = get_family().info();
  for (const auto& [name, value] : fixed) {
    for (std::size_t k = 0; k < info.size(); ++k) {
      if (!equations_[k].design_spec || name != info.parameters[k].name) continue;
      throw_input_error("{} has a formula, so it cannot be fixed; fix its coefficients by name",
                        name);
    }
    ParameterEstimate& estimate = declared_.estimates[declared_.find_estimate(name)];
    const bool is_coefficient = estimate.name != estimate.parameter;
    if (std::isnan(value) || (is_coefficient && std::isinf(value))) {
      throw_input_error("'{}' cannot be fixed at {}", name, value);
    }
    estimate.value = value;
  }
}

ParameterVector RegressionEstimator::get_constant_parameters(const Fit& fit) const {
  ParameterVector point{};
  for (std::size_t k = 0; k < get_family().info().size(); ++k) {
    if (!equations_[k].design_spec) point[k] = fit.estimates[equations_[k].first].value;
  }
  return point;
}

bool RegressionEstimator::has_formula_from(std::size_t parameter) const {
  return std::ranges::any_of(
      std::span(equations_).subspan(parameter),
      [](const Equation& equation) { return equation.design_spec.has_value(); });
}

bool RegressionEstimator::has_constant_nuisance_parameters() const {
  return std::ranges::none_of(equations_, [&](const Equation& equation) {
    return equation.design_spec &&
           &equation != &equations_[get_family().info().primary_parameter()];
  });
}

// A value for each estimate: NaN unless it is fixed.
Vector RegressionEstimator::get_fixed_values(const Refit& refit) const {
  Vector fixed = declared_.get_values();
  if (refit.fixed_estimate) fixed[refit.fixed_estimate->first] = refit.fixed_estimate->second;
  return fixed;
}

bool RegressionEstimator::is_in_offset(std::size_t estimate, ConstSpan fixed) const {
  const ParameterEstimate& declared = declared_.estimates[estimate];
  return !std::isnan(fixed[estimate]) && declared.name != declared.parameter;
}

RegressionProblem RegressionEstimator::build_unchecked_problem(const Table& rows,
                                                               const Refit& refit) const {
  RegressionProblem problem{.family = &get_family(),
                            .response = formulas_.reader.read(rows),
                            .counts = refit.counts.empty() ? evaluate_counts(rows) : refit.counts,
                            .slant_penalty = slant_penalty_,
                            .algorithm = algorithm_,
                            .execution = refit.execution};
  const Vector fixed = get_fixed_values(refit);
  for (std::size_t k = 0; k < get_family().info().size(); ++k) {
    const Equation& equation = equations_[k];
    if (equation.design_spec) {
      problem.designs[k] =
          move_fixed_to_offset(equation.design_spec->build_design(rows),
                               ConstSpan(fixed).subspan(equation.first, equation.size()));
    } else {
      problem.fixed[k] = fixed[equation.first];
    }
  }
  if (refit.simulate) {
    if (!problem.response.is_complete() || !problem.counts.empty()) {
      throw_input_error(
          "a response with counts, sampling_weights, censoring or truncation cannot be simulated");
    }
    Vector y(rows.rows());
    predict_distributions(rows, refit.warm_start)
        .sample(refit.simulate->seed, y, refit.simulate->replicate);
    problem.response.y = std::move(y);
  }
  if (refit.edit_response) {
    Vector y(problem.response.y.begin(), problem.response.y.end());
    refit.edit_response(y);
    problem.response.y = std::move(y);
  }
  return problem;
}

RegressionProblem RegressionEstimator::build_problem(const Table& rows, const Refit& refit) const {
  RegressionProblem regression_problem = build_unchecked_problem(rows, refit);
  check_problem(regression_problem, rows, formulas_.reader.response().get_text());
  return regression_problem;
}

Fit RegressionEstimator::fit(const Table& rows, const Refit& refit) const {
  const Vector fixed = get_fixed_values(refit);
  Vector warm_start;
  for (std::size_t i = 0; i < refit.warm_start.size(); ++i) {
    if (!is_in_offset(i, fixed)) warm_start.push_back(refit.warm_start[i]);
  }

  const RegressionProblem regression_problem = build_problem(rows, refit);
  Fit fit = method_.kind == EstimationMethod::Kind::ml
                ? fit_regression(regression_problem, warm_start)
                : fit_robustly(regression_problem, method_);
  formulas_.reader.get_weights().record_sample_size(rows, fit);
  return assign_names(std::move(fit), refit);
}

Fit RegressionEstimator::assign_names(Fit fit, const Refit& refit) const {
  const Vector fixed = get_fixed_values(refit);
  for (std::size_t i = 0; i < fixed.size(); ++i) {
    if (is_in_offset(i, fixed)) {
      const auto offset = static_cast<std::ptrdiff_t>(i);
      fit.estimates.insert(fit.estimates.begin() + offset,
                           {{.value = fixed[i], .kind = Estimate::Kind::fixed}});
      fit.covariance_inputs.estimate_gradients.emplace(
          fit.covariance_inputs.estimate_gradients.begin() + offset);
    }
    fit.estimates[i].parameter = declared_.estimates[i].parameter;
    fit.estimates[i].term = declared_.estimates[i].term;
    fit.estimates[i].name = declared_.estimates[i].name;
  }
  return fit;
}

RequiredValues RegressionEstimator::list_required_values() const {
  return formulas_.list_required_values();
}

std::optional<std::vector<std::size_t>> RegressionEstimator::find_usable_rows(
    const Table& rows) const {
  return formulas_.reader.find_usable_rows(rows);
}

Array<double> RegressionEstimator::evaluate_counts(const Table& rows) const {
  return formulas_.reader.evaluate_counts(rows);
}

std::vector<std::string> RegressionEstimator::list_centre_columns() const {
  std::vector<std::string> names;
  for (const Equation& equation : equations_) {
    if (equation.design_spec) append_unique_names(equation.design_spec->list_columns(), names);
  }
  return names;
}

std::vector<std::string> RegressionEstimator::list_predictor_columns() const {
  std::vector<std::string> names = list_centre_columns();
  if (const auto& exposure = formulas_.reader.get_exposure())
    append_unique_names(exposure->list_columns(), names);
  return names;
}

Outcomes RegressionEstimator::compute_outcomes(const Table& rows, ConstSpan estimates) const {
  return {formulas_.reader.read(rows), evaluate_counts(rows),
          predict_distributions(rows, estimates)};
}

Vector RegressionEstimator::compute_row_logliks(const Table& rows, ConstSpan estimates) const {
  const Outcomes fitted = compute_outcomes(rows, estimates);
  const auto parameters = fitted.distributions.parameters();
  KernelPlan plan{.row_count = rows.rows()};
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    plan.shared[k] = parameters[k].second.size() == 1 ? parameters[k].second[0] : not_a_number;
  }
  const RowLikelihood likelihood(get_family(), plan, fitted.response, {});
  Vector terms(rows.rows());
  for (std::size_t first = 0; first < terms.size(); first += tile_rows) {
    ParameterPointers slots{};
    for (std::size_t k = 0; k < parameters.size(); ++k) {
      if (plan.is_varying(k)) slots[k] = parameters[k].second.data() + first;
    }
    const RowRange tile{first, std::min(tile_rows, terms.size() - first)};
    likelihood.compute_values(tile, slots, MutableSpan(terms).subspan(first, tile.count));
  }
  return terms;
}

}  // namespace skewfit
