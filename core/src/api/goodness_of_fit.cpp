#include "skewfit/goodness_of_fit.hpp"

#include <algorithm>
#include <cmath>

#include "base/checked_count.hpp"
#include "base/input_error.hpp"
#include "formula/formula.hpp"
#include "inference/quantile_residuals.hpp"
#include "inference/result_state.hpp"
#include "inference/simulated_p_value.hpp"
#include "inference/standard_errors.hpp"
#include "inference/working_correlation.hpp"
#include "numeric/special.hpp"
#include "study/batch_jobs.hpp"
#include "study/distances.hpp"
#include "study/kolmogorov.hpp"
#include "study/refits.hpp"
#include "study/table_builder.hpp"

namespace skewfit {
namespace {

constexpr std::array test_names{"Kolmogorov-Smirnov", "Anderson-Darling", "Cramer-von Mises"};

ReplicateJob make_replicate_job(const Result& result, const GoodnessOptions& options) {
  check_count("replicates", options.replicates, 0, most_study_replicates);
  if (!is_usable(result.status())) {
    throw_input_error("the fit is {}, so its goodness of fit cannot be tested",
                      name_of(result.status()));
  }
  if (result.state().estimator->has_sampling_weights() &&
      (options.replicates > 0 || options.textbook)) {
    throw_input_error(
        "goodness-of-fit p-values are not available with sampling_weights, because the sampling "
        "design cannot be simulated; pass replicates=0 for the weighted distances alone");
  }
  return {options.replicates, {Distances::names.begin(), Distances::names.end()}};
}

// The conditional distributions of a series depend on its past, so a simulated series must replace
// the response column.
std::string find_response_column(const Result& result) {
  const std::optional<Expression> response =
      Formula::parse(result.formula(), result.data().names()).get_response();
  for (const std::string& name : result.data().names()) {
    if (response && response->get_text() == quote_column_name(name)) return name;
  }
  throw_input_error(
      "bootstrap p-values for a series need a response that is a column, not an expression");
}

Table replace_column(const Table& rows, const std::string& name, const Vector& values) {
  std::vector<std::string> others = rows.names();
  std::erase(others, name);
  return rows.select(others).add(name, values);
}

// Draws responses with the fitted distributions as margins and a Gaussian copula.
class DependentSampler {
 public:
  DependentSampler(const Result& result, const Table& rows, std::uint64_t seed)
      : outcomes_(
            result.state().estimator->compute_outcomes(rows, result.state().fit.get_values())),
        correlation_(build_dependence(result.state().errors, rows, result.n()),
                     compute_normal_scores(outcomes_, seed)),
        seed_(seed) {}

  void draw_responses(std::uint64_t replicate, MutableSpan responses) const {
    Vector probabilities(responses.size());
    correlation_.draw_normals(seed_, replicate, probabilities);
    std::ranges::transform(probabilities, probabilities.begin(), normal_cdf);
    outcomes_.distributions.quantile(probabilities, Tail::lower, Scale::plain, responses);
  }

 private:
  // The clamp keeps a row on the edge of the fitted support from dominating the correlations.
  static Vector compute_normal_scores(const Outcomes& outcomes, std::uint64_t seed) {
    constexpr double max_score = 5;
    Vector scores = compute_randomized_quantile_residuals(outcomes, seed);
    for (double& score : scores) score = std::clamp(score, -max_score, max_score);
    return scores;
  }

