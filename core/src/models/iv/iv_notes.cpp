// The instrument diagnostics and warnings of an IvEstimator.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "inference/confidence_curve.hpp"
#include "inference/wald.hpp"
#include "models/aliases.hpp"
#include "models/iv/first_stage.hpp"
#include "models/iv/instrument_moments.hpp"
#include "models/iv/iv_estimator.hpp"
#include "numeric/special.hpp"
#include "numeric/working_unit.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The rule of thumb of Staiger and Stock (1997). It decides only whether to warn of bias.
constexpr double min_first_stage_f = 10;
// The level of the intervals in a summary.
constexpr double summary_level = 0.95;

// An endogenous column, less its fit on the exogenous terms, in two parts.
struct FirstStageDecomposition {
  Vector explained;  // by the excluded instruments
  Vector left;
};

// What remains of one column after two-stage least squares on the others (Sanderson and Windmeijer
// 2016).
FirstStageDecomposition partial_out_others(std::vector<FirstStageDecomposition> others,
                                           std::size_t e) {
  FirstStageDecomposition own = std::move(others[e]);
  others.erase(others.begin() + static_cast<std::ptrdiff_t>(e));
  Matrix gram(others.size(), others.size());
  Vector products(others.size());
  for (std::size_t a = 0; a < others.size(); ++a) {
    products[a] = arrays::dot(others[a].explained, own.explained);
    for (std::size_t b = 0; b < others.size(); ++b) {
      gram(a, b) = arrays::dot(others[a].explained, others[b].explained);
    }
  }
  const Vector slopes = ModifiedCholeskySolver(gram).solve(products);
  for (std::size_t a = 0; a < others.size(); ++a) {
    arrays::add_multiple(-slopes[a], others[a].explained, own.explained);
    arrays::add_multiple(-slopes[a], others[a].left, own.left);
  }
  return own;
}

// The table of estimates shows one interval, so a confidence set of any other shape is reported in
// a warning.
void warn_of_irregular_set(const ParameterEstimate& estimate, Fit& fit) {
  if (!estimate.confidence_curve) return;
  const std::vector<Interval> set =
      estimate.confidence_curve->compute_confidence_set(summary_level);
  const bool is_bounded = set.empty() || std::isfinite(set.back().high - set.front().low);
  if (is_bounded && set.size() == 1 && set[0].contains(estimate.value)) return;
  std::vector<std::string> pieces;
  pieces.reserve(set.size());
  for (const auto [low, high] : set) pieces.push_back(fmt::format("{:.4g} to {:.4g}", low, high));
  std::string_view explanation = "The table shows the smallest interval that contains it.";
  if (!is_bounded) {
    explanation = "It is unbounded, because the instruments may have no effect on the term.";
  } else if (set.size() <= 1) {
    explanation =
        "It excludes the estimate, as happens when many instruments bias two-stage "
        "estimates, or when the instruments contradict each other.";
  }
  fit.warnings.push_back(fmt::format(
      "The {:g}% confidence set of '{}' is {}. {}", 100 * summary_level, estimate.name,
      set.empty() ? "empty" : fmt::format("{}", fmt::join(pieces, " and ")), explanation));
}

}  // namespace

