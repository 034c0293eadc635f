#include "skewfit/robustness.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "criterion/breakdown.hpp"
#include "criterion/sensitivity.hpp"
#include "inference/corrected_sandwich.hpp"
#include "inference/result_state.hpp"
#include "models/regression/robust_regression.hpp"
#include "report/text.hpp"
#include "simd/arrays.hpp"
#include "skewfit/report.hpp"

namespace skewfit {
namespace {

using FixedMask = std::bitset<max_parameter_count>;

constexpr std::size_t max_influence_values = 100'000'000;

Vector copy_matrix_column(const Matrix& matrix, std::size_t j) {
  Vector column(matrix.rows());
  for (std::size_t i = 0; i < column.size(); ++i) column[i] = matrix(i, j);
  return column;
}

Robustness compute_robustness(const Family& family, const ParameterVector& parameter_values,
                              const EstimationMethod& method, FixedMask fixed_mask, ConstSpan at) {
  const FamilyInfo& info = family.info();
  if (fixed_mask.count() == info.size())
    throw_input_error("every parameter is known, so nothing is estimated");
  for (std::size_t k = 0; k < info.size(); ++k) {
    const ParameterInfo& parameter = info.parameters[k];
    const bool is_on_boundary =
        parameter_values[k] == parameter.domain.low ||
        parameter_values[k] == parameter.domain.high ||
        (parameter.role == ParameterRole::variance_power && parameter_values[k] == 1);
    if (is_on_boundary && !fixed_mask[k]) {
      throw_input_error("{} is on the boundary of its range, so it must be treated as known",
                        parameter.name);
    }
  }
  if (info.equivariance == Equivariance::mean_dispersion && parameter_values[2] <= 1) {
    throw_input_error("the diagnostics need a power above 1, not {}", parameter_values[2]);
  }
  if (!at.empty() && std::isnan(arrays::finite_range(at).low))
    throw_input_error("at must hold finite values");

  const OutlierSensitivity sensitivity(family, parameter_values, method, fixed_mask);
  const OutlierSensitivity::InfluenceSuprema extremes = sensitivity.compute_suprema();
  Breakdown breakdown =
      get_breakdown_point(info, parameter_values, method, fixed_mask, extremes.length < infinity);
  Robustness diagnostics{.estimator = method.get_title(),
                         .gross_error_sensitivity = extremes.length,
                         .standardised_sensitivity = extremes.standardised_length,
                         .breakdown_point = breakdown.fraction,
                         .breakdown_note = std::move(breakdown.note)};
  if (!std::isnan(method.q)) diagnostics.estimator += fmt::format(", q = {:g}", method.q);

  const Vector y = at.empty() ? sensitivity.make_plot_grid() : Vector(at.begin(), at.end());
  const Matrix scores = sensitivity.compute_scores(y);
  const Matrix influences = sensitivity.compute_influences(y);
  diagnostics.functions.add("y", y);
  std::vector<std::string> names;
  Vector values;
  Vector limits;
  for (const std::size_t k : sensitivity.get_free_indices()) {
    const std::size_t j = names.size();
    const std::string& name = names.emplace_back(info.parameters[k].name);
    values.push_back(parameter_values[k]);
    limits.push_back(sensitivity.get_probability_limit()[k]);
    diagnostics.functions.add("score_" + name, copy_matrix_column(scores, j))
        .add("influence_" + name, copy_matrix_column(influences, j));
  }
  diagnostics.parameters.add("parameter", Column::text(names))
      .add("value", values)
      .add("limit", limits)
      .add("variance", sensitivity.compute_variances())
      .add("efficiency", sensitivity.compute_efficiencies())
      .add("sensitivity", extremes.sizes)
      .add("redescends", Column::logical(extremes.redescends));
  return diagnostics;
}

const Result::State& require_usable_fit(const Result& result) {
  if (!is_usable(result.status())) {
    throw_input_error("the fit is {}, so there is nothing to diagnose", name_of(result.status()));
  }
  return result.state();
}

const RegressionEstimator& require_regression(const Result& result) {
  const auto* estimator =
      dynamic_cast<const RegressionEstimator*>(require_usable_fit(result).estimator.get());
  if (estimator == nullptr)
    throw_input_error("this needs a sample or a regression, not the model '{}'", result.model());
  return *estimator;
}

}  // namespace

Options options_of(RobustnessOptions& options) {
  Options all = options_of(static_cast<CriterionOptions&>(options));
  all.push_back({"known", &options.known, "Parameters that are not estimated"});
  all.push_back(
      {"at", &options.at, "Points at which to evaluate the score and influence functions"});
  return all;
}

Robustness robustness(const Distribution& distribution, const RobustnessOptions& options) {
  if (distribution.size() != 1)
    throw_input_error("the diagnostics need a single distribution, not {}", distribution.size());
  const Family& family = find_family(distribution.family());
  ParameterVector point{};
  for (std::size_t k = 0; const auto& [name, values] : distribution.parameters())
    point[k++] = values[0];
  FixedMask fixed_mask;
  ParameterVector fixed = RegressionProblem::nothing_fixed;
  for (const std::string& name : options.known) {
    const std::size_t k = find_parameter(family.info(), name);
    fixed_mask.set(k);
    fixed[k] = point[k];
  }
  const EstimationMethod method = EstimationMethod::parse(options, family, fixed);
  if (method.is_q_estimated())
    throw_input_error("q must be given: it cannot be selected without data");
  return compute_robustness(family, point, method, fixed_mask, options.at);
}

Robustness robustness(const Result& result, std::span<const double> at) {
  const RegressionEstimator& estimator = require_regression(result);
  const bool is_iid_sample =
      std::ranges::all_of(estimator.formulas().reader.list_given_options(), [](const auto& given) {
        return given.first == "counts" || given.first == "sampling_weights";
      });
  if (!is_iid_sample || !estimator.list_predictor_columns().empty()) {
    throw_input_error(
        "these diagnostics describe exact values from one distribution; use influence for each "
        "row, or pass a distribution to robustness");
  }
  const Fit& fit = result.state().fit;
  ParameterVector point{};
  FixedMask fixed_mask;
  for (std::size_t k = 0; k < fit.estimates.size(); ++k) {
    point[k] = fit.estimates[k].value;
    fixed_mask[k] = fit.estimates[k].kind != Estimate::Kind::free;
  }
  return compute_robustness(estimator.get_family(), point, get_fitted_method(estimator, fit),
                            fixed_mask, at);
}

std::string summary(const Robustness& robustness) {
  const double breakdown_point = robustness.breakdown_point;
  return fmt::format(
             "Estimator: {}\n\n{}\nGross-error sensitivity:  {}\nStandardised sensitivity: {}\n",
             robustness.estimator, to_text(robustness.parameters),
             format_number(robustness.gross_error_sensitivity),
             format_number(robustness.standardised_sensitivity)) +
         wrap_text("Breakdown point:          ",
                   (std::isnan(breakdown_point) ? "" : format_number(breakdown_point) + ". ") +
                       robustness.breakdown_note);
}

Table row_weights(const Result& result) {
  Table table;
  table.add("row", list_row_numbers(result.data()))
      .add("weight",
           compute_robust_weights(require_regression(result), result.data(), result.state().fit));
  return table;
}

Table influence(const Result& result) {
  const Result::State& state = require_usable_fit(result);
  if (!state.estimator->has_independent_rows()) {
    throw_input_error(
        "the rows of the model '{}' depend on each other, so per-row influence is not defined",
        result.model());
  }
  const Vector estimates = state.fit.get_values();
  if (estimates.size() > Covariance::max_complete_rows ||
      estimates.size() * result.data().rows() > max_influence_values) {
    throw_input_error(
        "the influence of {} rows on {} estimates exceeds the limit of {} estimates or {} values",
        result.data().rows(), estimates.size(), Covariance::max_complete_rows,
        max_influence_values);
  }
  Fit refit = state.estimator->fit(result.data(), {.warm_start = estimates});
  if (!refit.regular || !is_usable(refit.status)) {
    throw_input_error(
        "the estimates are not smooth in the rows, so their influence has no linear approximation");
  }
  if (state.estimator->has_sampling_weights()) apply_sampling_weights(refit.covariance_inputs);
  const SandwichParts parts = compute_sandwich_parts(refit.covariance_inputs);
  const Matrix influences = product(parts.scores, parts.inverse_bread);
  Table table;
  table.add("row", list_row_numbers(result.data()));
  for (std::size_t j = 0; j < parts.estimates.size(); ++j) {
    table.add(make_column_name(refit.estimates[parts.estimates[j]], table),
              copy_matrix_column(influences, j));
  }
  return table;
}

}  // namespace skewfit
