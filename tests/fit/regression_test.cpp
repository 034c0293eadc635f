// Regressions on simulated data, against known truth and against equivalent ways to pose them.

#include <numeric>

#include "family/family.hpp"
#include "fit/fitting.hpp"
#include "skewfit/predict.hpp"
#include "support/errors.hpp"

namespace skewfit::test {
namespace {

// A regular distribution of the family, whose lead parameter has the index `eta`.
Distribution::Parameters law_at(const FamilyInfo& info, Vector eta) {
  Distribution::Parameters parameters;
  for (const ParameterInfo& parameter : info.parameters) {
    double value = parameter.role == ParameterRole::shape
                       ? (parameter.coordinate == Coordinate::identity ? -0.1 : 3)
                       : 1;
    if (parameter.role == ParameterRole::skew) value = 0.3;
    if (parameter.role == ParameterRole::slant) value = 3;
    if (parameter.role == ParameterRole::peak_power ||
        parameter.role == ParameterRole::variance_power)
      value = 1.6;
    parameters[std::string(parameter.name)] = Vector{value};
  }
  const ParameterInfo& lead = info.parameters[info.primary_parameter()];
  for (double& index : eta) index = from_coordinate(lead.coordinate, index);
  parameters[std::string(lead.name)] = std::move(eta);
  return parameters;
}

double truth_of(const Distribution::Parameters& distribution, const Estimate& estimate) {
  if (estimate.term.empty()) return distribution.at(estimate.parameter)[0];
  return estimate.term == "x" ? 0.5 : (estimate.term == "(Intercept)" ? 1 : 0);
}

class EveryFamily : public testing::TestWithParam<const Family*> {
 protected:
  static constexpr std::size_t n = 600;
  const FamilyInfo& info = GetParam()->info();
  const std::string name{info.name};
  const Vector x = draw_sample("normal", {}, n, 1);
  const Distribution::Parameters distribution =
      law_at(info, tabulate(n, [&](std::size_t i) { return 1 + 0.5 * x[i]; }));
  const Vector y = draw_sample(name, distribution, n, 2);
  const Table data = Table().add("y", y).add("x", x).add("z", draw_sample("normal", {}, n, 3));

