// A model of choice is fitted in stages, each the start of the next: a logit or probit, then the
// link's shapes, then each outcome by itself, and last all of them joined by their copulas.

#include "models/choice/choice_fit.hpp"

#include <algorithm>
#include <cmath>

#include "fit/regression_fit.hpp"
#include "models/choice/choice_diagnostics.hpp"
#include "models/choice/choice_search.hpp"
#include "models/choice/choice_tests.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

ChoiceParameterMap make_binary_submodel(ChoiceProblem problem, const Family& link) {
  problem.form.link = &link;
  problem.form.regimes.clear();
  problem.parameters.resize(problem.form.size());
  return {std::move(problem), {}};
}

std::size_t count_estimates(const ChoiceProblem& problem, std::size_t parameters) {
  std::size_t count = 0;
  for (std::size_t k = 0; k < parameters; ++k) {
    const std::optional<Design>& design = problem.parameters[k].design;
    count += design ? design->names.size() : 1;
  }
  return count;
}

Fit fit_outcome_submodel(const ChoiceProblem& problem, std::size_t r, ConstSpan warm_start) {
  const std::size_t loc = problem.form.get_regime_offset(r);
  RegressionProblem regime_data{.family = problem.form.regimes[r].family,
                                .counts = problem.get_regime_counts(r),
                                .designs = {problem.parameters[loc].design},
                                .execution = problem.execution};
  regime_data.response.y = problem.outcomes[r];
  const std::size_t size = regime_data.family->info().size();
  for (std::size_t k = 1; k < size; ++k) regime_data.fixed[k] = problem.parameters[loc + k].fixed;
  if (warm_start.empty()) return fit_regression(regime_data);
  return fit_regression(regime_data, warm_start.first(count_estimates(problem, loc + size))
                                         .subspan(count_estimates(problem, loc)));
}

Units compute_outcome_units(const Array<double>& outcome, const Fit& alone) {
  Vector y(outcome.begin(), outcome.end());
  const auto middle = y.begin() + static_cast<std::ptrdiff_t>(y.size() / 2);
  std::ranges::nth_element(y, middle);
  return {*middle,
          std::ranges::find(alone.estimates, "scale", &ParameterEstimate::parameter)->value};
}

// The Cartesian product: each start concatenated with each suffix.
std::vector<Vector> make_cartesian_product(const std::vector<Vector>& starts,
                                           const std::vector<Vector>& suffixes) {
  std::vector<Vector> all;
  for (const Vector& start : starts) {
    for (const Vector& suffix : suffixes) {
      all.push_back(start);
      all.back().insert(all.back().end(), suffix.begin(), suffix.end());
    }
  }
  return all;
}

// The family's starting values, and one with each sign of skew: the shape of a link is weakly
// identified, and the likelihood often has a maximum for each sign.
std::vector<Vector> make_shape_starts(const Family& link) {
  std::vector<Vector> starts;
  for (const ParameterVector& point : link.get_starting_values({})) {
    starts.emplace_back(point.begin() + 2, point.begin() + link.info().size());
  }
  for (const double skew : {-0.25, 0.25}) {
    starts.push_back(starts.front());
    starts.back().back() = skew;
  }
  return starts;
}

// The fit to report when a stage has no maximum, so that the full model has none. The stage's
// estimates begin at index `first`.
Fit make_degenerate_fit(const ChoiceProblem& problem, Fit stage, std::size_t first) {
  stage.estimates.insert(stage.estimates.begin(), first, {});
  stage.estimates.resize(problem.names.size());
  stage.covariance_inputs = {.estimate_gradients = std::vector<SparseVector>(problem.names.size())};
  stage.observation_count = problem.get_observation_count();
  stage.loglik = not_a_number;
  return stage;
}

}  // namespace

double ChoiceProblem::get_observation_count() const {
  return counts.empty() ? static_cast<double>(chosen.size()) : arrays::sum(counts);
}

Array<double> ChoiceProblem::get_regime_counts(std::size_t regime) const {
  Vector regime_data;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (chosen[i] == form.regimes[regime].side) regime_data.push_back(counts[i]);
  }
  return regime_data;
}

Fit fit_choice(const ChoiceProblem& problem, ConstSpan warm_start) {
  const ChoiceForm& form = problem.form;
  const bool has_shapes = form.get_regime_offset(0) > 1;

  const ChoiceParameterMap binary_model =
      make_binary_submodel(problem, has_shapes ? find_family("logistic") : *form.link);
  const SolverResult first =
      search_choice(binary_model, {Vector(binary_model.get_estimate_offset(1))});
  const Separation separation = find_separation(binary_model, first.x);
  Fit choice = make_choice_fit(binary_model, first, separation);
  if (form.size() == 1) return choice;
  if (separation.is_complete) return make_degenerate_fit(problem, std::move(choice), 0);

  std::vector<Fit> outcomes;
  std::vector<Units> units;
  for (std::size_t r = 0; r < form.regimes.size(); ++r) {
    const Fit& alone = outcomes.emplace_back(fit_outcome_submodel(problem, r, warm_start));
    if (alone.status == Status::degenerate || !std::isfinite(alone.loglik)) {
      return make_degenerate_fit(problem, alone,
                                 count_estimates(problem, form.get_regime_offset(r)));
    }
    units.push_back(compute_outcome_units(problem.outcomes[r], alone));
  }

  const ChoiceParameterMap parameter_map(problem, units);
  if (!warm_start.empty()) {
    const SolverResult nearby =
        search_choice(parameter_map, {Vector(warm_start.begin(), warm_start.end())});
    if (nearby.termination == Termination::converged)
      return make_choice_fit(parameter_map, nearby, separation);
  }

  const Vector logit_coefficients = choice.get_values();
  if (has_shapes) {
    const ChoiceParameterMap shaped =
        outcomes.empty() ? parameter_map : make_binary_submodel(problem, *form.link);
    const auto starts = make_cartesian_product({logit_coefficients}, make_shape_starts(*form.link));
    choice = make_choice_fit(shaped, search_choice(shaped, starts), separation);
  }
  if (outcomes.empty()) {
    if (warm_start.empty()) add_link_tests(parameter_map, logit_coefficients, choice);
    return choice;
  }

  std::vector<Vector> starts{choice.get_values()};
  double independent_loglik = choice.loglik;
  for (std::size_t r = 0; r < outcomes.size(); ++r) {
    independent_loglik += outcomes[r].loglik;
    starts = make_cartesian_product(starts, {outcomes[r].get_values()});
    std::vector<Vector> thetas;
    for (const double theta : form.regimes[r].copula->family->starts) thetas.push_back({theta});
    if (!thetas.empty()) starts = make_cartesian_product(starts, thetas);
  }
  Fit fit = make_choice_fit(parameter_map, search_choice(parameter_map, starts), separation);
  add_independence_test(parameter_map, independent_loglik, fit);
  return fit;
}

}  // namespace skewfit