void IvEstimator::add_first_stage_tests(const Table& rows, const Covariance& covariance,
                                        Fit& fit) const {
  const Design exogenous = exogenous_.build_design(rows);
  const Design shared = select_included_exogenous(exogenous);
  const Array<double> weights = evaluate_counts(rows);
  const FirstStage full(exogenous, weights, {.threads = 1});
  const FirstStage restricted(shared, weights, {.threads = 1});
  const auto df = static_cast<double>(full.get_rank() - restricted.get_rank());
  std::vector<FirstStageDecomposition> columns;
  for (Vector& column : build_endogenous_columns(rows)) {
    const Interval range = arrays::finite_range(column);
    arrays::standardise(column, 0, 1 / choose_unit(range.high - range.low), column);
    const Array<double> whole = restricted.fit(column).residuals;
    const Array<double> left = full.fit(column).residuals;
    columns.push_back({{whole.begin(), whole.end()}, {left.begin(), left.end()}});
    arrays::add_multiple(-1, left, columns.back().explained);
    multiply_by_root_weights(weights, columns.back().explained);
    multiply_by_root_weights(weights, columns.back().left);
  }
  const auto add_test = [&](std::string name, const FirstStageDecomposition& column,
                            double instruments) {
    const double residual_variance =
        arrays::sum_of_squares(column.left, 0) / static_cast<double>(rows.rows() - full.get_rank());
    const double f = arrays::sum_of_squares(column.explained, 0) / instruments / residual_variance;
    Test& test =
        fit.tests.emplace_back(Test{std::move(name), f, instruments, not_a_number, "none"});
    // The classical F has no known distribution under probability weights.
    if (!has_sampling_weights()) {
      test.p_value = chi_square_upper_tail(f * instruments, instruments);
      test.method = "chi-square(df) test of df * F";
    }
    return f;
  };
  for (std::size_t e = 0; e < columns.size(); ++e) {
    const double classical_f =
        add_test(fmt::format("first_stage({})", endogenous_[e]), columns[e], df);
    const double conditional_df = df - static_cast<double>(columns.size() - 1);
    double f = columns.size() == 1
                   ? classical_f
                   : add_test(fmt::format("conditional_first_stage({})", endogenous_[e]),
                              partial_out_others(columns, e), conditional_df);

    std::vector<LinearForm> instruments;
    for (std::size_t j = 0; j < exogenous.names.size(); ++j) {
      const std::size_t i = count_second_stage_estimates() + e * exogenous.names.size() + j;
      const bool is_shared = std::ranges::count(shared.names, exogenous.names[j]) > 0;
      if (!is_shared && !std::isnan(fit.estimates[i].std_error))
        instruments.push_back({0, {{i, 1}}});
    }
    if (!instruments.empty()) {
      const Test& robust = fit.tests.emplace_back(
          run_wald_test(fmt::format("robust_first_stage({})", endogenous_[e]),
                        build_contrasts(instruments, fit, covariance)));
      // The classical F overstates the strength of instruments that vary by cluster.
      f *= std::fmin(compute_wald_statistic(instruments, fit, covariance) / robust.df / classical_f,
                     1);
    }
    const ParameterEstimate& coefficient = fit.estimates[find_coefficient(endogenous_[e])];
    if (f < min_first_stage_f) {
      fit.warnings.push_back(fmt::format(
          "The instruments for '{}' are weak ({}first-stage F = {:.3g}, below {}), so the "
          "estimates "
          "may be biased and their standard errors may mislead.{}",
          endogenous_[e], columns.size() > 1 ? "conditional " : "", f, min_first_stage_f,
          coefficient.confidence_curve ? " Use the intervals and p-values, which stay valid."
                                       : ""));
    }
    warn_of_irregular_set(coefficient, fit);
  }
}

void IvEstimator::add_exogeneity_test(const Covariance& covariance, Fit& fit) const {
  std::vector<LinearForm> forms;
  for (std::size_t e = 0; e < endogenous_.size(); ++e) {
    if (!std::isnan(fit.estimates[find_control_index(e)].std_error))
      forms.push_back({0, {{find_control_index(e), 1}}});
  }
  if (forms.empty()) return;
  fit.tests.push_back(run_wald_test("exogeneity", build_contrasts(forms, fit, covariance)));
}

void IvEstimator::add_small_sample_corrections(const Covariance& covariance, Fit& fit) const {
  second_stage_->add_small_sample_corrections(covariance, fit);
}

void IvEstimator::annotate_fit(const Table& rows, const Covariance& covariance, Fit& fit) const {
  second_stage_->annotate_fit(with_fitted_controls(rows, fit.get_values()), covariance, fit);
  // Every first stage has the same design, so the aliases of one serve all.
  record_aliases(exogenous_, rows, count_second_stage_estimates(), fit);
  // Weak instruments do not affect the size of this Wald test.
  add_exogeneity_test(covariance, fit);
  const auto earlier = std::ssize(fit.tests);
  add_first_stage_tests(rows, covariance, fit);
  std::ranges::rotate(fit.tests, fit.tests.begin() + earlier);
  fit.notes.emplace_back("The log-likelihood is that of the second stage.");
}

}  // namespace skewfit