  void expect_near_truth(const Result& result) const {
    ASSERT_TRUE(is_usable(result.status())) << result.warnings().front();
    for (const Estimate& estimate : result.estimates()) {
      if (estimate.kind == Estimate::Kind::boundary || estimate.name.find(':') != std::string::npos)
        continue;
      EXPECT_NEAR(estimate.value, truth_of(distribution, estimate), 4 * estimate.std_error)
          << estimate.name;
    }
  }
};

TEST_P(EveryFamily, RecoversTrueParametersAtAnyPredictorScale) {
  const Result result = fit(data, "y ~ x + z", make_options(name));
  expect_near_truth(result);
  const Result moved = fit(data, "y ~ I(1e-6 * x) + I(z + 1e6)", make_options(name));
  EXPECT_NEAR(moved.loglik(), result.loglik(), 1e-6);
}

TEST_P(EveryFamily, TakesAFormulaForAnyParameter) {
  const double plain = fit(data, "y ~ x", make_options(name)).loglik();
  for (const ParameterInfo& parameter : info.parameters) {
    if (&parameter == &info.parameters[info.primary_parameter()] || parameter.must_be_shared)
      continue;
    FitOptions options = make_options(name);
    options.formulas = {{std::string(parameter.name), "~ z"}};
    const Result result = fit(data, "y ~ x", options);
    // z is noise, so twice the gain is chi-square on one degree of freedom.
    EXPECT_TRUE(is_usable(result.status())) << parameter.name;
    EXPECT_NEAR(result.loglik() - plain, 4, 4 + 1e-6) << parameter.name;
  }
}

TEST_P(EveryFamily, FixingAnEstimateAtItsValueChangesNothing) {
  const Result free = fit(data, "y ~ x", make_options(name));
  for (const Estimate& estimate : free.estimates()) {
    const Result fixed = fit(data, "y ~ x", make_options(name, {{estimate.name, estimate.value}}));
    EXPECT_NEAR(fixed.loglik(), free.loglik(), 1e-6) << estimate.name;
    EXPECT_EQ(fixed.free_parameters(), free.free_parameters() - 1);
  }
}

TEST_P(EveryFamily, AllowsForAPolicyLimitAndADeductible) {
  Vector sorted = y;
  std::ranges::sort(sorted);
  const double deductible = sorted[n / 4];
  const double limit = sorted[n * 9 / 10];
  const Table seen = Table(data).add("d", Vector(n, deductible)).add("limit", Vector(n, limit));
  FitOptions options = make_options(name);
  for (const ParameterInfo& parameter : info.parameters.subspan(2)) {
    if (parameter.role != ParameterRole::scale)
      options.fixed[std::string(parameter.name)] = distribution.at(std::string(parameter.name))[0];
  }
  options.subset = "y > d";
  options.truncate_below = "d";
  options.right_censored = "y >= limit";
  const Result result = fit(seen, "pmin(y, limit) ~ x", options);
  ASSERT_EQ(result.status(), Status::converged);
  EXPECT_NEAR(find_estimate(result, "x").value, 0.5, 4 * find_estimate(result, "x").std_error);
  EXPECT_NEAR(find_estimate(result, "(Intercept)").value, 1,
              4 * find_estimate(result, "(Intercept)").std_error);
}

INSTANTIATE_TEST_SUITE_P(Regression, EveryFamily, testing::ValuesIn(list_families()),
                         [](const auto& test) { return std::string(test.param->info().name); });

TEST(Censoring, MatchesTheExponentialsClosedForm) {
  const Vector y = draw_sample("gamma", {{"shape", {1}}, {"scale", {50}}}, 400, 1);
  double time_at_risk = 0;
  double events = 0;
  for (const double value : y) {
    time_at_risk += std::clamp(value, 10.0, 90.0) - 10;
    events += value > 10 && value < 90 ? 1 : 0;
  }
  FitOptions options = make_options("weibull", {{"shape", 1}});
  options.subset = "y > 10";
  options.truncate_below = "10";
  options.right_censored = "y >= 90";
  const Result result = fit(Table().add("y", y), "pmin(y, 90)", options);
  const double scale = time_at_risk / events;
  expect_fit(result, -events * (std::log(scale) + 1), {{"scale", scale}});
  EXPECT_NEAR(find_estimate(result, "scale").std_error, scale / std::sqrt(events), 1e-5);
}

TEST(Censoring, IsTheSameFromEitherSideAndAsAnInterval) {
  const Table data = Table().add("y", draw_sample("t", {{"df", {4}}}, 300, 1));
  FitOptions left = make_options("est");
  left.left_censored = "y < -1";
  FitOptions right = make_options("est");
  right.right_censored = "y < -1";
  FitOptions interval = make_options("est");
  interval.interval_end = "ifelse(y < -1, Inf, -y)";
  const Result result = fit(data, "pmax(y, -1)", left);
  const NamedValues mirrored{{"skew", -find_estimate(result, "skew").value}};
  expect_fit(fit(data, "I(-pmax(y, -1))", right), result.loglik(), mirrored);
  expect_fit(fit(data, "I(-pmax(y, -1))", interval), result.loglik(), mirrored);
}

TEST(Censoring, NarrowIntervalsGiveTheDensity) {
  const Table data = Table().add("y", draw_sample("gamma", {{"shape", {3}}}, 200, 1));
  FitOptions options = make_options("gamma");
  const Result exact = fit(data, "y", options);
  options.interval_end = "y + 0.0005";
  expect_fit(fit(data, "I(y - 0.0005)", options), exact.loglik() + 200 * std::log(0.001),
             exact.parameters());
}

TEST(Censoring, IntervalMayStartAtZero) {
  const Table bands =
      Table().add("low", {0, 1, 2, 5}).add("high", {1, 2, 5, 10}).add("k", {30, 40, 25, 5});
  for (const char* family : {"lognormal", "gamma", "tweedie"}) {
    FitOptions banded = make_options(family);
    if (banded.family == "tweedie") banded.fixed = {{"power", 1.5}};
    banded.counts = "k";
    banded.interval_end = "high";
    FitOptions censored = banded;
    censored.left_censored = "low == 0";
    const Result expected = fit(bands, "pmax(low, 1)", censored);
    expect_fit(fit(bands, "low", banded), expected.loglik(), expected.parameters());
  }
}

TEST(Censoring, ExtremeTruncationIsFlagged) {
  const auto beyond_two = [](std::size_t i) {
    return 2 + std::pow(-std::log1p(-(i + 0.5) / 50), 1.1);
  };
  for (const char* family : {"normal", "logistic", "laplace"}) {
    FitOptions options = make_options(family);
    options.truncate_below = "2";
    const Result result = fit(Table().add("y", tabulate(50, beyond_two)), "y", options);
    EXPECT_EQ(result.status(), Status::boundary) << family;
    EXPECT_TRUE(std::isnan(find_estimate(result, "loc").std_error)) << family;
  }
}

TEST(Censoring, ConvergesToOneSidedLimit) {
  const Vector y = draw_sample("gamma", {{"shape", {1}}}, 100, 1);
  FitOptions options = make_options("esn");
  options.right_censored = "y >= 2";
  const Result result = fit(Table().add("y", y), "pmin(y, 2)", options);
  EXPECT_EQ(result.status(), Status::boundary);
  EXPECT_NEAR(find_estimate(result, "loc").value, std::ranges::min(y), 1e-6);
}

TEST(ShapeFormulas, JointFitMatchesPerGroupFits) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Vector group = tabulate(300, [](std::size_t i) { return i % 2; });
    const Vector slant = tabulate(300, [](std::size_t i) { return i % 2 == 0 ? -2 : 1.5; });
    const Table data =
        Table().add("g", group).add("y", draw_sample("skewnormal", {{"slant", slant}}, 300, seed));
    FitOptions options = make_options("skewnormal");
    double apart = 0;
    for (const char* subset : {"g == 0", "g == 1"}) {
      options.subset = subset;
      apart += fit(data, "y", options).loglik();
    }
    options.subset = "";
    options.formulas = {{"scale", "~ factor(g)"}, {"slant", "~ factor(g)"}};
    EXPECT_GT(fit(data, "y ~ factor(g)", options).loglik(), apart - 1e-3) << seed;
  }
}

