#include <algorithm>

#include "inference/resample.hpp"
#include "inference/support.hpp"
#include "linalg/linear_algebra.hpp"
#include "numeric/special.hpp"
#include "skewfit/storage.hpp"
#include "support/data.hpp"

namespace skewfit::test {
namespace {

using Texts = std::vector<std::string>;

FitOptions with_kind(FitOptions options, const std::string& kind) {
  options.se = kind == "two-way" ? "cluster" : kind;
  if (options.se == "cluster") options.cluster = {"firm"};
  if (kind == "two-way") options.cluster.emplace_back("year");
  if (kind == "newey-west") options.lags = 3;
  return options;
}

void expect_same_covariance(const Result& a, const Result& b, double tolerance) {
  const Matrix actual = a.covariance();
  const Matrix expected = b.covariance();
  ASSERT_EQ(actual.rows(), expected.rows());
  for (std::size_t i = 0; i < actual.rows(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      if (std::isnan(actual(i, j)) && std::isnan(expected(i, j))) continue;
      ASSERT_NEAR(actual(i, j), expected(i, j), tolerance * std::sqrt(actual(i, i) * actual(j, j)))
          << i << ", " << j;
    }
  }
}

TEST(Covariance, AgreesWithStatsmodels) {
  const Table expected = io::read_table("tests/fixtures/panel-errors.csv");
  ASSERT_EQ(expected.rows(), 12);
  for (std::size_t i = 0; i < expected.rows(); ++i) {
    const auto text = [&](const char* name) {
      return expected[name].levels()[expected[name].codes()[i]];
    };
    SCOPED_TRACE(text("family") + ", " + text("kind"));
    FitOptions options = with_kind(with_family(text("family")), text("kind"));
    if (options.family == "tweedie") options.fixed["power"] = 1.5;
    options.correction = "none";
    const auto estimates = fit(load_panel(), text("response") + " ~ x", options).estimates();
    const auto slope = std::ranges::find(estimates, "x", &Estimate::name);
    EXPECT_NEAR(slope->std_error / get_cell(expected, "slope", i), 1, 1e-6);
    // The gamma intercept is for the scale here, and for the mean in statsmodels.
    if (options.family == "gamma") continue;
    EXPECT_NEAR(estimates[0].std_error / get_cell(expected, "intercept", i), 1, 1e-6);
  }
}

TEST(Covariance, CountsAreRepeatedRows) {
  const Table repeated = repeat_rows(load_panel(), load_panel()["times"].values());
  for (const char* kind : {"model", "sandwich", "cluster", "two-way"}) {
    SCOPED_TRACE(kind);
    FitOptions options = with_kind(with_family("gamma"), kind);
    const Result in_full = fit(repeated, "size ~ x", options);
    options.counts = "times";
    expect_same_covariance(fit(load_panel(), "size ~ x", options), in_full, 1e-5);
  }
}

TEST(Covariance, WideFactorMatchesDummyColumns) {
  constexpr int levels = 40;
  Table data = load_panel();
  Numbers group(data.rows());
  for (std::size_t i = 0; i < group.size(); ++i)
    group[i] = static_cast<double>((i / 2 * 7) % levels);
  data.add("g", group);
  std::string dummies = "size ~ x";
  for (int level = 1; level < levels; ++level)
    dummies += " + I(1 * (g == " + std::to_string(level) + "))";
  for (const std::string kind : {"model", "sandwich", "cluster", "newey-west"}) {
    SCOPED_TRACE(kind);
    FitOptions options = with_kind(with_family("gamma"), kind);
    if (kind != "newey-west") options.counts = "times";
    // CR2 takes another square root for the levels of a wide factor if they cross the clusters.
    if (kind == "cluster") options.correction = "none";
    const Result wide = fit(data, "size ~ x + factor(g)", options);
    const Result dense = fit(data, dummies, options);
    expect_same_covariance(wide, dense, 1e-4);
    EXPECT_NEAR(get_cell(predict(wide, {.interval = "confidence"}), "std_error", 9),
                get_cell(predict(dense, {.interval = "confidence"}), "std_error", 9), 1e-5);
    EXPECT_NEAR(scores(wide).rows(2, 9), scores(dense).rows(2, 9), 1e-4);
  }
}

TEST(Covariance, ScoresAndBreadMakeTheSandwich) {
  const Result plain = fit(load_panel(), "level ~ x");
  const Scores parts = scores(plain);
  EXPECT_EQ(parts.names, (Texts{"(Intercept)", "x", "scale"}));
  const double scale = plain.estimates()[2].value;
  const double z = get_cell(residuals(plain), "standardised", 4);
  EXPECT_NEAR(parts.rows(4, 1), z * get_cell(load_panel(), "x", 4) / scale, 1e-8);
  EXPECT_NEAR(parts.rows(4, 2), (z * z - 1) / scale, 1e-8);

  const Matrix moves = product(parts.rows, parts.inverse_bread);
  const Matrix sandwich = with_errors(plain, {.se = "sandwich", .correction = "none"}).covariance();
  EXPECT_NEAR(cross_product(moves, moves)(1, 2), sandwich(1, 2), 1e-12);
}

TEST(Covariance, ErrorsCanBeChangedAfterTheFit) {
  FitOptions options;
  options.subset = "year > 1";
  const Result plain = fit(load_panel(), "level ~ x", options);
  const ErrorOptions errors{.cluster = {"firm"}};
  EXPECT_INPUT_ERROR(with_errors(plain, errors), "firm");
  options.cluster = errors.cluster;
  const Result later = with_errors(with_columns(plain, load_panel(), errors.cluster), errors);
  const Result direct = fit(load_panel(), "level ~ x", options);
  expect_same_covariance(later, direct, 0);
  EXPECT_EQ(later.notes(), direct.notes());
}

TEST(Covariance, CentredSkewNormalParameters) {
  const Table data = Table().add("y", draw_sample({"skewnormal", {{"slant", {1.5}}}}, 4000, 1));
  const Result result = fit(data, "y", with_family("skewnormal"));
  const Table& centred = result.tables().at(0).second;
  const Distribution distribution = fitted_law(result);
  EXPECT_NEAR(get_cell(centred, "estimate", 1), distribution.property("sd")[0], 1e-12);
  EXPECT_NEAR(get_cell(centred, "estimate", 2), distribution.property("skewness")[0], 1e-12);
  // Near the normal distribution the variances are sd^2 / n, sd^2 / 2n and 6 / n.
  const double unit = get_cell(centred, "estimate", 1) / std::sqrt(4000);
  EXPECT_NEAR(get_cell(centred, "std_error", 0) / unit, 1, 0.02);
  EXPECT_NEAR(get_cell(centred, "std_error", 1) / unit, std::sqrt(0.5), 0.04);
  EXPECT_NEAR(get_cell(centred, "std_error", 2), std::sqrt(6.0 / 4000), 0.004);
}

TEST(Bootstrap, MatchesAnalyticStandardErrors) {
  struct Case {
    ErrorOptions drawn;
    ErrorOptions formula;
    std::string counts;
  };
  const std::vector<Case> cases{
      {{.se = "bootstrap"}, {.se = "sandwich"}},
      {{.se = "bootstrap"}, {.se = "sandwich"}, "times"},
      {{.se = "bootstrap"}, {.se = "sandwich"}, "1000000 * times"},
      {{.se = "bootstrap", .cluster = {"firm"}}, {.cluster = {"firm"}}, "times"},
      {{.se = "parametric"}, {.se = "model"}}};
  for (const Case& one : cases) {
    FitOptions options;
    static_cast<ErrorOptions&>(options) = one.drawn;
    options.counts = one.counts;
    const Result drawn = fit(load_panel(), "level ~ x", options);
    SCOPED_TRACE(drawn.error_method() + one.counts);
    // 999 replicates give a standard error to about 2.2%.
    EXPECT_NEAR(
        drawn.estimates()[0].std_error / with_errors(drawn, one.formula).estimates()[0].std_error,
        1, 0.08);
  }
}

TEST(Bootstrap, IsIndependentOfThreadsAndReplicateRanges) {
  const Result plain = fit(load_panel(), "level ~ x", with_family("t"));
  const ErrorOptions errors{.se = "bootstrap", .replicates = 20, .seed = 7};
  const Result whole = with_errors(plain, errors, {.threads = 1});
  EXPECT_EQ(serialise(with_errors(plain, errors, {.threads = 3})), serialise(whole));

  Matrix draws(20, 4);
  std::ranges::copy(bootstrap_draws(plain, errors, 0, 8).entries(), draws.row(0).begin());
  std::ranges::copy(bootstrap_draws(plain, errors, 8, 12).entries(), draws.row(8).begin());
  EXPECT_EQ(serialise(with_bootstrap(plain, errors, draws)), serialise(whole));
  EXPECT_INPUT_ERROR(bootstrap_draws(plain, errors, 15, 6), "exceeds replicates = 20");
  EXPECT_INPUT_ERROR(with_bootstrap(plain, errors, Matrix(19, 4)), "19 by 4");
}

TEST(Bootstrap, ReportsProgressAndCanBeCancelled) {
  struct Stop {};
  std::size_t last = 0;
  const auto stop = [&](const Progress& progress) {
    if (progress.task == "bootstrap") last = progress.done;
    if (last == 3) throw Stop();
  };
  EXPECT_THROW(with_errors(fit(load_panel(), "level ~ x"), {.se = "bootstrap"}, {1, stop}), Stop);
  EXPECT_EQ(last, 3);
}

TEST(Bootstrap, CountsFailuresAndRejectsUnsupportedInput) {
  const ErrorOptions errors{.se = "bootstrap", .replicates = 99};
  const Result rare = with_errors(fit(load_panel(), "level ~ I(firm + year == 0)"), errors);
  EXPECT_NE(rare.warnings().at(0).find("of 99 bootstrap replicates"), std::string::npos);
  const Result lost = with_errors(fit(load_panel(), "level ~ factor(firm)"),
                                  {.se = "bootstrap", .cluster = {"firm"}, .replicates = 9});
  EXPECT_TRUE(std::isnan(lost.estimates()[0].std_error));

  FitOptions options;
  options.counts = "times / 2";
  EXPECT_INPUT_ERROR(fit(load_panel(), "level ~ x", options), "must be whole numbers");
  options.counts = "times";
  EXPECT_INPUT_ERROR(with_errors(fit(load_panel(), "level ~ x", options), {.se = "parametric"}),
                     "cannot be simulated");
  EXPECT_INPUT_ERROR(with_errors(rare, {.se = "bootstrap", .cluster = {"firm", "year"}}),
                     "one column");
  EXPECT_INPUT_ERROR(with_errors(rare, {.se = "bootstrap", .replicates = 1}), "replicates");
}

TEST(Bootstrap, ClustersOfWages) {
  SKEWFIT_SHARED_TABLE(wages, "wagepan.csv");
  FitOptions options = with_family("est");
  options.cluster = {"nr"};
  const Result clustered =
      fit(wages, "lwage ~ educ + exper + expersq + union + married + black", options);
  const Result drawn =
      with_errors(clustered, {.se = "bootstrap", .cluster = {"nr"}, .replicates = 99});
  EXPECT_EQ(drawn.error_method(), "bootstrap of 545 clusters by nr, 99 replicates");
  EXPECT_NEAR(drawn.estimates()[1].std_error / clustered.estimates()[1].std_error, 1, 0.25);
  const Table forecast = predict(clustered, {.interval = "prediction"});
  double covered = 0;
  for (std::size_t i = 0; i < wages.rows(); ++i) {
    covered += get_cell(forecast, "lower", i) < get_cell(wages, "lwage", i) &&
               get_cell(wages, "lwage", i) < get_cell(forecast, "upper", i);
  }
  EXPECT_NEAR(covered / static_cast<double>(wages.rows()), 0.95, 0.01);
}

TEST(Intervals, ProfileOfANormalMeanHasAClosedForm) {
  const Result result = with_errors(fit(load_panel(), "level"), {.correction = "none"});
  const auto estimates = result.estimates();
  const double reach =
      estimates[1].value * std::sqrt(std::expm1(chi_square_quantile(0.9, 1) / result.n()));
  const Table table = intervals(result, {.method = "profile", .level = 0.9});
  EXPECT_NEAR(get_cell(table, "lower"), estimates[0].value - reach, 1e-6);
  EXPECT_NEAR(get_cell(table, "upper"), estimates[0].value + reach, 1e-6);

  const Table curve = profile(
      result, "scale", {.values = {get_cell(table, "lower", 1), get_cell(table, "upper", 1), -1}});
  EXPECT_NEAR(get_cell(curve, "deviance", 0), chi_square_quantile(0.9, 1), 1e-5);
  EXPECT_NEAR(get_cell(curve, "deviance", 1), chi_square_quantile(0.9, 1), 1e-5);
  EXPECT_EQ(get_cell(curve, "loglik", 2), -infinity);
  EXPECT_GT(get_cell(profile(result, "scale"), "deviance", 40), chi_square_quantile(0.95, 1));
}

TEST(Intervals, ProfileStartsFromABoundary) {
  const Table data = Table().add("y", draw_sample({"ep", {{"power", {3}}}}, 200, 1));
  const Result result = with_errors(fit(data, "y", with_family("t")), {.correction = "none"});
  ASSERT_EQ(result.status(), Status::boundary);
  EXPECT_TRUE(std::isnan(get_cell(intervals(result), "lower", 2)));
  const Table table = intervals(result, {.method = "profile", .names = {"df"}});
  EXPECT_EQ(get_cell(table, "upper"), infinity);
  const Result held = fit(data, "y", with_family("t", {{"df", get_cell(table, "lower")}}));
  EXPECT_NEAR(2 * (result.loglik() - held.loglik()), chi_square_quantile(0.95, 1), 1e-4);
}

TEST(Intervals, NonRegularFitRequiresBootstrap) {
  const Table data =
      Table().add("y", draw_sample({"gtl", {{"alpha", {0.7}}, {"delta", {0}}}}, 300, 2));
  const Result result = fit(data, "y", with_family("gtl"));
  EXPECT_TRUE(std::isnan(get_cell(intervals(result), "lower")));
  EXPECT_INPUT_ERROR(intervals(result, {.method = "profile"}), "not regular");
  EXPECT_INPUT_ERROR(wald_test(result, Texts{"delta"}), "not regular");
  EXPECT_INPUT_ERROR(predict(result, {.interval = "confidence"}), "plugin");
  const Table drawn =
      intervals(result, {.method = "bootstrap", .names = {"alpha"}, .replicates = 39});
  EXPECT_LT(get_cell(drawn, "lower"), get_cell(drawn, "estimate"));
  EXPECT_GT(get_cell(drawn, "upper"), get_cell(drawn, "estimate"));
}

TEST(Tests, WaldParsesLinearRestrictions) {
  const Result result = fit(load_panel(), "level ~ x + I(year - 1) + x:year");
  const auto statistic = [&](const Texts& texts) { return wald_test(result, texts).statistic; };
  const auto e = result.estimates();
  const Matrix v = result.covariance();
  EXPECT_NEAR(statistic({"x:year"}), square(e[3].value / e[3].std_error), 1e-10);
  const double expected =
      square(e[1].value - 2 * e[2].value - 0.1) / (v(1, 1) - 4 * v(1, 2) + 4 * v(2, 2));
  EXPECT_NEAR(statistic({"x = 2 * I(year - 1) + 1e-1"}), expected, 1e-10);
  EXPECT_NEAR(statistic({"-(loc:x-.1)/2 == -`I(year - 1)`"}), expected, 1e-10);
  EXPECT_NEAR(statistic({"x", "(Intercept)"}), statistic({"x + (Intercept)", "x = (Intercept)"}),
              1e-9);

  EXPECT_INPUT_ERROR(statistic({"x", "2 * x = 0"}), "follows from the others");
  EXPECT_INPUT_ERROR(statistic({"x * scale"}), "only by numbers");
  EXPECT_INPUT_ERROR(statistic({"scal = 1"}), "did you mean 'scale'");
  EXPECT_INPUT_ERROR(statistic({"x = "}), "missing");
  EXPECT_INPUT_ERROR(statistic({"x / 0"}), "finite");
  EXPECT_INPUT_ERROR(statistic({"x = x"}), "no estimate");
  EXPECT_INPUT_ERROR(statistic({std::string(100'000, '(')}), "too deeply");
}

TEST(Tests, LikelihoodRatioChecksRowsAndNesting) {
  const Result small = fit(load_panel(), "level ~ x");
  const Result large = with_errors(fit(load_panel(), "level ~ x + year"), {.correction = "none"});
  const auto test = lr_test(small, large);
  EXPECT_NEAR(test.statistic,
              320 * std::log(small.estimates()[2].value / large.estimates()[3].value), 1e-7);
  EXPECT_EQ(test.p_value, chi_square_upper_tail(test.statistic, 1));

  const auto edge = lr_test(small, fit(load_panel(), "level ~ x", with_family("t")));
  EXPECT_EQ(edge.p_value, chi_square_upper_tail(edge.statistic, 1) / 2);
  EXPECT_INPUT_ERROR(lr_test(large, small), "comes first");
  EXPECT_INPUT_ERROR(lr_test(small, fit(load_panel(), "size ~ x + year")), "same response");
  EXPECT_INPUT_ERROR(lr_test(small, fit(load_panel(), "level ~ x", with_family("gtl"))),
                     "not a special case");
  FitOptions fewer;
  fewer.subset = "year > 0";
  EXPECT_INPUT_ERROR(lr_test(small, fit(load_panel(), "level ~ x + year", fewer)), "same rows");
}

TEST(Tests, VuongRequiresComparableLikelihoods) {
  const Result gamma = fit(load_panel(), "size ~ x", with_family("gamma"));
  EXPECT_GT(vuong_test(gamma, fit(load_panel(), "size ~ x")).statistic, 3);
  EXPECT_TRUE(std::isnan(vuong_test(gamma, gamma).statistic));
  EXPECT_INPUT_ERROR(vuong_test(fit(load_panel(), "claim ~ x"),
                                fit(load_panel(), "claim ~ x", with_family("tweedie"))),
                     "density");
}

TEST(Normality, HousePrices) {
  SKEWFIT_SHARED_TABLE(houses, "house-prices.csv");
  const Result gtl = fit(houses, house_formula, with_family("gtl"));
  const auto tests = normality_tests(gtl, {.p_values = "asymptotic"});
  const Numbers expected{8.4965, 11.4334, 8.1705, -1.6894};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(tests.at(i).statistic, expected[i], 1e-4) << tests[i].name;
  }
  const Result normal = fit(houses, house_formula);
  EXPECT_NEAR(normality_tests(normal, {"asymptotic", "opg"})[0].statistic, 8.0075, 1e-4);
  EXPECT_NEAR(normality_tests(normal, {"asymptotic", "expected"})[0].statistic, 11.0176, 1e-4);
  const auto lm = normality_tests(normal).at(0);
  EXPECT_EQ(lm.method, "simulated, 999 samples");
  EXPECT_NEAR(lm.p_value, 0.05, 0.025);
  EXPECT_NEAR(vuong_test(normal, gtl).statistic, -1.6894, 1e-4);
  EXPECT_NEAR(
      wald_test(with_errors(gtl, {.correction = "none"}), Texts{"alpha = 0.1436", "delta = 0"})
          .statistic,
      8.4965, 1e-4);
}

TEST(Normality, SimulatedPValuesHaveNominalSize) {
  constexpr int samples = 400;
  double simulated = 0;
  double asymptotic = 0;
  for (std::uint64_t seed = 0; seed < samples; ++seed) {
    const Table data =
        Table().add("y", draw_sample({"normal", {{"loc", {3}}, {"scale", {9}}}}, 100, seed));
    const Result result = fit(data, "y");
    simulated +=
        normality_tests(result, {.replicates = 19, .seed = seed, .execution = {1}})[0].p_value <=
        0.05;
    asymptotic += normality_tests(result, {"asymptotic"})[0].p_value <= 0.05;
  }
  EXPECT_NEAR(simulated / samples, 0.05, 0.03);
  EXPECT_GT(asymptotic / samples, 0.12);
}

TEST(Normality, CountsRangeViolationsAndRejectsOtherModels) {
  Numbers y = draw_sample({"normal", {}}, 200, 3);
  y[5] = 9;
  EXPECT_TRUE(
      normality_tests(fit(Table().add("y", y), "y"), {.replicates = 19})[0].note.starts_with(
          "Range violations: 1."));
  EXPECT_INPUT_ERROR(normality_tests(fit(load_panel(), "level", with_family("t"))),
                     "gtl or a normal");
  EXPECT_INPUT_ERROR(
      normality_tests(fit(load_panel(), "level", with_family("gtl", {{"delta", 0}}))), "delta");
}

TEST(Normality, ComparesWithLeastSquares) {
  const Table six = Table().add("x", {1, 2, 3, 4, 5, 6}).add("y", {1, 3, 2, 5, 4, 9});
  const Table table = beside_least_squares(fit(six, "y ~ x", with_family("logistic")));
  // Sxx = 17.5, Sxy = 23 and Syy = 40.
  EXPECT_NEAR(get_cell(table, "ols_estimate", 1), 23 / 17.5, 1e-9);
  EXPECT_NEAR(get_cell(table, "ols_std_error", 1), std::sqrt((40 - 23 * 23 / 17.5) / 4 / 17.5),
              1e-8);
  EXPECT_EQ(get_cell(table, "std_error_ratio", 1),
            get_cell(table, "std_error", 1) / get_cell(table, "ols_std_error", 1));
}

// The Kolmogorov distance from the standard normal distribution, times sqrt(n). It passes 1.63 one
// time in 100.
double distance_from_normal(const Result& result) {
  const Array<double> column = residuals(result)["quantile"].values();
  Numbers z(column.begin(), column.end());
  EXPECT_TRUE(std::ranges::all_of(z, [](double value) { return std::isfinite(value); }));
  std::ranges::sort(z);
  const auto n = static_cast<double>(z.size());
  double distance = 0;
  for (std::size_t i = 0; i < z.size(); ++i)
    distance = std::max(distance, std::abs(normal_cdf(z[i]) - (i + 0.5) / n));
  return distance * std::sqrt(n);
}

TEST(Residuals, AreNormalAtAtomsAndUnderCensoringAndTruncation) {
  constexpr std::size_t n = 2000;
  const Numbers dispersion = draw_sample({"lognormal", {{"meanlog", {1}}, {"sdlog", {1}}}}, n, 1);
  const Numbers y =
      draw_sample({"tweedie", {{"mean", {1}}, {"dispersion", dispersion}, {"power", {1.5}}}}, n, 2);
  const Table data =
      Table().add("y", y).add("d", dispersion).add("z", draw_sample({"normal", {}}, n, 3));
  FitOptions exposed = with_family("tweedie");
  exposed.exposure = "1 / d";
  EXPECT_LT(distance_from_normal(fit(data, "y", exposed)), 1.63);

  FitOptions partial;
  partial.subset = "z > -1";
  partial.truncate_below = "-1";
  partial.right_censored = "z > 0.5";
  EXPECT_LT(distance_from_normal(fit(data, "I(z - (z > 0.5) * (z - 0.5))", partial)), 1.63);
}

TEST(Residuals, KeepRowNumbersAndFarTails) {
  const Table data = Table().add("y", {-60, not_a_number, 60, 0});
  const Table table = residuals(fit(data, "y", with_family("normal", {{"scale", 1}})));
  EXPECT_EQ(get_cell(table, "row", 1), 3);
  EXPECT_NEAR(get_cell(table, "quantile", 0), -60, 1e-6);
  EXPECT_NEAR(get_cell(table, "quantile", 1), 60, 1e-6);
}

TEST(Residuals, AModelOfOneFactorBalancesEachLevel) {
  FitOptions options = with_family("tweedie", {{"power", 1.5}});
  options.exposure = "times";
  const Result result = fit(load_panel(), "claim ~ factor(year)", options);
  const Table table = balance(result);
  ASSERT_EQ(table.rows(), 9);
  for (const double ratio : table["ratio"].values()) EXPECT_NEAR(ratio, 1, 1e-6);
  double total = 0;
  for (std::size_t i = 0; i < load_panel().rows(); ++i)
    total += get_cell(load_panel(), "claim", i) * get_cell(load_panel(), "times", i);
  EXPECT_NEAR(get_cell(table, "actual", 8), total, 1e-9);
  EXPECT_EQ(get_cell(balance(result, "year > 5"), "n", 1), 40);
}

}  // namespace
}  // namespace skewfit::test
