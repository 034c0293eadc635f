#include "models/choice/choice_diagnostics.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "fit/identification.hpp"
#include "model/index_scores.hpp"
#include "models/choice/choice_search.hpp"

namespace skewfit {
namespace {

void mark_boundary(std::size_t estimate, Fit& fit) {
  fit.status = Status::boundary;
  fit.estimates[estimate].kind = Estimate::Kind::boundary;
  fit.covariance_inputs.estimate_gradients[estimate].clear();
}

std::vector<std::string> mark_unidentified_terms(const ChoiceParameterMap& parameter_map,
                                                 const NullDirections& directions, Fit& fit) {
  std::vector<std::string> names;
  for (const std::size_t i :
       mark_unidentified(directions, parameter_map.get_model().indices.get_dense_size(), fit)) {
    names.push_back(parameter_map.get_problem().names[i]);
  }
  return names;
}

void report_separation(const ChoiceParameterMap& parameter_map, const Separation& separation,
                       Fit& fit) {
  NullDirections directions{separation.directions};
  for (SparseVector& move : directions.moves) {
    for (auto& [variable, weight] : move)
      variable = parameter_map.get_model().indices.get_variable_index(0, variable);
  }
  const std::vector<std::string> names = mark_unidentified_terms(parameter_map, directions, fit);
  if (names.empty()) return;
  if (separation.is_complete) {
    fit.status = Status::degenerate;
    fit.warnings.push_back(
        fmt::format("Complete separation: a combination of {} predicts every choice perfectly, so "
                    "the likelihood has no maximum. Remove the separating term.",
                    format_quoted_list(names)));
    return;
  }
  fit.warnings.push_back(fmt::format(
      "Quasi-complete separation: the choice is predicted perfectly on {} of the {} rows, so {} {} "
      "no finite estimate. The other estimates are determined by the remaining rows.",
      separation.row_count, parameter_map.get_problem().chosen.size(), format_quoted_list(names),
      names.size() == 1 ? "has" : "have"));
}

void report_active_constraints(const ChoiceParameterMap& parameter_map, ConstSpan x, Fit& fit) {
  for (const ChoiceConstraint& edge : list_constraints(parameter_map)) {
    if (edge.is_collapse && edge.limit.compute_slack(x) < std::log(100)) {
      fit.status = Status::degenerate;
      fit.warnings.push_back(fmt::format(
          "The likelihood has no maximum: the scale of {} shrinks onto rows that are fitted "
          "exactly.",
          edge.description));
      return;
    }
    if (edge.limit.compute_slack(x) > 1e-9) continue;
    for (const std::size_t parameter : edge.parameters)
      mark_boundary(parameter_map.get_estimate_offset(parameter), fit);
    fit.covariance_inputs.active_constraints.push_back(edge.limit.coefficients);
    fit.warnings.push_back(fmt::format("Boundary estimate: {}.", edge.description));
  }
}

NullDirections find_choice_ridges(const ChoiceParameterMap& parameter_map,
                                  const SolverResult& solver_result, const Fit& fit) {
  const ChoiceModel& model = parameter_map.get_model();
  const std::vector<SparseVector>& pinned = fit.covariance_inputs.active_constraints;
  if (parameter_map.get_form().size() == 1 ||
      !may_have_null_direction(solver_result.derivatives, pinned, fit.observation_count)) {
    return {};
  }
  const RowDerivatives derivatives =
      compute_row_derivatives(model.indices, solver_result.x, ChoiceTerms(model, solver_result.x));
  return find_ridges(model.indices, solver_result.derivatives, derivatives, pinned);
}

void report_null_directions(const ChoiceParameterMap& parameter_map,
                            const SolverResult& solver_result, Fit& fit) {
  std::vector<std::string> names = mark_unidentified_terms(
      parameter_map, find_choice_ridges(parameter_map, solver_result, fit), fit);
  std::ranges::move(
      mark_unidentified_terms(
          parameter_map,
          make_null_direction(solver_result.recession_direction, solver_result.derivatives), fit),
      std::back_inserter(names));
  if (names.empty()) return;
  // The likelihood may be flat in further directions.
  fit.regular = false;
  fit.warnings.push_back(
      fmt::format("No finite, unique estimate of {}: the log-likelihood is flat along these "
                  "parameters. Shape and dependence parameters need a linear predictor with many "
                  "distinct values; fix them, or add a term.",
                  format_quoted_list(names)));
}

void report_shapes(const ChoiceParameterMap& parameter_map, Fit& fit) {
  const auto diagnose_shapes = [&](const Family& family, std::size_t first_shape) {
    ParameterVector point{0, 1};
    for (std::size_t k = 2; k < family.info().size(); ++k) {
      point[k] = fit.estimates[parameter_map.get_estimate_offset(first_shape + k - 2)].value;
    }
    return family.diagnose_fit(point);
  };
  const auto add = [&](const std::string& label, const FitDiagnostics& diagnostics) {
    fit.regular &= diagnostics.is_regular;
    for (std::string warning : diagnostics.warnings) {
      warning[0] = static_cast<char>(std::tolower(warning[0]));
      fit.warnings.push_back(fmt::format("In the error of {}, {}", label, warning));
    }
  };
  const ChoiceForm& form = parameter_map.get_form();
  // The choice error is latent, so warnings about its moments are omitted.
  if (const FitDiagnostics link = diagnose_shapes(*form.link, 1); !link.is_regular)
    add("the choice", link);
  for (std::size_t r = 0; r < form.regimes.size(); ++r) {
    add(get_outcome_label(form, r),
        diagnose_shapes(*form.regimes[r].family, form.get_regime_offset(r) + 2));
  }
}

void set_covariance_inputs(const ChoiceParameterMap& parameter_map,
                           const SolverResult& solver_result, CovarianceInputs& linear) {
  linear.information =
      linear.bread = [curvature = solver_result.derivatives.negative_hessian] { return curvature; };
  linear.scores = [model = parameter_map.get_model(), x = solver_result.x,
                   fixed_mask = parameter_map.get_fixed_mask()] {
    return model.indices.compute_row_scores(x, ChoiceTerms(model, x), fixed_mask);
  };
  linear.index_scores = [model = parameter_map.get_model(), x = solver_result.x,
                         fixed_mask = parameter_map.get_fixed_mask()] {
    return compute_index_scores(model.indices, x, ChoiceTerms(model, x), fixed_mask,
                                WorkingWeights::curvature);
  };
}

}  // namespace

Fit make_choice_fit(const ChoiceParameterMap& parameter_map, const SolverResult& solver_result,
                    const Separation& separation) {
  Fit fit = parameter_map.make_estimates(solver_result.x);
  fit.loglik = solver_result.derivatives.value + parameter_map.get_loglik_shift();
  fit.iteration_count = solver_result.iteration_count;
  fit.status = Status::converged;
  report_separation(parameter_map, separation, fit);
  if (is_usable(fit.status)) report_active_constraints(parameter_map, solver_result.x, fit);
  if (is_usable(fit.status) && solver_result.termination != Termination::converged) {
    fit.status = Status::failed;
    fit.warnings.push_back(solver_result.termination == Termination::undefined
                               ? "No parameters were found that give every row a positive "
                                 "likelihood. Check any fixed values."
                               : fmt::format("The solver did not converge in {} iterations. Try "
                                             "fewer terms, another copula, or fixed shapes.",
                                             solver_result.iteration_count));
  }
  if (!is_usable(fit.status)) {
    fit.regular = false;
    return fit;
  }
  for (std::size_t k = 0; k < parameter_map.get_form().size(); ++k) {
    if (parameter_map.is_fixed(k))
      fit.covariance_inputs.active_constraints.push_back(
          {{parameter_map.get_variable_index(k), 1}});
  }
  report_null_directions(parameter_map, solver_result, fit);
  report_shapes(parameter_map, fit);
  set_covariance_inputs(parameter_map, solver_result, fit.covariance_inputs);
  return fit;
}

}  // namespace skewfit
