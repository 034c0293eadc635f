#include "inference/standard_errors.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/input_error.hpp"
#include "inference/bootstrap.hpp"
#include "inference/clusters.hpp"
#include "inference/corrected_sandwich.hpp"
#include "inference/flat_set_variance.hpp"
#include "inference/induced_smoothing.hpp"
#include "inference/information_inverse.hpp"
#include "inference/model_selection.hpp"
#include "inference/quasi_likelihood.hpp"
#include "inference/robust_tests.hpp"
#include "inference/small_sample_correction.hpp"

namespace skewfit {
namespace {

enum class Method { model, quasi, sandwich, cluster, newey_west, bootstrap, parametric, none };

const std::vector<std::string>& list_method_names() {
  static const std::vector<std::string> names{"model",      "quasi",     "sandwich",   "cluster",
                                              "newey-west", "bootstrap", "parametric", "none"};
  return names;
}

Method parse_method(const std::string& se) {
  return static_cast<Method>(require_name_index("kind of standard error", se, list_method_names()));
}

bool is_corrected(const ErrorOptions& options) {
  static const std::vector<std::string> names{"auto", "none"};
  return require_name_index("correction", options.correction, names) == 0;
}

std::string choose_default_method(const Result::State& state) {
  const CovarianceInputs& linear = state.fit.covariance_inputs;
  if (!state.errors.cluster.empty()) return "cluster";
  if (state.estimator->has_sampling_weights()) return "sandwich";
  if (!is_usable(state.fit.status)) return "model";
  if (!linear.information) return "sandwich";
  return is_corrected(state.errors) && !linear.quasi_likelihood_variables.empty() ? "quasi"
                                                                                  : "model";
}

std::size_t get_lag_count(const ErrorOptions& options, double observations) {
  if (options.se != "newey-west") return 0;
  return options.lags.value_or(static_cast<int>(4 * std::pow(observations / 100, 2.0 / 9)));
}

std::string describe_sandwich(const ErrorOptions& options, const std::vector<Dependence>& terms) {
  std::string text;
  for (std::size_t i = 0; i < options.cluster.size(); ++i) {
    text += fmt::format("{} {} ({} clusters)", i == 0 ? "clustered by" : " and", options.cluster[i],
                        terms[i].groups);
  }
  if (!text.empty()) return text;
  return terms[0].lags == 0 ? "sandwich" : fmt::format("Newey-West, {} lags", terms[0].lags);
}

void warn_of_few_clusters(const std::string& name, std::size_t cluster_count, Fit& fit) {
  constexpr std::size_t min_cluster_count = 10;
  if (cluster_count >= min_cluster_count) return;
  fit.warnings.push_back(fmt::format(
      "'{}' has only {} clusters, so the standard errors are imprecise.", name, cluster_count));
}

void warn_of_negative_variances(const Covariance& covariance, Fit& fit) {
  std::vector<std::string> negative;
  for (std::size_t i = 0; i < fit.estimates.size(); ++i) {
    if (covariance(i, i) < 0) negative.push_back(fit.estimates[i].name);
  }
  if (negative.empty()) return;
  fit.warnings.push_back(
      fmt::format("Two-way clustering gives {} a negative variance, and so no standard error. It "
                  "needs many clusters each way.",
                  format_quoted_list(negative)));
}

void set_df(double df, Fit& fit) {
  for (ParameterEstimate& estimate : fit.estimates) estimate.df = df;
}

// Multiplies the covariance by n / df, as when a residual sum of squares is divided by df.
void apply_residual_df(double df, Result::State& state) {
  if (std::isinf(df)) return;
  Fit& fit = state.fit;
  state.covariance.scale_errors(
      Vector(fit.estimates.size(), std::sqrt(fit.observation_count / df)));
  set_df(df, fit);
}

// The rows less the coefficients, and at least 1.
double count_regression_df(const Fit& fit) {
  const auto coefficient_count =
      std::ranges::count_if(fit.estimates, [](const ParameterEstimate& estimate) {
        return estimate.kind == Estimate::Kind::free && !estimate.term.empty();
      });
  return std::max(fit.observation_count - std::max(static_cast<double>(coefficient_count), 1.0),
                  1.0);
}

void add_model_covariance(Result::State& state) {
  Fit& fit = state.fit;
  if (!fit.covariance_inputs.information) {
    throw_input_error("this estimator has no model-based errors; use se = 'sandwich'");
  }
  state.error_method = fit.covariance_inputs.information_name;
  state.covariance = compute_model_covariance(fit.covariance_inputs);
  apply_residual_df(fit.residual_df, state);
  if (std::isfinite(fit.residual_df)) fit.corrections.emplace_back("residual degrees of freedom");
}

// A coefficient of the mean that depends on few rows is as far from normal as their scores are.
void apply_kurtosis_df(Result::State& state) {
  Fit& fit = state.fit;
  if (!fit.covariance_inputs.index_scores || !needs_kurtosis_df(fit)) return;
  const std::string primary_name = state.estimator->describe_model().primary_parameter;
  std::vector<SparseVector> slopes = fit.covariance_inputs.estimate_gradients;
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    if (fit.estimates[i].parameter != primary_name) slopes[i].clear();
  }
  if (is_kurtosis_negligible(fit.covariance_inputs, slopes)) return;
  const Vector kurtoses = CorrectedSandwich(fit, {}, false).compute_kurtoses(slopes);
  for (std::size_t i = 0; i < kurtoses.size(); ++i) {
    fit.estimates[i].df = compute_kurtosis_df(fit, kurtoses[i], 1);
  }
  const auto is_reduced = [&](const ParameterEstimate& estimate) {
    return estimate.df < fit.residual_df;
  };
  if (std::ranges::any_of(fit.estimates, is_reduced)) {
    fit.corrections.emplace_back("t matched to each coefficient's kurtosis");
  }
}

void add_quasi_covariance(Result::State& state) {
  Fit& fit = state.fit;
  if (!fit.covariance_inputs.information ||
      fit.covariance_inputs.quasi_likelihood_variables.empty()) {
    throw_input_error(
        "se = 'quasi' needs a maximum likelihood regression for the mean of a linear exponential "
        "family, such as tweedie or gamma, without censoring or truncation; use se = 'sandwich'");
  }
  state.error_method = "quasi-likelihood sandwich";
  state.covariance = compute_quasi_covariance(fit.covariance_inputs, is_corrected(state.errors));
  if (!is_corrected(state.errors)) return;
  // The pooled dispersion is estimated even if the family's own is fixed.
  if (std::isinf(fit.residual_df)) fit.residual_df = count_regression_df(fit);
  apply_residual_df(fit.residual_df, state);
  fit.corrections.emplace_back("residual degrees of freedom");
  fit.corrections.emplace_back("pooled Pearson dispersion as a floor");
  apply_kurtosis_df(state);
}

// Without a formula or weights all rows have the same leverage, so that HC2 is HC1.
bool needs_leverages(const Result::State& state) {
  const Fit& fit = state.fit;
  if (!fit.covariance_inputs.index_scores) return false;
  return state.errors.se != "sandwich" || state.estimator->has_sampling_weights() ||
         std::ranges::any_of(fit.estimates,
                             [](const ParameterEstimate& e) { return !e.term.empty(); });
}

void add_corrected_sandwich(const std::vector<Dependence>& terms, Result::State& state) {
  Fit& fit = state.fit;
  const bool is_newey_west = state.errors.se == "newey-west";
  CorrectedSandwich::Errors errors = CorrectedSandwich(fit, terms, is_newey_west).compute_errors();
  state.covariance = std::move(errors.covariance);
  for (std::size_t i = 0; i < errors.df.size(); ++i) fit.estimates[i].df = errors.df[i];
  fit.corrections.push_back(is_newey_west
                                ? "equivalent degrees of freedom of the Bartlett kernel"
                                : fmt::format("{} with Satterthwaite degrees of freedom",
                                              state.errors.cluster.empty() ? "HC2" : "CR2"));
  if (errors.has_imputed_variance) {
    fit.corrections.emplace_back("pooled variance where the leverage is 1");
  }
}

// For scores that are not factored by linear predictor, or that all have the same leverage.
void correct_for_equal_leverages(const std::vector<Dependence>& terms, Result::State& state) {
  Fit& fit = state.fit;
  double df = count_regression_df(fit);
  if (state.errors.se == "sandwich") {
    apply_residual_df(df, state);
    fit.corrections.emplace_back("HC1 with residual degrees of freedom");
    return;
  }
  for (const Dependence& term : terms) df = std::min(df, limit_df(term, df));
  set_df(df, fit);
  fit.corrections.emplace_back(state.errors.cluster.empty()
                                   ? "equivalent degrees of freedom of the Bartlett kernel"
                                   : "CR1 with G - 1 degrees of freedom");
}

void add_sandwich_covariance(const Table& rows, Result::State& state) {
  const std::vector<Dependence> terms =
      build_dependence(state.errors, rows, state.fit.observation_count);
  state.error_method = describe_sandwich(state.errors, terms);
  if (is_corrected(state.errors) && needs_leverages(state)) {
    add_corrected_sandwich(terms, state);
  } else {
    state.covariance = compute_sandwich_covariance(state.fit.covariance_inputs, terms);
    if (is_corrected(state.errors)) correct_for_equal_leverages(terms, state);
  }
  const std::vector<std::string>& by = state.errors.cluster;
  if (by.empty()) return;
  const std::size_t coarser = by.size() == 2 && terms[1].groups < terms[0].groups ? 1 : 0;
  warn_of_few_clusters(by[coarser], terms[coarser].groups, state.fit);
  if (by.size() == 2) warn_of_negative_variances(state.covariance, state.fit);
}

void correct_for_selection(Result::State& state) {
  const auto* model = dynamic_cast<const SelectedModel*>(state.estimator.get());
  if (model != nullptr) model->correct_for_selection(state.covariance, state.fit);
}

// Multiplies the distance of each draw from its estimate by `stretch`, on the scale of the link, so
// that percentile intervals have the same correction as standard errors.
void rescale_draws(const Fit& fit, Matrix& draws) {
  for (std::size_t i = 0; i < fit.estimates.size(); ++i) {
    const ParameterEstimate& estimate = fit.estimates[i];
    if (estimate.se_multiplier == 1) continue;
    const double centre = apply_link(estimate.link, estimate.value);
    for (std::size_t b = 0; b < draws.rows(); ++b) {
      const double index =
          centre + estimate.se_multiplier * (apply_link(estimate.link, draws(b, i)) - centre);
      draws(b, i) = std::clamp(apply_inverse_link(estimate.link, index), estimate.range.low,
                               estimate.range.high);
    }
  }
}

void add_asymptotic_errors(const Table& rows, Result::State& state) {
  Fit& fit = state.fit;
  const CovarianceInputs& linear = fit.covariance_inputs;
  if (state.errors.se == "model") {
    add_model_covariance(state);
  } else if (state.errors.se == "quasi") {
    add_quasi_covariance(state);
  } else {
    add_sandwich_covariance(rows, state);
  }
  if (state.errors.se != "model" && linear.information) {
    state.inverse_information = compute_model_covariance(linear);
  }
  add_flat_set_variance(linear, state.covariance);
  for (std::size_t i = 0; i < fit.estimates.size(); ++i) {
    if (!linear.estimate_gradients[i].empty())
      fit.estimates[i].std_error = state.covariance.get_std_error(i);
  }
  warn_of_singular_information(state.covariance, fit);
  if (!is_corrected(state.errors)) return;
  if (state.errors.se != "newey-west")
    fit.residual_df_multiplier = make_residual_df_correction(fit).se_multiplier;
  // The bread of a sandwich is already smoothed, with a wider kernel.
  if (state.errors.se == "model") {
    apply_induced_smoothing(state.estimator->describe_model().family, state.covariance, fit);
  }
  state.estimator->add_small_sample_corrections(state.covariance, fit);
  correct_for_selection(state);
}

void add_resampled_errors(const Table& rows, const Execution& execution, Result::State& state) {
  const ErrorOptions& options = state.errors;
  // Each replicate repeats any selection for which the fit has set a correction.
  for (ParameterEstimate& estimate : state.fit.estimates) estimate.se_multiplier = 1;
  state.fit.corrections.clear();
  if (state.draws.rows() == 0) {
    state.draws = draw_replicates(*state.estimator, rows, state.fit, options, 0, options.replicates,
                                  execution);
  }
  if (!options.cluster.empty()) {
    const std::size_t cluster_count = find_clusters(rows, options.cluster[0]).groups;
    warn_of_few_clusters(options.cluster[0], cluster_count, state.fit);
    if (is_corrected(options)) {
      set_df(static_cast<double>(cluster_count - 1), state.fit);
      state.fit.corrections.emplace_back("G - 1 degrees of freedom");
    }
  }
  add_bootstrap_errors(rows, state);
  if (is_corrected(options) && !state.covariance.empty()) {
    correct_for_selection(state);
    rescale_draws(state.fit, state.draws);
  }
  // Likelihood ratios that the default errors scale must stay scaled after resampling the rows.
  const CovarianceInputs& linear = state.fit.covariance_inputs;
  if (options.se == "bootstrap" && !state.covariance.empty() && linear.information &&
      !linear.quasi_likelihood_variables.empty()) {
    state.inverse_information = compute_model_covariance(linear);
  }
}

// Moves each estimate's `se_multiplier` into its standard error and the covariance, so that every
// output shows the standard error that its interval and p-value use.
void finalize_corrections(Result::State& state) {
  Fit& fit = state.fit;
  const bool has_corrections = is_corrected(state.errors) && !state.covariance.empty();
  if (!has_corrections) fit.corrections.clear();
  Vector factors;
  for (ParameterEstimate& estimate : fit.estimates) {
    const double se_multiplier = std::exchange(estimate.se_multiplier, 1);
    factors.push_back(has_corrections ? se_multiplier : 1);
    estimate.std_error *= factors.back();
    if (std::isnan(estimate.std_error)) estimate.df = infinity;
  }
  state.covariance.scale_errors(factors);
}

}  // namespace

