#include "models/regression/normality.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "base/parallel.hpp"
#include "inference/resample.hpp"
#include "inference/simulated_p_value.hpp"
#include "inference/standard_errors.hpp"
#include "inference/working_correlation.hpp"
#include "models/regression/regression_estimator.hpp"
#include "numeric/special.hpp"
#include "simd/arrays.hpp"
#include "skewfit/inference.hpp"

namespace skewfit {
namespace {

constexpr int min_replicates = 19;
constexpr int max_replicates = 1'000'000;
constexpr double max_expanded_rows = 1e7;

const RegressionEstimator& require_linear_model(const Result& result,
                                                std::string_view message_prefix) {
  const auto* model = dynamic_cast<const RegressionEstimator*>(
      require_usable_state(result, "be compared with the normal model").estimator.get());
  if (model == nullptr || model->get_family().info().equivariance != Equivariance::location_scale) {
    throw_input_error("{} a regression by maximum likelihood whose formula models the location",
                      message_prefix);
  }
  if (!model->formulas().reader.read(result.data()).is_complete()) {
    throw_input_error("{} a response with no censoring or truncation", message_prefix);
  }
  return *model;
}

struct UnweightedRegression {
  Table rows;  // with counts as repeated rows
  Vector y;    // less the offset
  Design design;
};

UnweightedRegression make_unweighted_regression(const Result& result) {
  const RegressionEstimator& model = require_linear_model(result, "the normality tests need");
  if (model.get_method().kind != EstimationMethod::Kind::ml) {
    throw_input_error("the normality tests need a fit by maximum likelihood, not a robust one");
  }
  if (model.has_sampling_weights() || model.formulas().reader.get_exposure()) {
    throw_input_error(
        "the normality tests need identically distributed errors from a simple random sample, "
        "so they are not available with {}",
        model.has_sampling_weights() ? "sampling_weights" : "exposure");
  }
  const Array<double> counts = model.evaluate_counts(result.data());
  if (!counts.empty() && result.n() > max_expanded_rows) {
    throw_input_error("the counts add up to {}, above the normality tests' limit of {:.0f}",
                      result.n(), max_expanded_rows);
  }
  Table rows = counts.empty() ? result.data() : repeat_rows(result.data(), counts);
  if (result.state().errors.se == "newey-west")
    rows = get_rows_in_fitted_order(result, "se = 'newey-west'");
  const RegressionProblem problem = model.build_problem(rows, {});
  for (std::size_t k = 0; k < model.get_family().info().size(); ++k) {
    if (!problem.is_fixed(k) && (k == 0 || !problem.designs[k])) continue;
    throw_input_error(
        "the normality tests need {} to be estimated, with no formula but the location's",
        model.get_family().info().parameters[k].name);
  }
  Vector y(problem.response.y.begin(), problem.response.y.end());
  Design design =
      problem.designs[0].value_or(Design{y.size(), {"(Intercept)"}, {{.columns = {0}}}});
  if (!design.offset.empty()) arrays::add_multiple(-1, design.offset, y);
  design.offset = {};
  return {std::move(rows), std::move(y), std::move(design)};
}

// A Monte Carlo test has the correct size with any replicate count, so a larger problem gets fewer.
// The cost is estimated from the dimensions, not timed, so that the choice is the same on every
// machine.
int choose_replicate_count(const NormalityOptions& options, const Design& design, bool fits_gtl) {
  static const std::vector<std::string> kinds{"auto", "simulated", "asymptotic"};
  require_name_index("kind of p-value", options.p_values, kinds);
  if (options.replicates < min_replicates || options.replicates > max_replicates) {
    throw_input_error("replicates is {}, but must be from {} to {}", options.replicates,
                      min_replicates, max_replicates);
  }
  if (options.p_values != "auto") return options.p_values == "simulated" ? options.replicates : 0;
  const auto width = static_cast<double>(design.blocks.size());
  const double cost = static_cast<double>(design.row_count) * (20 + width + square(width) / 50) *
                      (fits_gtl ? 10 : 1);
  if (cost <= 5e5) return options.replicates;
  if (cost <= 5e6) return std::min(options.replicates, 199);
  return std::min(options.replicates, cost <= 5e7 ? 99 : 39);
}

// The null values of the statistics, and whether a p-value may fall below their resolution.
struct NullSamples {
  std::vector<NormalityStatistics> statistics;
  bool allows_extrapolation = false;
};

// A sample that lacks the statistic is left out, as the data's own would have been.
template <class StatisticGetter>
void simulate_p_value(const NormalityStatistics& observed, const NullSamples& samples,
                      const StatisticGetter& get_statistic, Test& test) {
  Vector null_values(samples.statistics.size());
  std::ranges::transform(samples.statistics, null_values.begin(), get_statistic);
  const SimulatedPValue simulated =
      samples.allows_extrapolation
          ? extrapolate_p_value(get_statistic(observed), null_values)
          : compute_monte_carlo_p_value(get_statistic(observed), null_values);
  test.p_value = simulated.p_value;
  test.method = fmt::format("simulated, {} samples{}", simulated.replicate_count,
                            simulated.is_extrapolated ? ", Pareto tail" : "");
}

template <class StatisticGetter>
Test make_normality_test(const std::string& name, const NormalityStatistics& observed,
                         const NullSamples& samples, const StatisticGetter& get_statistic) {
  const bool is_vuong = name == "vuong";
  const bool has_asymptotic_distribution = observed.regular || name == "lm";
  Test test{.name = name,
            .statistic = is_vuong ? -get_statistic(observed) : get_statistic(observed),
            .df = is_vuong ? not_a_number : 2,
            .method = "none"};
  if (std::isnan(test.statistic)) {
    test.note = fmt::format(
        "There is no {} statistic, because a fit is not regular or lies on a boundary.", test.name);
  } else if (!samples.statistics.empty()) {
    simulate_p_value(observed, samples, get_statistic, test);
  } else if (has_asymptotic_distribution) {
    test.p_value = is_vuong ? normal_cdf(test.statistic) : chi_square_upper_tail(test.statistic, 2);
    test.method = is_vuong ? "normal, one-sided" : "chi-square";
  }
  return test;
}

std::string format_lm_note(const LagrangeMultiplier& lm) {
  std::string note;
  if (lm.range_violations > 0) {
    note = fmt::format(
        "Range violations: {}. LM leaves out such residuals, which lie beyond 4.82 standard "
        "deviations, although they are the strongest evidence against normality. ",
        lm.range_violations);
  }
  if (lm.used_outer_product)
    note += "The Hessian is not definite, so LM uses the outer product of scores. ";
  return note;
}

}  // namespace

Options options_of(NormalityOptions& options) {
  return {{"p_values", &options.p_values,
           "simulated, asymptotic, or auto: simulated, with fewer samples for a large problem and "
           "an extrapolated tail"},
          {"information", &options.information, "For the LM test: hessian, opg or expected"},
          {"replicates", &options.replicates, "Samples to simulate"},
          {"seed", &options.seed, "Seed of the simulation"},
          {"threads", &options.execution.threads, "Threads; by default, all cores"}};
}

std::vector<Test> normality_tests(const Result& result, const NormalityOptions& options) {
  static const std::vector<std::string> informations{"hessian", "expected", "opg"};
  const auto information = static_cast<Information>(
      require_name_index("information", options.information, informations));
  const bool fits_gtl = result.family() == "gtl";
  if (!fits_gtl && result.family() != "normal") {
    throw_input_error("the normality tests require a gtl or a normal fit, not {}", result.family());
  }
  const auto [rows, y, design] = make_unweighted_regression(result);
  NullSamples samples{
      std::vector<NormalityStatistics>(choose_replicate_count(options, design, fits_gtl)),
      options.p_values == "auto"};
  const NormalityTester tester(design, information, fits_gtl);
  const NormalityStatistics observed = tester.compute_statistics(y, false);

  const ErrorOptions& errors = result.state().errors;
  const WorkingCorrelation correlation =
      allows_dependence(errors) ? WorkingCorrelation(build_dependence(errors, rows, result.n()),
                                                     tester.compute_residuals(y))
                                : WorkingCorrelation();
  const auto simulate = [&, row_count = y.size()](std::size_t b) {
    Vector noise(row_count);
    // Replicates count down, so that none repeats data that the user drew with the same seed.
    correlation.draw_normals(options.seed, ~std::uint64_t{b}, noise);
    samples.statistics[b] = tester.compute_statistics(std::move(noise), true);
  };
  parallel_for(samples.statistics.size(), options.execution, simulate, "normality tests");

  using StatisticsRef = const NormalityStatistics&;
  Test lm =
      make_normality_test("lm", observed, samples, [](StatisticsRef s) { return s.lm.statistic; });
  lm.note += format_lm_note(observed.lm);
  if (samples.statistics.empty())
    lm.note +=
        "Chi-square p-values reject normality too often; p_values = 'simulated' gives exact ones. ";
  if (samples.statistics.empty() && allows_dependence(errors)) {
    lm.note += "They also assume independent rows. ";
  }
  if (lm.note.ends_with(' ')) lm.note.pop_back();
  if (!fits_gtl) return {lm};
  return {
      make_normality_test("wald", observed, samples, [](StatisticsRef s) { return s.wald; }),
      make_normality_test("lr", observed, samples, [](StatisticsRef s) { return s.lr; }), lm,
      make_normality_test("vuong", observed, samples, [](StatisticsRef s) { return -s.vuong; })};
}

Table beside_least_squares(const Result& result) {
  const RegressionEstimator& model = require_linear_model(result, "least squares needs");
  const std::size_t size = model.get_equation(0).size();
  const std::vector<ParameterEstimate>& estimates = result.state().fit.estimates;
  FitOptions options;
  static_cast<ErrorOptions&>(options) = result.state().errors;
  if (options.se == "none") options.se = model.has_sampling_weights() ? "sandwich" : "model";
  for (const auto& [option, expression] : model.formulas().reader.list_given_options()) {
    if (option == "counts") options.counts = expression.get_text();
    if (option == "sampling_weights") options.sampling_weights = expression.get_text();
    if (option == "exposure") options.exposure = expression.get_text();
  }
  for (const ParameterEstimate& estimate : std::span(estimates).first(size)) {
    if (estimate.kind == Estimate::Kind::fixed)
      options.fixed["loc:" + estimate.term] = estimate.value;
  }
  const Result normal = fit(result.data(), result.formula(), options);
  // Classical errors divide the sum of squares by n - p, where uncorrected ones divide by n.
  const double residual_df = normal.n() - static_cast<double>(normal.free_parameters() - 1);
  const double factor = options.se == "model" && options.correction == "none"
                            ? std::sqrt(normal.n() / residual_df)
                            : 1;

  std::vector<std::string> terms;
  std::array<Vector, 5> columns;
  for (std::size_t i = 0; i < size; ++i) {
    const ParameterEstimate& ols_estimate = normal.state().fit.estimates[i];
    const double error = factor * ols_estimate.std_error;
    const std::array row{estimates[i].value, estimates[i].std_error, ols_estimate.value, error,
                         estimates[i].std_error / error};
    terms.push_back(estimates[i].term);
    for (std::size_t j = 0; j < row.size(); ++j) columns[j].push_back(row[j]);
  }
  return Table()
      .add("term", Column::text(terms))
      .add("estimate", columns[0])
      .add("std_error", columns[1])
      .add("ols_estimate", columns[2])
      .add("ols_std_error", columns[3])
      .add("std_error_ratio", columns[4]);
}

}  // namespace skewfit