Table with_factor(std::size_t n, std::size_t levels) {
  const Vector x = draw_sample("normal", {}, n, 1);
  const Vector noise = draw_sample("t", {{"df", {5}}}, n, 2);
  const Vector level = tabulate(n, [&](std::size_t i) { return i % levels; });
  const auto y = [&](std::size_t i) { return x[i] + std::sin(level[i]) + noise[i]; };
  return Table().add("y", tabulate(n, y)).add("x", x).add("g", level);
}

TEST(Factors, WideFactorMatchesDummyColumns) {
  const Table data = with_factor(800, 40);
  std::string dummies = "y ~ x";
  for (int level = 1; level < 40; ++level) dummies += " + I(g == " + std::to_string(level) + ")";
  const Result wide = fit(data, "y ~ x + factor(g)", make_options("t"));
  const Result plain = fit(data, dummies, make_options("t"));
  EXPECT_NEAR(wide.loglik(), plain.loglik(), 1e-8);
  for (std::size_t i = 0; i < wide.estimates().size(); ++i) {
    EXPECT_NEAR(wide.estimates()[i].value, plain.estimates()[i].value, 1e-6);
    EXPECT_NEAR(wide.estimates()[i].std_error, plain.estimates()[i].std_error, 1e-5);
  }
}

TEST(Factors, AliasedColumnsAreDroppedAndNamed) {
  const Table data = with_factor(400, 50);
  const Result result = fit(data, "y ~ x + I(2 * x + 3) + sqrt(g) + factor(g)");
  EXPECT_NEAR(result.loglik(), fit(data, "y ~ x + factor(g)").loglik(), 1e-8);
  EXPECT_EQ(result.free_parameters(), 52);
  EXPECT_TRUE(has_warning(result, "'I(2 * x + 3)' and 'sqrt(g)'"));
}

TEST(Factors, UnobservedCellIsNotPredicted) {
  const auto cells = [](const Vector& g, const Vector& h) {
    return Table().add("g", g).add("h", h);
  };
  const Table data = cells({0, 0, 1, 1, 2, 2, 0, 1, 2}, {0, 1, 0, 1, 0, 0, 0, 0, 0})
                         .add("y", {1, 2, 3, 4, 6, 5, 2, 3, 3});
  for (const char* formula :
       {"y ~ factor(g) * factor(h)", "y ~ relevel(factor(g), ref = '2') * factor(h)"}) {
    const Result result = fit(data, formula);
    EXPECT_NEAR(predict(result, cells({2, 1}, {0, 1})).columns()[0].values()[1], 4, 1e-9);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "row 2 cannot be predicted",
                        get_input_error_message([&] {
                          predict(result, cells({0, 2}, {0, 1}));
                        }));
  }
}