// Each way of grouping is scaled by G / (G - 1). Two ways count their common pairs twice, so those
// are taken out again (Cameron, Gelbach and Miller 2011).
std::vector<Dependence> build_dependence(const ErrorOptions& options, const Table& rows,
                                         double observations) {
  if (options.cluster.empty()) return {{.lags = get_lag_count(options, observations)}};
  std::vector<Dependence> terms;
  terms.reserve(3);
  for (const std::string& name : options.cluster) terms.push_back(find_clusters(rows, name));
  if (terms.size() == 2) {
    terms.push_back(intersect_clusters(terms[0], terms[1]));
    terms.back().factor = -1;
  }
  for (Dependence& term : terms) {
    term.factor *= static_cast<double>(term.groups) / static_cast<double>(term.groups - 1);
  }
  return terms;
}

void check_error_options(const ErrorOptions& options, const Estimator& estimator,
                         const Table& rows) {
  if (options.cluster.size() > 2) throw_input_error("cluster takes one or two columns");
  if (options.lags && (options.se != "newey-west" || *options.lags < 0)) {
    throw_input_error("lags must be at least 0, and goes with se = 'newey-west'");
  }
  is_corrected(options);
  if (options.se.empty()) return;
  const Method method = parse_method(options.se);
  if (estimator.has_sampling_weights() && method != Method::sandwich && method != Method::cluster &&
      method != Method::bootstrap && method != Method::none) {
    throw_input_error(
        "se = '{}' ignores the sampling design, so it does not go with sampling_weights; use "
        "'sandwich', 'cluster' or 'bootstrap'",
        options.se);
  }
  if (is_bootstrap(options)) return check_bootstrap(options, estimator, rows);
  if (method == Method::cluster && options.cluster.empty()) {
    throw_input_error("se = 'cluster' needs the option cluster, which names the column of groups");
  }
  if (method != Method::cluster && !options.cluster.empty()) {
    throw_input_error("the option cluster does not go with se = '{}'", options.se);
  }
  if (method == Method::newey_west && !estimator.evaluate_counts(rows).empty()) {
    throw_input_error(
        "se = 'newey-west' needs rows in order of time, so it does not go with counts");
  }
}

void add_standard_errors(const Table& rows, const Execution& execution, Result::State& state) {
  Fit& fit = state.fit;
  ErrorOptions& options = state.errors;
  if (options.se.empty()) options.se = choose_default_method(state);
  if (state.estimator->has_sampling_weights()) apply_sampling_weights(fit.covariance_inputs);
  if (is_corrected(options)) fit.residual_df = count_residual_df(fit);
  if (is_bootstrap(options) && is_usable(fit.status)) {
    add_resampled_errors(rows, execution, state);
  } else if (parse_method(options.se) == Method::none || !is_usable(fit.status) || !fit.regular) {
    state.error_method = "none";
  } else {
    add_asymptotic_errors(rows, state);
  }
  finalize_corrections(state);
  if (fit.covariance_inputs.information) scale_builtin_likelihood_ratios(state);
}

}  // namespace skewfit
