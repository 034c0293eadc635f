// GARCH, regression with AR errors, their forecasts, and backtests.

#include "models/ar_garch/garch.hpp"
#include "skewfit/inference.hpp"

#include <numbers>
#include <numeric>

#include "inference/result_state.hpp"
#include "series/support.hpp"
#include "skewfit/backtest.hpp"
#include "skewfit/report.hpp"
#include "skewfit/storage.hpp"
#include "study/series/coverage_tests.hpp"
#include "support/data.hpp"

namespace skewfit::test {
namespace {

GarchOptions rich(const std::string& family) {
  auto options = make_options<GarchOptions>(family);
  options.gjr = true;
  options.ar = 1;
  return options;
}

double summed_rows(const Result& result) {
  const Vector terms =
      result.state().estimator->compute_row_logliks(result.data(), result.state().fit.get_values());
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

// Holding any one estimate a little to either side must lose likelihood.
void expect_maximum(const Result& result) {
  const Vector best = result.state().fit.get_values();
  for (std::size_t i = 0; i < best.size(); ++i) {
    for (const double sign : {-1, 1}) {
      if (result.estimates()[i].kind != Estimate::Kind::free) continue;
      Vector moved = best;
      moved[i] += sign * 1e-3 * result.estimates()[i].std_error;
      const Vector terms = result.state().estimator->compute_row_logliks(result.data(), moved);
      EXPECT_LT(std::accumulate(terms.begin(), terms.end(), 0.0), result.loglik() + 1e-7) << i;
    }
  }
}

TEST(Garch, DerivativesMatchFiniteDifferences) {
  const Table data = simulate_returns(300, 1);
  const Lags lags{2, 2, 2, 2};
  for (const std::string& name : innovation_families) {
    SCOPED_TRACE(name);
    const Family& family = find_family(name);
    GarchLikelihood model(family, lags, get_column_values(data, "y"),
                          {Vector(300, 1), get_column_values(data, "x")},
                          (1U << family.info().size()) - 4, {});
    model.set_smoothing(0.3);
    Vector x{0.1, 0.4, 0.2, -0.1, 0.15, 0.08, 0.03, 0.1, -0.02, 0.4, 0.3};
    const ParameterVector shapes =
        family.get_starting_values({.skewness = -0.4, .excess_kurtosis = 1}).front();
    for (std::size_t k = first_shape; k < family.info().size(); ++k) {
      x.push_back(to_coordinate(family.info().parameters[k].coordinate, shapes[k]) - 0.01);
    }
    Derivatives at;
    Derivatives up;
    Derivatives down;
    model.compute_derivatives(x, at);
    EXPECT_NEAR(at.value, model.compute_value(x), 1e-10);
    const RowScores scores = model.compute_row_scores(x);
    for (std::size_t a = 0; a < x.size(); ++a) {
      constexpr double step = 1e-5;
      Vector moved = x;
      moved[a] = x[a] + step;
      model.compute_derivatives(moved, up);
      moved[a] = x[a] - step;
      model.compute_derivatives(moved, down);
      const double slope = at.gradient[a];
      EXPECT_NEAR(slope, (up.value - down.value) / (2 * step), 1e-5 * (1 + std::abs(slope))) << a;
      EXPECT_NEAR(
          slope, std::accumulate(scores.dense_scores[a].begin(), scores.dense_scores[a].end(), 0.0),
          1e-9);
      for (std::size_t b = 0; b < x.size(); ++b) {
        const double size = std::sqrt(std::abs(at.negative_hessian.dense_columns(a, a) *
                                               at.negative_hessian.dense_columns(b, b)));
        EXPECT_NEAR(at.negative_hessian.dense_columns(a, b),
                    (down.gradient[b] - up.gradient[b]) / (2 * step), 1e-4 * size)
            << a << ' ' << b;
      }
    }
  }
}

TEST(Garch, MatchesThePublishedBenchmark) {
  SKEWFIT_SHARED_TABLE(data, "dem2gbp.csv");
  const Result result = with_errors(garch(data, "ret ~ 1"), {.correction = "none"});
  EXPECT_EQ(result.status(), Status::converged);
  EXPECT_NEAR(result.loglik(), -1106.607881, 1e-6);
  // Fiorentini, Calzolari and Panattoni (1996), who give six digits.
  const Numbers values{-0.00619041, 0.0107613, 0.153134, 0.805974};
  const Numbers errors{0.00846212, 0.00285271, 0.0265228, 0.0335527};
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_NEAR(result.estimates()[i].value / values[i], 1, 1e-5);
    EXPECT_NEAR(result.estimates()[i].std_error / errors[i], 1, 1e-5);
  }
  const Table next = risk(result);
  EXPECT_NEAR(square(get_cell(next, "volatility")), 0.146993, 1e-6);
  EXPECT_NEAR(get_cell(next, "var"), -0.89810, 1e-5);
  EXPECT_NEAR(get_cell(next, "es"), -1.02802, 1e-5);
}

TEST(Garch, GtlMatchesKnownValues) {
  SKEWFIT_SHARED_TABLE(data, "dem2gbp.csv");
  const Result result =
      with_errors(garch(data, "ret", make_options<GarchOptions>("gtl")), {.correction = "none"});
  EXPECT_NEAR(result.loglik(), -987.006778, 1e-6);
  const Numbers values{-0.007483, 0.002857, 0.126039, 0.877616, -0.11994, 0.03577};
  for (std::size_t i = 0; i < 6; ++i) EXPECT_NEAR(result.estimates()[i].value, values[i], 5e-6);
  EXPECT_NEAR(find_estimate(result, "alpha").std_error, 0.0232, 5e-5);
  EXPECT_NEAR(find_estimate(result, "delta").std_error, 0.0140, 5e-5);
  EXPECT_TRUE(has_warning(result, "persistence"));
  EXPECT_NEAR(get_cell(risk(result), "var"), -1.06543, 1e-5);
  EXPECT_NEAR(get_cell(risk(result), "es"), -1.45334, 1e-5);

  const Result ar = ar_regression(data, "ret", make_options<ArOptions>("gtl"));
  EXPECT_NEAR(ar.loglik(), -1141.598212, 1e-6);
  const Numbers own{0.007745, 0.010884, 0.175918, -0.20634, 0.04487};
  for (std::size_t i = 0; i < 5; ++i) EXPECT_NEAR(ar.estimates()[i].value, own[i], 5e-6);
  EXPECT_NEAR(find_estimate(ar, "phi").std_error, 0.0221, 5e-5);
}

void expect_no_effect_of_units(const Numbers& y, double factor, double shift) {
  Numbers changed = y;
  for (double& value : changed) value = value * factor + shift;
  const auto options = make_options<GarchOptions>("t");
  const Result before = garch(Table().add("y", y), "y", options);
  const Result after = garch(Table().add("y", changed), "y", options);
  EXPECT_EQ(after.status(), Status::converged);
  EXPECT_NEAR(after.loglik(), before.loglik() - before.n() * std::log(factor), 1e-5);
  EXPECT_NEAR(
      find_estimate(after, "omega").value / find_estimate(before, "omega").value / square(factor),
      1, 1e-6);
  for (const char* name : {"arch", "garch", "df"}) {
    EXPECT_NEAR(find_estimate(after, name).value / find_estimate(before, name).value, 1, 1e-6);
  }
}

void expect_ties_to_be_named(Numbers y) {
  for (std::size_t t = 0; t < y.size(); ++t) y[t] = t % 10 < 7 ? 0 : y[t];
  const Table data = Table().add("y", y);
  for (const char* family : {"t", "ep"}) {
    const Result result = garch(data, "y", make_options<GarchOptions>(family));
    EXPECT_EQ(result.status(), Status::degenerate) << family;
    EXPECT_TRUE(has_warning(result, "tied at 0"));
    EXPECT_INPUT_ERROR(risk(result), "degenerate");
    EXPECT_EQ(ar_regression(data, "y", make_options<ArOptions>(family)).status(),
              Status::degenerate);
  }
  EXPECT_TRUE(has_warning(garch(data, "y"), "tied at 0"));
}

TEST(Garch, IsLocationScaleEquivariant) {
  const Numbers y = get_column_values(simulate_returns(800, 2), "y");
  expect_no_effect_of_units(y, 1e-9, 0);
  expect_no_effect_of_units(y, 1e3, 1e9);
}

TEST(Garch, TiesAreReported) {
  expect_ties_to_be_named(get_column_values(simulate_returns(400, 3), "y"));
}

TEST(Garch, RealReturnsAsFractionsAndWithTies) {
  SKEWFIT_SHARED_TABLE(data, "sp500.csv");
  expect_no_effect_of_units(get_column_values(data, "ret"), 0.01, 0);
  expect_ties_to_be_named(get_column_values(data, "ret"));
}

TEST(Series, EveryFamilyReachesAMaximum) {
  const Table data = simulate_returns(500, 4);
  for (const std::string& family : innovation_families) {
    SCOPED_TRACE(family);
    auto plain = make_options<ArOptions>(family);
    plain.ar = 2;
    for (const Result& result :
         {garch(data, "y ~ x", rich(family)), ar_regression(data, "y ~ x", plain)}) {
      ASSERT_TRUE(is_usable(result.status())) << summary(result);
      EXPECT_NEAR(summed_rows(result), result.loglik(), 1e-6);
      expect_maximum(result);
    }
  }
}

TEST(Garch, RecoversTrueParameters) {
  GarchOptions options = rich("est");
  const Table data = simulate_returns(5000, 5);
  const Result result = garch(data, "y ~ x", options);
  options.se = "sandwich";
  const Result robust = garch(data, "y ~ x", options);
  const Numbers truth{0.1, 0.5, 0.3, 0.1, 0.1, 0.1, 0.75, 0.15, 7};
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const Estimate found = result.estimates()[i];
    EXPECT_NEAR(found.value, truth[i], 3.5 * found.std_error) << found.name;
    EXPECT_NEAR(robust.estimates()[i].std_error / found.std_error, 1, 0.2) << found.name;
  }
}

// The curvature of the profile likelihood is the inverse of the variance.
TEST(ArRegression, ErrorsAreThoseOfTheHessian) {
  const Table data = simulate_returns(120, 6);
  const Result result = with_errors(
      ar_regression(data, "y ~ x", make_options<ArOptions>("logistic")), {.correction = "none"});
  for (const char* name : {"(Intercept)", "x", "phi"}) {
    const Estimate free = find_estimate(result, name);
    double drop = 0;
    for (const double move : {-0.01, 0.01}) {
      const auto held =
          make_options<ArOptions>("logistic", {{name, free.value + move * free.std_error}});
      drop += result.loglik() - ar_regression(data, "y ~ x", held).loglik();
    }
    EXPECT_NEAR(drop, 1e-4, 1e-8) << name;
  }
}

TEST(Garch, BoundariesAreReported) {
  Numbers alternating_variance = draw_sample(Distribution("normal", {}), 400, 1);
  for (std::size_t t = 0; t < 400; t += 2) alternating_variance[t] *= 3;
  const Result none = garch(Table().add("y", alternating_variance), "y");
  EXPECT_EQ(none.status(), Status::boundary);
  EXPECT_EQ(find_estimate(none, "arch").value, 0);
  EXPECT_TRUE(std::isnan(find_estimate(none, "garch").std_error));

  const Table wild = Table().add("y", draw_sample(Distribution("t", {{"df", {1}}}), 500, 1));
  const Result heavy = garch(wild, "y", make_options<GarchOptions>("t"));
  EXPECT_EQ(heavy.status(), Status::boundary);
  EXPECT_TRUE(has_warning(heavy, "keeps the variance finite"));
}

TEST(Garch, FixedValuesAreKept) {
  const Table data = simulate_returns(400, 7);
  const NamedNumbers smoothing{{"mean", 0}, {"omega", 0.01}, {"arch", 0.06}, {"garch", 0.94}};
  const Result result = garch(data, "y", make_options<GarchOptions>("normal", smoothing));
  EXPECT_EQ(result.free_parameters(), 0);
  const Numbers y = get_column_values(data, "y");
  double h = 0.01 + std::inner_product(y.begin(), y.end(), y.begin(), 0.0) / 400;
  double loglik = 0;
  for (const double e : y) {
    loglik -= 0.5 * (std::log(2 * std::numbers::pi * h) + e * e / h);
    h = 0.01 + 0.06 * e * e + 0.94 * h;
  }
  EXPECT_NEAR(result.loglik(), loglik, 1e-9);
  EXPECT_NEAR(get_cell(risk(result, {}, {.levels = {0.05}, .horizon = 4}), "volatility", 3),
              std::sqrt(h + 0.03), 1e-12);
}

TEST(Series, InvalidInputIsRejected) {
  const Table data = simulate_returns(100, 8);
  Numbers y = get_column_values(data, "y");
  y[41] = not_a_number;
  EXPECT_INPUT_ERROR(garch(Table().add("y", y), "y"), "row 42");
  EXPECT_INPUT_ERROR(ar_regression(Table().add("y", y), "y"), "row 42");
  EXPECT_INPUT_ERROR(garch(Table().add("y", Numbers(50, 5)), "y"), "on every row");
  EXPECT_INPUT_ERROR(garch(slice_rows(data, 0, 4), "y"), "at least");
  EXPECT_INPUT_ERROR(garch(data, "y ~ I(2 * y)"), "exactly");
  EXPECT_INPUT_ERROR(garch(data, "y", make_options<GarchOptions>("gamma")), "location and a scale");
  EXPECT_INPUT_ERROR(garch(data, "y", make_options<GarchOptions>("t", {{"df", 2}})),
                     "finite variance");
  EXPECT_INPUT_ERROR(garch(data, "y", make_options<GarchOptions>("t", {{"omega", 0}})), "above 0");
  GarchOptions options;
  options.index = "x";
  EXPECT_INPUT_ERROR(garch(data, "y", options), "must increase");
  options = {};
  options.subset = "x < 1";
  EXPECT_INPUT_ERROR(garch(data, "y", options), "leaves a gap");
  options = {};
  options.order = {0, 1};
  EXPECT_INPUT_ERROR(garch(data, "y", options), "order");
  EXPECT_INPUT_ERROR(predict(garch(data, "y ~ x"), PredictOptions{.horizon = 2}), "new data");
  EXPECT_INPUT_ERROR(risk(fit(data, "y")), "time series");
}

TEST(Forecast, SimulationAgreesWithExactValues) {
  const Table data = simulate_returns(600, 9);
  const Table future = Table().add("x", {1, 0, -1});
  const Result ar = ar_regression(data, "y ~ x");
  const Table ahead = predict(ar, future, {.quantiles = {0.05}, .lower_tail_means = {0.05}});
  const double phi = find_estimate(ar, "phi").value;
  const double sd =
      find_estimate(ar, "scale").value * std::sqrt(1 + square(phi) + square(square(phi)));
  EXPECT_NEAR(get_cell(ahead, "sd", 2), sd, 1e-12);
  EXPECT_NEAR(get_cell(ahead, "quantile_0.05", 2), get_cell(ahead, "mean", 2) - 1.644854 * sd,
              0.03 * sd);
  EXPECT_NEAR(get_cell(ahead, "lower_tail_mean_0.05", 2),
              get_cell(ahead, "mean", 2) - 2.062713 * sd, 0.03 * sd);
  const Table sums = risk(ar, future, {.levels = {0.95}});
  const double total_sd = find_estimate(ar, "scale").value * std::hypot(1, 1 + phi);
  EXPECT_NEAR(get_cell(sums, "total_var", 1),
              get_cell(ahead, "mean", 0) + get_cell(ahead, "mean", 1) + 1.644854 * total_sd,
              0.03 * total_sd);

  // With a skewed distribution, falls make more than half of the variance.
  const Result gjr = garch(data, "y ~ x", rich("esn"));
  const Table paths = predict(gjr, future, {.draws = 10'000});
  double squares = 0;
  for (std::size_t c = 1; c <= 10'000; ++c) {
    squares += square(paths.columns()[c].values()[2] - get_cell(paths, "mean", 2));
  }
  EXPECT_NEAR(std::sqrt(squares / 10'000) / get_cell(paths, "sd", 2), 1, 0.03);
  const Family& esn = find_family("esn");
  EXPECT_NEAR(compute_downside_variance(esn, make_standardised_distribution(esn, {0, 1, 0})), 0.5,
              1e-9);
  EXPECT_NEAR(compute_downside_variance(
                  find_family("t"), make_standardised_distribution(find_family("t"), {0, 1, 2.5})),
              0.5, 1e-6);
}

TEST(Series, SavedModelsGiveIdenticalForecasts) {
  const Table data = simulate_returns(300, 10);
  const Table future = Table().add("x", {1, 0, -1});
  const PredictOptions options{.interval = "prediction"};
  for (const auto& [result, file] :
       {std::pair(garch(data, "y ~ x", rich("t")), "garch-1.json"),
        std::pair(ar_regression(data, "y ~ x", make_options<ArOptions>("t")),
                  "ar-regression-1.json")}) {
    const Table fresh = predict(result, future, options);
    const Result loaded = deserialise(serialise(result));
    EXPECT_EQ(to_json(predict(loaded, future, options)), to_json(fresh));
    EXPECT_EQ(to_json(fitted_series(loaded.with_data(data))), to_json(fitted_series(result)));
    const Result old = load(std::string("tests/fixtures/models/") + file);
    const Table asymptotic = predict(with_errors(result, {.correction = "none"}), future, options);
    EXPECT_NEAR(get_cell(predict(old, future, options), "upper", 2),
                get_cell(asymptotic, "upper", 2), 1e-5);
  }
}

TEST(Backtest, ForecastsUseOnlyPastObservations) {
  const Table data = simulate_returns(560, 11);
  BacktestOptions options;
  static_cast<GarchOptions&>(options) = make_options<GarchOptions>("t");
  options.window = 500;
  options.levels = {0.05, 0.9};
  const Backtest whole = backtest(data, "y ~ x", options);
  ASSERT_EQ(whole.days.rows(), 60);
  const Table alone = risk(garch(slice_rows(data, 40, 500), "y ~ x", options),
                           slice_rows(data, 540, 1), {.levels = options.levels});
  EXPECT_EQ(get_cell(whole.days, "row", 40), 541);
  EXPECT_NEAR(get_cell(whole.days, "var_0.05", 40), get_cell(alone, "var", 0), 1e-6);
  EXPECT_NEAR(get_cell(whole.days, "es_0.9", 40), get_cell(alone, "es", 1), 1e-6);
  for (std::size_t day = 0; day < 60; ++day) {
    EXPECT_EQ(get_cell(whole.days, "breach_0.9", day) == 1,
              get_cell(whole.days, "probability", day) > 0.9);
  }

  options.execution.threads = 3;
  std::vector<Table> parts(5);
  for (std::size_t i = 0; i < 5; ++i) parts[i] = backtest_part(data, "y ~ x", options, i, 5);
  EXPECT_EQ(to_json(merge_backtest(parts, options).days), to_json(whole.days));
  std::swap(parts[1], parts[4]);
  EXPECT_INPUT_ERROR(merge_backtest(parts, options), "in order");

  options.expanding = true;
  options.refit_every = 30;
  EXPECT_NEAR(
      get_cell(backtest(data, "y ~ x", options).days, "var_0.05", 30),
      get_cell(risk(garch(slice_rows(data, 0, 530), "y ~ x", options), slice_rows(data, 530, 1)),
               "var", 1),
      1e-6);
  options.window = 560;
  EXPECT_INPUT_ERROR(backtest(data, "y", options), "leaves none");
}

// Each breach is half as deep as it could be.
std::array<skewfit::Test, 4> tests_of(const Numbers& breaches, double p) {
  Numbers tails;
  for (const double breach : breaches) tails.push_back(breach == 1 ? p / 2 : 0.9);
  return run_coverage_tests(breaches, tails, p);
}

TEST(Backtest, TestsMatchTheirFormulas) {
  const auto [kupiec, independence, conditional, shortfall] =
      tests_of({0, 0, 1, 1, 0, 0, 0, 1, 0, 0}, 0.1);
  EXPECT_NEAR(kupiec.statistic, 2 * (3 * std::log(3) + 7 * std::log(7 / 9.0)), 1e-12);
  // A third of the days are breaches, whatever the day before was.
  EXPECT_NEAR(independence.statistic, 0, 1e-12);
  EXPECT_NEAR(conditional.statistic, kupiec.statistic, 1e-12);
  EXPECT_NEAR(shortfall.statistic, 1 / std::sqrt(1.0 / 3 - 0.025), 1e-12);
  EXPECT_NEAR(tests_of(Numbers(100), 0.01)[0].statistic, -200 * std::log(0.99), 1e-12);
  EXPECT_NEAR(tests_of({0, 0, 0, 1, 1, 1}, 0.1)[1].statistic,
              2 * (std::log(4 / 27.0) - 2 * std::log(0.4) - 3 * std::log(0.6)), 1e-12);

  int rejected = 0;
  for (std::uint64_t replicate = 0; replicate < 400; ++replicate) {
    RandomStream stream({.replicate = replicate}, 0);
    Numbers tails(2500);
    for (double& tail : tails) tail = stream.draw_uniform();
    Numbers breaches;
    for (const double tail : tails) breaches.push_back(tail < 0.05 ? 1 : 0);
    rejected += run_coverage_tests(breaches, tails, 0.05)[3].p_value < 0.05 ? 1 : 0;
  }
  EXPECT_NEAR(rejected, 20, 13);
}

// Simulated p-values have a standard error of at most 0.005.
TEST(Backtest, FewBreachesGetTheirExactPValues) {
  // No breach in 250 days at 1%, or seven and more: chi-square would give 0.025.
  EXPECT_NEAR(tests_of(Numbers(250), 0.01)[0].p_value, 0.0811 + 0.0137, 0.01);

  // The chances of the 64 runs of six days whose statistic is as large, summed one by one.
  EXPECT_NEAR(tests_of({0, 0, 0, 1, 1, 0}, 0.2)[2].p_value, 0.6068, 0.015);

  // Independence leaves the rate free: 26 of the 56 orders of these days have as large a statistic.
  EXPECT_NEAR(tests_of({0, 0, 1, 1, 1, 0, 0, 0}, 0.2)[1].p_value, 26.0 / 56, 1e-12);
}

}  // namespace
}  // namespace skewfit::test
