#include "inference/robust_tests.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "inference/corrected_sandwich.hpp"
#include "inference/quasi_likelihood.hpp"
#include "inference/standard_errors.hpp"
#include "linalg/decomposition.hpp"
#include "numeric/special.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// With this many degrees of freedom for each restriction, exact ones would change a p-value near
// 0.05 by under 0.001, which is not worth a refit.
constexpr double asymptotic_df_per_restriction = 200;
// Each restriction costs a pass over the rows for each of the others.
constexpr std::size_t max_exact_restriction_count = 200;

// A Result stores no derivatives, so they are recomputed by a warm-started refit.
Fit refit_with_derivatives(const Result::State& state) {
  Fit fit = state.estimator->fit(*state.rows, {.warm_start = state.fit.get_values()});
  if (state.estimator->has_sampling_weights()) apply_sampling_weights(fit.covariance_inputs);
  return fit;
}

// The derivative in the variables of each form.
std::vector<SparseVector> compose_slopes(std::span<const LinearForm> forms,
                                         const CovarianceInputs& linear) {
  std::vector<SparseVector> slopes;
  for (const LinearForm& form : forms) {
    std::map<std::size_t, double> slope;
    for (const auto& [i, weight] : form.weights) {
      for (const auto& [variable, derivative] : linear.estimate_gradients[i])
        slope[variable] += weight * derivative;
    }
    slopes.emplace_back(slope.begin(), slope.end());
  }
  return slopes;
}

// Form a of the result is the sum over b of transform(a, b) * forms[b].
std::vector<LinearForm> transform_forms(const Matrix& transform,
                                        std::span<const LinearForm> forms) {
  std::vector<LinearForm> result(forms.size());
  for (std::size_t a = 0; a < forms.size(); ++a) {
    for (std::size_t b = 0; b < forms.size(); ++b) {
      if (transform(a, b) == 0) continue;
      result[a].constant += transform(a, b) * forms[b].constant;
      for (const auto& [i, weight] : forms[b].weights) {
        result[a].weights[i] += transform(a, b) * weight;
      }
    }
  }
  return result;
}

// After Gram-Schmidt orthonormalisation, the variance that a rare baseline adds to every
// coefficient of its factor is in the first contrast alone.
Contrasts orthonormalize_contrasts(std::span<const LinearForm> given, const Fit& refit,
                                   const Result::State& state) {
  const CorrectedSandwich sandwich(
      refit, build_dependence(state.errors, *state.rows, refit.observation_count),
      state.errors.se == "newey-west");
  const std::vector<LinearForm> rescaled = rescale_forms(given, state.covariance);
  const std::vector<LinearForm> forms = transform_forms(
      compute_whitening(
          sandwich.compute_working_covariance(compose_slopes(rescaled, refit.covariance_inputs))),
      rescaled);
  const std::vector<SparseVector> slopes = compose_slopes(forms, refit.covariance_inputs);
  Contrasts contrasts = build_contrasts(forms, state.fit, state.covariance);
  if (state.errors.se == "quasi") {
    contrasts.df.assign(
        forms.size(),
        compute_kurtosis_df(state.fit, sandwich.compute_joint_kurtosis(slopes), forms.size()));
    contrasts.shares_one_variance = true;
    return contrasts;
  }
  contrasts.df = sandwich.compute_df(slopes);
  contrasts.shares_one_variance = false;

  const std::vector<bool> is_unreliable = flag_unreliable_variances(contrasts.df);
  std::vector<SparseVector> reliable;
  for (std::size_t a = 0; a < slopes.size(); ++a) {
    if (!is_unreliable[a]) reliable.push_back(slopes[a]);
  }
  if (reliable.size() > 1) contrasts.joint_df = sandwich.compute_joint_df(reliable);
  return contrasts;
}

Covariance get_inverse_information(const Result::State& state) {
  if (!state.inverse_information.empty() || !state.rows || state.covariance.empty())
    return state.inverse_information;
  const CovarianceInputs linear = refit_with_derivatives(state).covariance_inputs;
  return linear.information ? compute_model_covariance(linear) : Covariance();
}

// The sums of the first two powers of the weights of the chi-square variables.
struct EigenvalueSums {
  double first = 0;
  double second = 0;
};

EigenvalueSums sum_design_effects(Matrix model, const Matrix& robust) {
  if (!std::isfinite(arrays::sum(model.entries()))) return {not_a_number, not_a_number};
  const ModifiedCholeskySolver solver(std::move(model));
  if (!solver.is_definite()) return {not_a_number, not_a_number};
  const Matrix effects = product(solver.compute_inverse(), robust);
  EigenvalueSums sums{.second = arrays::dot(effects.entries(), transpose(effects).entries())};
  for (std::size_t a = 0; a < effects.rows(); ++a) sums.first += effects(a, a);
  return sums;
}

// The finite forms in which every estimate has a standard error.
std::vector<LinearForm> select_testable_forms(std::span<const LinearForm> forms, const Fit& fit) {
  std::vector<LinearForm> selected;
  std::ranges::copy_if(forms, std::back_inserter(selected), [&](const LinearForm& form) {
    return std::isfinite(form.constant) &&
           std::ranges::none_of(form.weights, [&](const auto& weight) {
             return std::isnan(fit.estimates[weight.first].std_error);
           });
  });
  return selected;
}

