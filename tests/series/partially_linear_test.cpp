#include <algorithm>

#include "series/support.hpp"
#include "skewfit/inference.hpp"
#include "skewfit/report.hpp"
#include "skewfit/storage.hpp"
#include "support/data.hpp"

namespace skewfit::test {
namespace {

using Settings = PartiallyLinearOptions;

double bump(double x) { return 2 * std::exp(-x * x); }
double wave(double x) { return std::sin(2 * x); }

Numbers simulated(std::size_t size, double beta, double rho, double (*f)(double), double slant) {
  const Distribution distribution("skewnormal", {{"slant", {slant}}});
  const Numbers noise = draw_sample(distribution, size + 200, 1);
  const double mean = distribution.property("mean")[0];
  Numbers y(noise.size());
  double e = 0;
  for (std::size_t t = 2; t < y.size(); ++t) {
    e = rho * e + noise[t] - mean;
    y[t] = beta * y[t - 1] + f(y[t - 2]) + e;
  }
  return {y.begin() + 200, y.end()};
}

Result fitted(const Numbers& y, const Settings& options = {}) {
  return partially_linear_ar(Table().add("y", y), "y", options);
}

Settings with_rho() {
  Settings options;
  options.innovations = "ar1";
  return options;
}

const Table& table_of(const Result& result, const std::string& name) {
  return std::ranges::find(result.tables(), name, &std::pair<std::string, Table>::first)->second;
}

double curve_error(const Result& result, double (*f)(double), double low, double high) {
  const Table& curve = table_of(result, "curve");
  double worst = 0;
  for (std::size_t i = 0; i < curve.rows(); ++i) {
    const double x = get_cell(curve, "x", i);
    if (low < x && x < high) worst = std::max(worst, std::abs(get_cell(curve, "f", i) - f(x)));
  }
  return worst;
}

TEST(PartiallyLinear, RecoversBothModels) {
  const Result first = fitted(simulated(12'000, 0.4, 0, bump, 4));
  EXPECT_EQ(first.status(), Status::converged);
  EXPECT_NEAR(find_estimate(first, "beta").value, 0.4,
              3.5 * find_estimate(first, "beta").std_error);
  EXPECT_NEAR(find_estimate(first, "slant").value, 4, 0.5);
  EXPECT_LT(curve_error(first, bump, 0, 2.5), 0.08);

  const Numbers y = simulated(2000, 0.3, 0.5, wave, -4);
  const Result second = fitted(y, with_rho());
  EXPECT_TRUE(second.warnings().empty());
  EXPECT_NEAR(find_estimate(second, "beta").value, 0.3,
              3.5 * find_estimate(second, "beta").std_error);
  EXPECT_NEAR(find_estimate(second, "rho").value, 0.5,
              3.5 * find_estimate(second, "rho").std_error);
  EXPECT_NEAR(find_estimate(second, "rho").std_error, 0.024, 0.006);
  EXPECT_LT(curve_error(second, wave, -1.5, 1.5), 0.2);
  EXPECT_GT(second.tests()[0].p_value, 0.01);
  EXPECT_LT(fitted(y).tests()[0].p_value, 0.001);
}

TEST(PartiallyLinear, WithoutAdjustmentItIsAnAutoregression) {
  const Numbers y = simulated(300, 0.4, 0, bump, 4);
  auto options = make_options<Settings>("normal");
  options.adjust = "none";
  ArOptions linear;
  linear.ar = 2;
  const Result curved = fitted(y, options);
  const Result plain = ar_regression(Table().add("y", y), "y", linear);
  EXPECT_NEAR(curved.aic(), plain.aic(), 1e-8);
  EXPECT_NEAR(find_estimate(curved, "beta").std_error, find_estimate(plain, "phi").std_error, 1e-7);
  const PredictOptions ahead{.horizon = 4};
  EXPECT_NEAR(get_cell(predict(curved, ahead), "mean", 3),
              get_cell(predict(plain, ahead), "mean", 3), 0.015);
}

TEST(PartiallyLinear, ParametricStartsAreFitted) {
  const Numbers y = simulated(2000, 0.4, 0, bump, 4);
  Settings options;
  options.adjust = "none";
  options.guess = "a + b * exp(-c * x^2)";
  const Result own = fitted(y, options);
  EXPECT_NEAR(get_cell(table_of(own, "guess"), "estimate", 1), 2, 0.15);
  EXPECT_NEAR(get_cell(table_of(own, "guess"), "estimate", 2), 1, 0.15);
  for (const char* adjust : {"additive", "multiplicative"}) {
    for (const char* guess : {"constant", "poly(3)", "exp", "expar", "a + b * exp(-x^2)"}) {
      options.guess = guess;
      options.adjust = adjust;
      const Result result = fitted(y, options);
      EXPECT_NEAR(find_estimate(result, "beta").value, 0.4, 0.04) << guess << ' ' << adjust;
      EXPECT_LT(curve_error(result, bump, 0.2, 2), 0.2) << guess << ' ' << adjust;
    }
  }
  options.guess = "linear";
  EXPECT_TRUE(has_warning(fitted(simulated(300, 0.3, 0, wave, -4), options), "changes sign"));
}

TEST(PartiallyLinear, EveryFamilyAndAlgorithmWorks) {
  const Numbers y = simulated(300, 0.4, 0, bump, 2);
  for (const std::string& family : innovation_families) {
    const Result result = fitted(y, make_options<Settings>(family));
    ASSERT_TRUE(is_usable(result.status())) << summary(result);
    EXPECT_NEAR(find_estimate(result, "beta").value, 0.4, 0.12) << family;
  }
  Settings options;
  options.algorithm = "em";
  const Estimate slant = find_estimate(fitted(y, options), "slant");
  const double held =
      find_estimate(fitted(y, make_options<Settings>("skewnormal", {{"slant", slant.value}})),
                    "beta")
          .value;
  EXPECT_NEAR(find_estimate(fitted(y, options), "beta").value, held, 1e-6);
  EXPECT_GT(slant.value, find_estimate(fitted(y), "slant").value);  // which the penalty shrinks
}

TEST(PartiallyLinear, IsEquivariantAndIndependentOfThreadCount) {
  Numbers y = simulated(200, 0.3, 0.5, wave, -4);
  Settings options = with_rho();
  options.execution.threads = 1;
  const Result before = fitted(y, options);
  options.execution.threads = 3;
  EXPECT_EQ(summary_json(fitted(y, options)), summary_json(before));
  for (double& value : y) value = 1e-3 * value + 1e3;
  const Result after = fitted(y, options);
  EXPECT_NEAR(find_estimate(after, "rho").value, find_estimate(before, "rho").value, 1e-4);
  EXPECT_NEAR(after.loglik(), before.loglik() + before.n() * std::log(1e3), 1e-2);
  EXPECT_NEAR(1e3 * (get_cell(predict(after), "mean") - 1e3), get_cell(predict(before), "mean"),
              1e-3);
}

TEST(PartiallyLinear, WarnsWhenRhoIsWeaklyIdentified) {
  const Numbers y = simulated(
      1000, 0.3, 0.2, [](double x) { return 0.4 * x; }, 4);
  EXPECT_TRUE(has_warning(fitted(y, with_rho()), "weakly identified"));
  Settings options = with_rho();
  options.fixed = {{"rho", 0.2}, {"beta", 0.3}};
  const Result held = fitted(y, options);
  EXPECT_TRUE(held.warnings().empty());
  EXPECT_EQ(find_estimate(held, "rho").kind, Estimate::Kind::fixed);
  EXPECT_NEAR(find_estimate(held, "scale").value, 1, 3 * find_estimate(held, "scale").std_error);
}

// 101 values are as many as the curve has nodes.
TEST(PartiallyLinear, SavedModelsGiveIdenticalForecasts) {
  const Result result = fitted(simulated(101, 0.3, 0.5, wave, -4), with_rho());
  const PredictOptions options{.interval = "prediction", .draws = 2000, .horizon = 2};
  const Table fresh = predict(result, options);
  EXPECT_EQ(to_json(predict(deserialise(serialise(result)), options)), to_json(fresh));
  double sum = 0;
  for (std::size_t c = 3; c < 2003; ++c) sum += fresh.columns()[c].values()[0];
  EXPECT_NEAR(sum / 2000, get_cell(fresh, "mean"), 0.05);
  const Result old = load("tests/fixtures/models/partially-linear-ar-1.json");
  // The recursion is chaotic, so another CPU simulates another series. This is the forecast that
  // the fixture gave when it was saved.
  EXPECT_NEAR(get_cell(predict(old, options), "upper", 1), 1.33087058, 1e-6);
}

TEST(PartiallyLinear, InvalidInputIsRejected) {
  Numbers y = simulated(100, 0.4, 0, bump, 4);
  EXPECT_INPUT_ERROR(fitted({y.begin(), y.begin() + 21}), "at least 22");
  EXPECT_INPUT_ERROR(fitted(Numbers(50, 1)), "on every row");
  Numbers line(50);
  for (std::size_t t = 0; t < 50; ++t) line[t] = static_cast<double>(t);
  EXPECT_INPUT_ERROR(fitted(line), "exactly");
  Settings options;
  options.curve_lag = 1;
  EXPECT_INPUT_ERROR(fitted(y, options), "must differ");
  options = {};
  options.guess = "cubic";
  EXPECT_INPUT_ERROR(fitted(y, options), "poly(k)");
  options.guess = "a * log(x - 100)";
  EXPECT_INPUT_ERROR(fitted(y, options), "not finite");
  y[9] = std::nan("");
  EXPECT_INPUT_ERROR(fitted(y), "row 10");
}

double forecast_error(const Numbers& y, std::size_t years) {
  double squares = 0;
  for (std::size_t t = y.size() - years; t < y.size(); ++t) {
    squares += std::pow(y[t] - get_cell(predict(fitted({y.data(), y.data() + t})), "mean"), 2);
  }
  return std::sqrt(squares / static_cast<double>(years));
}

TEST(PartiallyLinear, RealSeries) {
  SKEWFIT_SHARED_TABLE(lynx, "lynx.csv");
  SKEWFIT_SHARED_TABLE(sun, "sunspot-year.csv");
  Numbers trapped = get_column_values(lynx, "trapped");
  for (double& count : trapped) count = std::log10(count);
  EXPECT_NEAR(find_estimate(fitted(trapped), "beta").value, 1.360, 1e-3);
  EXPECT_NEAR(find_estimate(with_errors(fitted(trapped), {.correction = "none"}), "beta").std_error,
              0.058, 1e-3);
  EXPECT_EQ(find_estimate(fitted(trapped), "slant").value, 0);
  EXPECT_NEAR(forecast_error(trapped, 34), 0.2099, 5e-4);

  Numbers spots = get_column_values(sun, "sunspots");
  for (double& count : spots) count = std::sqrt(count);
  EXPECT_NEAR(find_estimate(fitted(spots), "beta").value, 1.407, 1e-3);
  EXPECT_NEAR(find_estimate(fitted(spots), "slant").value, 1.22, 1e-2);
  EXPECT_LT(fitted(spots).tests()[0].p_value, 0.05);
  EXPECT_NEAR(forecast_error(spots, 68), 1.2393, 5e-4);
}

}  // namespace
}  // namespace skewfit::test
