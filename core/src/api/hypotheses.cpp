#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "api/comparable_fits.hpp"
#include "api/term_restrictions.hpp"
#include "base/input_error.hpp"
#include "family/family_conversion.hpp"
#include "inference/confidence_curve.hpp"
#include "inference/robust_tests.hpp"
#include "inference/small_sample_correction.hpp"
#include "inference/standard_errors.hpp"
#include "inference/vuong.hpp"
#include "inference/wald.hpp"
#include "numeric/special.hpp"
#include "skewfit/inference.hpp"

namespace skewfit {
namespace {

void add_note(std::string_view sentence, Test& test) {
  test.note += fmt::format("{}{}", test.note.empty() ? "" : " ", sentence);
}

void note_common_terms(const Result& first, const Result& second, Test& test) {
  if (first.n() == second.n()) return;
  add_note(fmt::format("The lag orders differ, so both models are fitted to the last {:.0f} rows.",
                       std::min(first.n(), second.n())),
           test);
}

bool has_dependent_rows(const Result& result) { return allows_dependence(result.state().errors); }

// With one restriction, a null on a boundary halves the p-value. With more, the unadjusted p-value
// is an upper bound.
void adjust_for_dependence(const Result& restricted, const Result& full,
                           std::span<const LinearForm> restrictions, std::size_t boundary_count,
                           Test& test) {
  const bool has_errors = has_dependent_rows(full) || !has_dependent_rows(restricted);
  scale_likelihood_ratio(has_errors ? restrictions : restrictions.first(0), full.state(), test);
  if (boundary_count > 0 && test.df == 1) test.p_value /= 2;
  if (!std::isnan(test.p_value)) return;
  add_note(
      "For dependent or sampled rows, a p-value needs the full fit to have such standard errors, "
      "and restrictions that are linear in its estimates.",
      test);
}

// True if `form` is nonzero wherever each of its estimates is in its interval at `level`.
bool excludes_zero(const LinearForm& form, const Fit& fit, double level) {
  Interval range{form.constant, form.constant};
  for (const auto& [index, weight] : form.weights) {
    if (weight == 0) continue;
    const auto [low, high] = compute_wald_interval(fit.estimates[index], level);
    range.low += weight * (weight > 0 ? low : high);
    range.high += weight * (weight > 0 ? high : low);
  }
  // An empty confidence set has NaN limits, and excludes every value.
  return !(range.low <= 0 && range.high >= 0);
}

// The largest normal deviate at which the confidence sets of the estimates in `form` exclude
// form = 0. This is the projection method (Dufour 1997).
double compute_projected_deviate(const LinearForm& form, const Fit& fit) {
  if (form.weights.size() == 1) {
    const auto [index, weight] = *form.weights.begin();
    const auto& curve = fit.estimates[index].confidence_curve;
    if (curve) return curve->compute_deviate(-form.constant / weight);
  }
  constexpr double max_deviate = 8;  // beyond it, the confidence level rounds to 1
  constexpr double deviate_tolerance = 1e-7;
  Interval bracket{0, max_deviate};
  while (bracket.high - bracket.low > deviate_tolerance) {
    const double deviate = std::midpoint(bracket.low, bracket.high);
    const double level = 1 - chi_square_upper_tail(square(deviate), 1);
    (excludes_zero(form, fit, level) ? bracket.low : bracket.high) = deviate;
  }
  return bracket.low;
}

// Replaces a Wald test that involves an estimate with a confidence curve. By Bonferroni's
// inequality, the confidence sets of m estimates at level 1 - a / m hold jointly at level 1 - a.
void apply_confidence_curves(std::span<const LinearForm> forms, const Fit& fit, Test& test) {
  std::set<std::size_t> indices;
  for (const LinearForm& form : forms) {
    for (const auto& [index, weight] : form.weights) indices.insert(index);
  }
  const auto has_curve = [&](std::size_t index) {
    return fit.estimates[index].confidence_curve != nullptr;
  };
  if (std::ranges::none_of(indices, has_curve)) return;
  double deviate = 0;
  for (const LinearForm& form : forms) {
    deviate = std::max(deviate, compute_projected_deviate(form, fit));
  }
  test = make_chi_square_test(test.name, square(deviate), 1);
  test.method = "chi-square equivalent of the test for weak instruments";
  if (indices.size() == 1) return;
  test.p_value = std::min(test.p_value * static_cast<double>(indices.size()), 1.0);
  test.method += fmt::format(", Bonferroni over {} estimates", indices.size());
}

}  // namespace

Test wald_test(const Result& result, std::span<const std::string> restrictions) {
  const Result::State& state = require_usable_state(result, "be tested");
  if (restrictions.empty()) throw_input_error("a Wald test needs a restriction, such as 'x = 0'");
  if (!state.fit.regular)
    throw_input_error(
        "the fit is not regular, so a Wald test does not hold; use a bootstrap interval");
  bool has_slant = false;
  std::vector<LinearForm> forms;
  for (const std::string& text : restrictions) {
    std::ranges::move(parse_restrictions(text, result), std::back_inserter(forms));
  }
  for (const LinearForm& form : forms) {
    for (const auto& [i, weight] : form.weights) {
      const ParameterEstimate& estimate = state.fit.estimates[i];
      if (std::isnan(estimate.std_error))
        throw_input_error("'{}' has no standard error, so it has no Wald test", estimate.name);
      has_slant |= estimate.name == "slant";
    }
  }
  Test test = run_wald_test("wald", prepare_wald_contrasts(forms, state));
  if (std::isnan(test.statistic)) {
    throw_input_error(
        "the restrictions have no joint test: one follows from the others, or their covariance is "
        "singular or unavailable, as with few clusters or among more than {} estimates",
        Covariance::max_complete_rows);
  }
  apply_confidence_curves(forms, state.fit, test);
  if (has_slant) {
    test.note =
        "Near a slant of 0 a Wald test fails; compare with the normal fit by likelihood ratio.";
  }
  return test;
}

Test lr_test(const Result& given_restricted, const Result& given_full) {
  const auto [restricted, full] = align_likelihoods(given_restricted, given_full);
  if (full.free_parameters() <= restricted.free_parameters()) {
    throw_input_error(
        "the restricted fit comes first, and must have fewer parameters than the full one, but "
        "they have {} and {}",
        restricted.free_parameters(), full.free_parameters());
  }
  const Nesting nesting = require_nested_models(restricted, full);
  const double gain = full.loglik() - restricted.loglik();
  if (gain < -1e-5) {
    throw_input_error(
        "the full fit's log-likelihood is lower by {:.4g}, so it is not the maximum of a model "
        "that includes the restricted fit; check the warnings of both, or use Vuong's test",
        -gain);
  }
  Test test{.name = "lr",
            .statistic = 2 * std::max(gain, 0.0),
            .df = static_cast<double>(full.free_parameters() - restricted.free_parameters()),
            .method = "chi-square"};
  note_common_terms(given_restricted, given_full, test);
  if (!restricted.state().fit.regular || !full.state().fit.regular) {
    test.method = "none";
    add_note("A fit is not regular, so the statistic has no chi-square distribution.", test);
    return test;
  }
  test.p_value = chi_square_upper_tail(test.statistic, test.df);
  const std::size_t boundary_count = nesting.boundary_count;
  if (has_dependent_rows(restricted) ||
      needs_scaled_likelihood_ratio(nesting.restrictions, full.state())) {
    adjust_for_dependence(restricted, full, nesting.restrictions, boundary_count, test);
  } else if (boundary_count > 0) {
    // Self and Liang (1987). With more than one such parameter, this mixture is an upper bound.
    const double reduced_df_p_value =
        test.df > 1 ? chi_square_upper_tail(test.statistic, test.df - 1) : 0;
    test.p_value = test.statistic < 1e-8 ? 1 : (test.p_value + reduced_df_p_value) / 2;
    test.method =
        fmt::format("equal mixture of chi-square({}) and chi-square({})", test.df - 1, test.df);
    add_note(boundary_count == 1
                 ? "The null lies on the boundary of a parameter's range."
                 : "The null lies on the boundary of several parameters' ranges, so the "
                   "p-value is an upper bound.",
             test);
  } else if (const double residual_df = full.state().fit.residual_df;
             std::isfinite(residual_df) && full.state().estimator->has_outcomes()) {
    // For least squares the statistic is n log(1 + df F / residual_df).
    test.p_value = scaled_f_upper_tail(residual_df * std::expm1(test.statistic / full.n()), test.df,
                                       residual_df);
    test.method = fmt::format("F({:g}, {:.0f}), as for least squares", test.df, residual_df);
  }
  return test;
}

Test vuong_test(const Result& given_first, const Result& given_second) {
  const auto [first, second] = align_likelihoods(given_first, given_second);
  const auto get_rows = [](const Result& result) {
    return get_rows_in_fitted_order(result, "vuong_test");
  };
  const auto compute_row_logliks = [&](const Result& result) {
    return result.state().estimator->compute_row_logliks(get_rows(result),
                                                         result.state().fit.get_values());
  };
  if (match_fingerprints(compute_fingerprint(get_rows(first)),
                         compute_fingerprint(get_rows(second))) == RowMatch::reordered) {
    throw_input_error("vuong_test needs fits to the same rows in the same order");
  }
  const Array<double> counts = first.state().estimator->evaluate_counts(get_rows(first));

  const Result& reference_fit = has_dependent_rows(first) ? first : second;
  std::vector<Dependence> dependence;
  Test test{.name = "vuong", .method = "normal, two-sided"};
  note_common_terms(given_first, given_second, test);
  double residual_df = infinity;
  if (has_dependent_rows(reference_fit) ||
      reference_fit.state().estimator->has_sampling_weights()) {
    dependence =
        build_dependence(reference_fit.state().errors, get_rows(reference_fit), reference_fit.n());
    residual_df = compute_median_correction(reference_fit.state().fit).df;
    test.method = "two-sided, " + reference_fit.error_method();
  }
  test.statistic =
      compute_vuong_statistic(compute_row_logliks(first), compute_row_logliks(second), counts,
                              dependence, first.state().estimator->has_sampling_weights());
  test.p_value = scaled_f_upper_tail(square(test.statistic), 1, residual_df);
  if (std::isnan(test.statistic)) {
    add_note("The two fits give every row the same likelihood.", test);
  } else if (first.family() != second.family() &&
             (is_subfamily(find_family(first.family()), find_family(second.family())) ||
              is_subfamily(find_family(second.family()), find_family(first.family())))) {
    add_note(
        "One family is a special case of the other; if the fits are nested, use the likelihood "
        "ratio.",
        test);
  }
  return test;
}

}  // namespace skewfit