TEST(Factors, CoefficientOfAllZeroLevelDiverges) {
  Vector y = draw_sample("tweedie", {{"mean", {1}}, {"dispersion", {2}}, {"power", {1.5}}}, 600, 1);
  for (std::size_t i = 2; i < y.size(); i += 6) y[i] = 0;
  const Table data =
      Table().add("y", y).add("g", tabulate(600, [](std::size_t i) { return i % 6; }));
  const Result result = fit(data, "y ~ factor(g)", make_options("tweedie"));
  EXPECT_EQ(result.status(), Status::boundary);
  EXPECT_TRUE(has_warning(result, "No finite, unique estimate of 'factor(g)2':"));
  EXPECT_TRUE(std::isnan(find_estimate(result, "factor(g)2").std_error));
  EXPECT_GT(find_estimate(result, "factor(g)1").std_error, 0);
}

TEST(Conditioning, RawPowersOfAYearFitAsOrthogonalOnesDo) {
  const Table data = Table()
                         .add("y", draw_sample("normal", {}, 120, 1))
                         .add("year", tabulate(120, [](std::size_t i) { return 1990 + i / 4.0; }));
  const Result raw = fit(data, "y ~ year + I(year^2) + I(year^3)", make_options("logistic"));
  expect_fit(raw, fit(data, "y ~ poly(year, 3)", make_options("logistic")).loglik(), {});
  EXPECT_EQ(raw.free_parameters(), 5);
}