// `forms` may be fewer than test.df. The other restrictions then count as average ones.
void apply_rao_scott(std::span<const LinearForm> forms, const Result::State& full, Test& test) {
  const Fit& fit = full.fit;
  const Contrasts robust = build_contrasts(forms, fit, full.covariance);
  // The model-based covariance takes none of the corrections in the estimates.
  const Fit uncorrected{.estimates = std::vector<ParameterEstimate>(fit.estimates.size())};
  const EigenvalueSums sums = sum_design_effects(
      build_contrasts(forms, uncorrected, get_inverse_information(full)).covariance,
      robust.covariance);
  if (!(sums.first > 0)) return;
  const double numerator_df =
      square(sums.first) / sums.second * test.df / static_cast<double>(forms.size());
  const double scale = sums.first * test.df / static_cast<double>(forms.size());
  // A likelihood ratio already reflects the kurtosis for which quasi errors reduce their df.
  const double denominator_df =
      full.errors.se == "quasi"
          ? fit.residual_df
          : std::ranges::min(robust.df) * (robust.shares_one_variance ? 1 : numerator_df);
  // For least squares the statistic is n log(1 + W / n), where W is the Wald statistic.
  const double n = fit.observation_count;
  const double wald =
      std::isinf(fit.residual_df) ? test.statistic : n * std::expm1(test.statistic / n);
  test.p_value = scaled_f_upper_tail(wald / scale * numerator_df, numerator_df, denominator_df);
  test.method = "Rao-Scott, " + full.error_method;
  test.note +=
      fmt::format("{}The p-value is that of F({:g}, {:g}) = {:g}.", test.note.empty() ? "" : " ",
                  numerator_df, denominator_df, wald / scale);
}

}  // namespace

Contrasts prepare_wald_contrasts(std::span<const LinearForm> forms, const Result::State& state) {
  Contrasts contrasts = build_contrasts(forms, state.fit, state.covariance);
  // The degrees of freedom of quasi errors describe kurtosis, not a Wishart covariance.
  const bool has_kurtosis_df =
      state.errors.se == "quasi" && std::ranges::min(contrasts.df) < state.fit.residual_df;
  contrasts.shares_one_variance |= has_kurtosis_df;
  const bool is_one_estimate = forms.size() == 1 && forms[0].weights.size() == 1;
  const bool is_asymptotic = std::ranges::min(contrasts.df) >=
                             asymptotic_df_per_restriction * static_cast<double>(forms.size());
  if (is_one_estimate || is_asymptotic || forms.size() > max_exact_restriction_count ||
      !state.rows || !(has_kurtosis_df || is_sandwich(state.errors)) ||
      state.fit.corrections.empty()) {
    return contrasts;
  }
  const Fit refit = refit_with_derivatives(state);
  return refit.covariance_inputs.index_scores ? orthonormalize_contrasts(forms, refit, state)
                                              : contrasts;
}

bool needs_scaled_likelihood_ratio(std::span<const LinearForm> restrictions,
                                   const Result::State& state) {
  if (allows_dependence(state.errors) || state.estimator->has_sampling_weights()) return true;
  if (state.inverse_information.empty()) return false;
  const std::string primary_name = state.estimator->describe_model().primary_parameter;
  return std::ranges::any_of(select_testable_forms(restrictions, state.fit), [&](const auto& form) {
    return std::ranges::any_of(form.weights, [&](const auto& weight) {
      return state.fit.estimates[weight.first].parameter == primary_name;
    });
  });
}

void scale_likelihood_ratio(std::span<const LinearForm> restrictions, const Result::State& full,
                            Test& test) {
  test.p_value = not_a_number;
  test.method = "none";
  const std::vector<LinearForm> forms = select_testable_forms(restrictions, full.fit);
  if (forms.empty() || forms.size() > Covariance::max_complete_rows) return;
  // One unreliable eigenvalue makes their sum unreliable, so fall back to the Wald test.
  const std::vector<bool> is_unreliable = flag_unreliable_variances(
      forms.size() > 1 && full.errors.se != "quasi" ? prepare_wald_contrasts(forms, full).df
                                                    : Vector{infinity});
  if (std::ranges::count(is_unreliable, true) == 0) return apply_rao_scott(forms, full, test);
  const Test wald = run_wald_test("", prepare_wald_contrasts(forms, full));
  test.p_value = wald.p_value;
  test.method = fmt::format("Wald test with statistic {:g}, {}", wald.statistic, wald.method);
}

void scale_builtin_likelihood_ratios(Result::State& state) {
  for (Test& test : state.fit.tests) {
    std::vector<LinearForm> restrictions;
    for (const std::size_t i : state.estimator->list_restricted_estimates(test))
      restrictions.push_back({0, {{i, 1}}});
    // An estimate that equals its null value on a bound adds nothing to the statistic.
    restrictions = select_testable_forms(restrictions, state.fit);
    if (restrictions.empty() || std::isnan(test.p_value) ||
        !needs_scaled_likelihood_ratio(restrictions, state)) {
      continue;
    }
    // With more than one boundary restriction, the chi-square tail is an upper bound on the
    // p-value.
    const double fraction = test.method == "chi-square mixture" && test.df == 1 ? 0.5 : 1;
    test.p_value = not_a_number;
    test.method = "none";
    apply_rao_scott(restrictions, state, test);
    test.p_value *= fraction;
  }
}

}  // namespace skewfit
