#include "models/choice/choice_tests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "models/choice/choice_search.hpp"
#include "numeric/special.hpp"

namespace skewfit {
namespace {

// The nonsmooth likelihood of the linear probability model takes hundreds of passes over the rows.
constexpr double max_nonsmooth_row_count = 10'000;

void add_test(Test test, Fit& fit) {
  if (!fit.regular) {
    test.p_value = not_a_number;
    test.method = "none";
    test.note = "The fit is not regular, so the statistic has no chi-square distribution.";
  }
  fit.tests.push_back(std::move(test));
}

// The maximum of a GTL link's log-likelihood at some shapes, and the estimates there. The status
// is `failed` unless the search converged.
Fit fit_at_shapes(ChoiceProblem problem, double alpha, double delta, const Vector& start) {
  problem.parameters[1].fixed = alpha;
  problem.parameters[2].fixed = delta;
  const ChoiceParameterMap parameter_map(std::move(problem), {});
  const SolverResult solver_result = search_choice(parameter_map, {start});
  Fit fit = parameter_map.make_estimates(solver_result.x);
  fit.loglik = solver_result.derivatives.value;
  fit.status =
      solver_result.termination == Termination::converged ? Status::converged : Status::failed;
  return fit;
}

// At alpha = 1 the likelihood is not differentiable where a probability reaches 0 or 1, so it is
// solved by continuation in alpha.
double compute_linear_probability_loglik(const ChoiceProblem& problem, Vector start) {
  Fit fit;
  for (const double alpha : {0.9, 0.99, 0.999, 1.0}) {
    fit = fit_at_shapes(problem, alpha, 0, start);
    start = fit.get_values();
  }
  return fit.loglik;
}

}  // namespace

void add_link_tests(const ChoiceParameterMap& parameter_map, ConstSpan logit_coefficients,
                    Fit& fit) {
  if (parameter_map.get_form().link->info().name != "gtl" || parameter_map.get_fixed_mask() != 0 ||
      !is_usable(fit.status)) {
    return;
  }
  struct NamedLink {
    const char* name;
    double alpha;
    double delta;
  };
  // Only the first is exact. The others are the nearest GTL distributions.
  constexpr std::array<NamedLink, 4> links{{{"logit", 0, 0},
                                            {"probit", 0.1436, 0},
                                            {"cloglog", 0.1422, -0.2290},
                                            {"loglog", 0.1422, 0.2290}}};
  // The coefficients of a heavy-tailed link can be thousands of times too large for these links.
  Vector start(logit_coefficients.begin(), logit_coefficients.end());
  start.resize(fit.estimates.size());
  for (const auto& [name, alpha, delta] : links) {
    const Fit restricted = fit_at_shapes(parameter_map.get_problem(), alpha, delta, start);
    if (!is_usable(restricted.status)) {
      fit.tests.push_back(
          {.name = name,
           .method = "none",
           .note = fmt::format("The fit with the {} link did not converge.", name)});
      continue;
    }
    const double statistic = std::max(0.0, 2 * (fit.loglik - restricted.loglik));
    add_test({name, statistic, 2, chi_square_upper_tail(statistic, 2), "chi-square"}, fit);
  }
  if (fit.observation_count > max_nonsmooth_row_count) return;
  fit.statistics.emplace_back(
      "linear_probability_gap",
      fit.loglik - compute_linear_probability_loglik(parameter_map.get_problem(), start));
}

// Each theta that has independence at the end of its range is held there half the time, and then
// adds no degree of freedom (Self and Liang 1987).
void add_independence_test(const ChoiceParameterMap& parameter_map, double independent_loglik,
                           Fit& fit) {
  int free = 0;
  Vector mixture_weights{1};  // of the samples in which 0, 1, ... thetas are held
  for (std::size_t r = 0; r < parameter_map.get_form().regimes.size(); ++r) {
    const auto theta = parameter_map.get_form().get_theta_index(r);
    if (!theta) continue;
    if (parameter_map.is_fixed(*theta)) return;
    ++free;
    if (!parameter_map.get_form().regimes[r].copula->has_independence_at_boundary()) continue;
    mixture_weights = mixture_weights.size() == 1 ? Vector{0.5, 0.5} : Vector{0.25, 0.5, 0.25};
  }
  if (free == 0 || !is_usable(fit.status)) return;
  Test test{.name = "independence",
            .statistic = std::max(0.0, 2 * (fit.loglik - independent_loglik)),
            .df = static_cast<double>(free),
            .p_value = 0,
            .method = mixture_weights.size() == 1 ? "chi-square" : "chi-square mixture"};
  for (const double fraction : mixture_weights) {
    if (free > 0) test.p_value += fraction * chi_square_upper_tail(test.statistic, free);
    --free;
  }
  add_test(std::move(test), fit);
}

}  // namespace skewfit