TEST(Threads, ResultsAreBitwiseIdentical) {
  const Table data = with_factor(40'000, 100);
  FitOptions options = make_options("t");
  options.execution.threads = 1;
  const Result one = fit(data, "y ~ x + factor(g)", options);
  options.execution.threads = 3;
  const Result three = fit(data, "y ~ x + factor(g)", options);
  EXPECT_EQ(one.loglik(), three.loglik());
  EXPECT_EQ(one.coefficients(), three.coefficients());
}

// The best line passes through two of the points, so trying every pair finds it.
TEST(Cusps, PowerOneIsQuantileRegression) {
  constexpr std::size_t n = 60;
  for (const double skew : {-1.0, -0.8, 0.0, 0.5}) {
    const Table data = with_factor(n, 3);
    const Array<double>& x = data["x"].values();
    const Array<double>& y = data["y"].values();
    double least = infinity;
    for (std::size_t a = 0; a < n * n; ++a) {
      const double slope = (y[a / n] - y[a % n]) / (x[a / n] - x[a % n]);
      double loss = 0;
      for (std::size_t i = 0; i < n; ++i) {
        const double r = y[i] - y[a / n] - slope * (x[i] - x[a / n]);
        if (std::abs(r) > 1e-12) loss += std::abs(r) / (r < 0 ? 1 + skew : 1 - skew);
      }
      if (std::isfinite(slope)) least = std::min(least, loss);
    }
    const Result result = fit(data, "y ~ x", make_options("esl", {{"skew", skew}}));
    EXPECT_NEAR(result.loglik(), -1.0 * n * (std::log(2 * least / n) + 1), 1e-6) << skew;
  }
}

// At the best line the signs of the other residuals are balanced by the two rows that it passes
// through.
TEST(Cusps, ALargeMedianRegressionIsExact) {
  constexpr std::size_t n = 8000;
  const Table data = with_factor(n, 3);
  const Result result = fit(data, "y ~ x", make_options("laplace"));
  const double a = find_estimate(result, "(Intercept)").value;
  const double b = find_estimate(result, "x").value;
  Vector on_line;
  std::array<double, 2> pull{};
  for (std::size_t i = 0; i < n; ++i) {
    const double x = data["x"].values()[i];
    const double r = data["y"].values()[i] - a - b * x;
    if (std::abs(r) < 1e-6) {
      on_line.push_back(x);
    } else {
      pull = {pull[0] + std::copysign(1, r), pull[1] + std::copysign(1, r) * x};
    }
  }
  ASSERT_EQ(on_line.size(), 2);
  const double second = (pull[1] - pull[0] * on_line[0]) / (on_line[1] - on_line[0]);
  EXPECT_LE(std::max(std::abs(second), std::abs(pull[0] - second)), 1);
}

// With the location on a value, the scale and the skew have a closed form.
TEST(Cusps, TheSearchOfASampleIsExact) {
  for (const auto& [n, power] :
       {std::pair<std::size_t, double>(300, 0.5), {300, 0.9}, {6000, 0.7}}) {
    const Vector y = draw_sample("esep", {{"skew", {0.2}}, {"power", {power}}}, n, 4);
    double least = infinity;
    for (const double loc : y) {
      if (n > 300 && std::abs(loc) > 0.2) continue;
      std::array<double, 2> sums{};
      for (const double value : y)
        sums[value > loc ? 1 : 0] += std::pow(std::abs(value - loc), power);
      least =
          std::min(least, std::pow(sums[0], 1 / (power + 1)) + std::pow(sums[1], 1 / (power + 1)));
    }
    const double c = std::pow(power * std::pow(least, power + 1) / n, 1 / power) / 2;
    const double best = n * (std::log(power / (2 * c)) - std::lgamma(1 / power) - 1 / power);
    EXPECT_NEAR(fit_values(y, "esep", {{"power", power}}).loglik(), best, 1e-6) << n;
  }
}

TEST(OneSidedLimits, RegressionKeepsEveryRowInSupport) {
  const Vector x = draw_sample("normal", {}, 80, 1);
  const Vector noise = draw_sample("gamma", {{"shape", {1}}}, 80, 2);
  const Vector y = tabulate(80, [&](std::size_t i) { return 1e3 + x[i] + noise[i]; });
  const Result result = fit(Table().add("y", y).add("x", x), "y ~ x", make_options("esn"));
  ASSERT_EQ(result.status(), Status::boundary);
  EXPECT_EQ(find_estimate(result, "skew").value, -1);
  const Vector gaps = tabulate(80, [&](std::size_t i) {
    return y[i] - find_estimate(result, "(Intercept)").value -
           find_estimate(result, "x").value * x[i];
  });
  EXPECT_NEAR(std::ranges::min(gaps), 1e-8, 1e-8);
}

TEST(ClassicalAlgorithms, MatchDefaultAlgorithm) {
  const Vector x = draw_sample("normal", {}, 300, 1);
  const Vector noise = draw_sample("est", {{"skew", {0.3}}, {"df", {8}}}, 300, 2);
  const Table data =
      Table().add("x", x).add("y", tabulate(300, [&](std::size_t i) { return x[i] + noise[i]; }));
  for (const std::string family : {"esn", "esep", "est", "skewnormal"}) {
    FitOptions options = make_options(family);
    const Result usual = fit(data, "y ~ x", options);
    options.algorithm = family == "skewnormal" ? "em" : "ira";
    expect_fit(fit(data, "y ~ x", options), usual.loglik(), usual.coefficients());
  }
}

TEST(ClassicalAlgorithms, ReweightingReportsWeightsAndStalling) {
  const Vector y = draw_sample("est", {{"skew", {0.3}}, {"df", {3}}}, 100, 1);
  FitOptions options = make_options("est", {{"df", 3}});
  options.algorithm = "ira";
  const Result result = fit(Table().add("y", y), "y", options);
  const double z =
      (y[0] - find_estimate(result, "loc").value) / find_estimate(result, "scale").value;
  const double width = 1 - std::copysign(1, z) * find_estimate(result, "skew").value;
  EXPECT_NEAR(result.tables().at(0).second["weight"].values()[0], 4 / (3 * width * width + z * z),
              1e-9);

  options.family = "esep";
  options.fixed = {{"power", 0.7}};
  const Result stuck = fit(Table().add("y", y), "y", options);
  EXPECT_EQ(stuck.status(), Status::failed);
  EXPECT_TRUE(has_warning(stuck, "stopped short"));
}

TEST(InvalidInput, ErrorMessagesNameTheCause) {
  const Table data =
      Table().add("y", {1, 2, -3, 4, 5, 6, 7}).add("x", {1, 2, 3, 5, not_a_number, 8, 9});
  const auto message = [&](const std::string& formula, const FitOptions& options) {
    return get_input_error_message([&] { fit(data, formula, options); });
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {message("y ~ xx", {}), "did you mean 'x'"},
      {message("y", make_options("gtll")), "did you mean 'gtl'"},
      {message("y", make_options("t", {{"dff", 3}})), "did you mean 'df'"},
      {message("y", make_options("t", {{"df", -3}})), "'df' is -3"},
      {message("y", make_options("gamma")), "is -3 in row 3"},
      {message("log(y)", {}), "in row 3"},
      {message("abs(y)", make_options("tweedie", {{"power", 0.5}})), "power"},
      {message("~ x", {}), "needs a response"}};
  for (const auto& [text, words] : cases) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, text);
  EXPECT_EQ(fit(data, "y ~ x").dropped_rows(), 1);
}

}  // namespace
}  // namespace skewfit::test