  Outcomes outcomes_;
  WorkingCorrelation correlation_;
  std::uint64_t seed_;
};

}  // namespace

Options options_of(GoodnessOptions& options) {
  return {{"replicates", &options.replicates, "Bootstrap samples, each refitted"},
          {"seed", &options.seed, "Seed of the bootstrap"},
          {"textbook", &options.textbook,
           "Add the Kolmogorov-Smirnov p-value that ignores estimation, and so is too large"},
          {"threads", &options.execution.threads, "Threads; by default, all cores"}};
}

Table goodness_of_fit_part(const Result& result, const GoodnessOptions& options, Part part) {
  const ReplicateJob job = make_replicate_job(result, options);
  const Estimator& estimator = *result.state().estimator;
  const ErrorOptions& errors = result.state().errors;
  const Table rows = errors.se == "newey-west"
                         ? get_rows_in_fitted_order(result, "se = 'newey-west'")
                         : result.data();
  const Vector estimates = result.state().fit.get_values();
  if (options.replicates == 0) return {};
  if (!estimator.compute_outcomes(rows, estimates).response.is_complete()) {
    throw_input_error(
        "bootstrap p-values are not available with censoring or truncation; pass replicates=0 for "
        "the distances alone");
  }
  check_can_simulate(estimator, rows, estimates, true);
  const std::string series = estimator.has_independent_rows() ? "" : find_response_column(result);

  // The seed is changed, or the first sample could repeat data that were drawn with it.
  const std::uint64_t seed = ~options.seed;
  // A series model simulates its own dependence.
  std::optional<DependentSampler> sampler;
  if (series.empty() && allows_dependence(errors)) sampler.emplace(result, rows, seed);
  const auto task = [&](std::size_t k, const Execution& inner, MutableSpan row) {
    Vector y;
    const auto record_responses = [&](MutableSpan drawn) {
      if (sampler) sampler->draw_responses(k, drawn);
      y.assign(drawn.begin(), drawn.end());
    };
    const std::optional<Fit> fit = try_fit(estimator, rows,
                                           {.warm_start = estimates,
                                            .simulate = RandomKey{seed, k},
                                            .execution = inner,
                                            .edit_response = record_responses});
    if (!fit) return;
    Outcomes outcomes = estimator.compute_outcomes(
        series.empty() ? rows : replace_column(rows, series, y), fit->get_values());
    if (series.empty()) outcomes.response.y = std::move(y);
    std::ranges::copy(compute_distances(outcomes).to_array(), row.begin());
  };
  return job.run(part, options.execution, "bootstrap", task);
}

Study goodness_of_fit(const Result& result, const GoodnessOptions& options,
                      std::span<const Table> parts) {
  Study study{.title = fmt::format("Goodness of fit: {}, {}", result.family(), result.formula()),
              .replicates = make_replicate_job(result, options).merge(parts)};
  const Distances observed = compute_distances(compute_result_outcomes(result));

  TableBuilder tests;
  double refitted = 0;
  for (std::size_t j = 0; j < test_names.size(); ++j) {
    const std::string name(Distances::names[j]);
    const SimulatedPValue tail =
        compute_monte_carlo_p_value(observed.to_array()[j], study.replicates[name].values());
    refitted = static_cast<double>(tail.replicate_count);
    study.values.emplace_back(name, observed.to_array()[j]);
    study.values.emplace_back(name + "_p_value", tail.p_value);
    tests.add_row()
        .set("test", test_names[j])
        .set("statistic", observed.to_array()[j])
        .set("p_value", tail.p_value)
        .set("method", refitted > 0 ? fmt::format("bootstrap, {} refits", refitted) : "");
  }
  if (refitted < options.replicates) {
    study.notes.push_back(fmt::format("{} of {} samples gave no usable fit, and were left out.",
                                      options.replicates - refitted, options.replicates));
  }
  if (options.textbook) {
    const double p_value = kolmogorov_upper_tail(observed.ks, result.n());
    study.values.emplace_back("textbook_p_value", p_value);
    tests.add_row()
        .set("test", test_names[0])
        .set("statistic", observed.ks)
        .set("p_value", p_value)
        .set("method", "textbook, ignoring parameter estimation");
    study.notes.emplace_back(
        "The textbook p-value is too large when parameters are estimated or values are tied. Use "
        "it only to compare with published work.");
  }
  study.table = tests.build_table();
  return study;
}

Study goodness_of_fit(const Result& result, const GoodnessOptions& options) {
  return goodness_of_fit(result, options, std::array{goodness_of_fit_part(result, options, {})});
}

}  // namespace skewfit
