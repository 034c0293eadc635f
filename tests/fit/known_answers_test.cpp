// Fits whose answers are known from other software, from the papers or from scans: on public data,
// and on small inputs that existing tools get wrong.

#include "fit/fitting.hpp"
#include "skewfit/inference.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace skewfit::test {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

TEST(PublicData, HousePrices) {
  SKEWFIT_SHARED_TABLE(houses, "house-prices.csv");
  const std::string formula =
      "log(price) ~ log(lotsize) + bed3 + bed4plus + bath2 + bath3plus + stories + garage1 + "
      "garage2plus + driveway + recreation + fullbase + gasheat + aircon + prefer";
  const Result free =
      with_errors(fit(houses, formula, make_options("gtl")), {.correction = "none"});
  expect_fit(free, 91.178265,
             {{"alpha", 0.00969},
              {"delta", 0.03434},
              {"(Intercept)", 8.065041},
              {"log(lotsize)", 0.2922},
              {"scale", 0.115933}});
  EXPECT_NEAR(find_estimate(free, "alpha").std_error, 0.04970, 5e-6);
  EXPECT_NEAR(find_estimate(free, "delta").std_error, 0.02526, 5e-6);
  EXPECT_NEAR(find_estimate(free, "log(lotsize)").std_error, 0.025461, 1e-6);
  expect_fit(fit(houses, formula, make_options("gtl", {{"alpha", 0.1436}, {"delta", 0}})),
             85.461573, {});
  expect_fit(fit(houses, formula), 85.406860, {});

  FitOptions varying = make_options("gtl");
  varying.formulas = {{"scale", "~ log(lotsize)"}};
  expect_fit(
      fit(houses, formula, varying), 91.318739,
      {{"scale:(Intercept)", -1.74368}, {"scale:log(lotsize)", -0.04888}, {"alpha", 0.00796}});
}

TEST(PublicData, MotorPoliciesWithRareClaims) {
  SKEWFIT_SHARED_TABLE(policies, "ohlsson.csv");
  const std::string formula =
      "I(skadkost/duration) ~ agarald + fordald + kon + factor(zon) + factor(mcklass)";
  FitOptions options = make_options("tweedie");
  options.exposure = "duration";
  EXPECT_INPUT_ERROR(fit(policies, formula, options), "has an exposure of 0");
  options.subset = "duration > 0";
  const Result result = fit(policies, formula, options);
  EXPECT_NEAR(result.loglik(), -11059.4404, 5e-5);
  EXPECT_NEAR(find_estimate(result, "power").value, 1.548, 5e-6);
  EXPECT_NEAR(find_estimate(result, "dispersion").value, 2060.9, 0.05);

  options.subset = "duration > 0 | skadkost == 0";
  EXPECT_EQ(fit(policies, formula, options).dropped_rows(), 2070);
}

TEST(PublicData, FineRoots) {
  SKEWFIT_SHARED_TABLE(roots, "fineroot.csv");
  const std::string formula = "RLD ~ Stock + Spacing + Zone";
  expect_fit(fit(roots, "RLD", make_options("tweedie")), 38.5934497,
             {{"dispersion", 0.4491092}, {"power", 1.4554468}});
  expect_fit(fit(roots, "RLD", make_options("geotweedie")), 42.1817952,
             {{"dispersion", 0.1941698}, {"power", 1.3890631}});
  expect_fit(fit(roots, formula, make_options("tweedie")), 83.8131961,
             {{"dispersion", 0.3485996},
              {"power", 1.4206392},
              {"(Intercept)", -1.958159},
              {"StockMM106", 0.296746},
              {"ZoneOuter", -0.837666}});
  expect_fit(fit(roots, formula, make_options("geotweedie")), 81.5541145,
             {{"dispersion", 0.1297936},
              {"power", 1.3239471},
              {"(Intercept)", -1.970627},
              {"StockMark", -0.667354},
              {"Spacing5x3", -0.231130}});
}

TEST(PublicData, AutoClaims) {
  SKEWFIT_SHARED_TABLE(claims, "autoclaim.csv");
  const std::string terms = " ~ CAR_USE + MARRIED + AREA + MVR_PTS";
  FitOptions options = make_options("tweedie");
  expect_fit(fit(claims, "CLM_AMT5" + terms, options), -47306.213036,
             {{"dispersion", 419.0163},
              {"power", 1.4122013},
              {"(Intercept)", 6.988492},
              {"MVR_PTS", 0.196579}});
  expect_fit(fit(claims, "CLM_AMT5" + terms, make_options("geotweedie")), -47371.076620,
             {{"dispersion", 558.8177}, {"power", 1.3210863}});
  expect_fit(fit(claims, "CLM_AMT5" + terms + " + offset(log(NPOLICY))", options), -47619.045932,
             {{"dispersion", 367.8393}, {"power", 1.4390976}});
  options.exposure = "NPOLICY";
  expect_fit(fit(claims, "I(CLM_AMT5/NPOLICY)" + terms, options), -46323.354771,
             {{"dispersion", 510.8056}, {"power", 1.4177821}});
}

TEST(PublicData, FailureTimes) {
  SKEWFIT_SHARED_TABLE(fluid, "ifluid.csv");
  SKEWFIT_SHARED_TABLE(air, "aircondit.csv");
  const NamedNumbers two{{"power", 2}};
  expect_fit(fit(fluid, "time", make_options("tweedie", two)), -193.5723634,
             {{"dispersion", 3.738085}});
  expect_fit(fit(fluid, "time", make_options("geotweedie", two)), -205.1733848,
             {{"dispersion", 2.603545}});
  expect_fit(fit(fluid, "time", make_options("tweedie")), -180.4967818,
             {{"dispersion", 1.088525}, {"power", 2.542046}});
  expect_fit(fit(fluid, "time", make_options("geotweedie")), -181.4474626, {{"power", 3.870247}});
  EXPECT_NEAR(
      find_estimate(
          fit(fluid, "time", make_options("geotweedie", {{"power", 2}, {"dispersion", 1}})), "mean")
          .value,
      150.42, 0.005);
  expect_fit(fit(air, "hours", make_options("tweedie", two)), -67.6454246,
             {{"dispersion", 1.415442}});
  expect_fit(fit(air, "hours", make_options("geotweedie", two)), -68.1948304, {{"dispersion", 0}},
             Status::boundary);
}

TEST(PublicData, NewcombsPassageTimes) {
  SKEWFIT_SHARED_TABLE(light, "newcomb.csv");
  const auto of = [&](const std::string& family, const NamedNumbers& fixed = {}) {
    return fit(light, "time", make_options(family, fixed));
  };
  expect_fit(of("esn"), -235.560427, {{"loc", 35.15635}, {"scale", 8.58622}, {"skew", 0.73656}});
  expect_fit(of("esl"), -220.292523, {{"loc", 28}, {"scale", 3.66213}, {"skew", 0.17261}});
  expect_fit(of("esep", {{"power", 0.7}}), -217.110525,
             {{"loc", 28}, {"scale", 1.79596}, {"skew", 0.141}});
  expect_fit(of("est", {{"df", 3}}), -215.881689, {{"loc", 27.78547}, {"skew", 0.05475}});
  expect_fit(of("est"), -215.369143, {{"loc", 27.51114}, {"scale", 3.82316}, {"df", 2.14514}});
  expect_fit(of("esgt", {{"power", 1.5}, {"tail", 2}}), -215.816485,
             {{"loc", 27.81275}, {"scale", 3.67043}});
  expect_fit(of("gt", {{"power", 2}}), -215.375904, {{"scale", 5.38867}, {"tail", 1.06557}});
}

TEST(PublicData, ProteinLevels) {
  SKEWFIT_SHARED_TABLE(protein, "nci60-protein.csv");
  const auto of = [&](const std::string& family, const NamedNumbers& fixed = {}) {
    return fit(protein, "uacc257", make_options(family, fixed));
  };
  const Result half = of("esn");
  expect_fit(half, -330.429298, {{"scale", 1.86032}, {"skew", -1}}, Status::boundary);
  EXPECT_EQ(find_estimate(half, "loc").value, -2.711);
  EXPECT_TRUE(std::isnan(find_estimate(half, "loc").std_error));
  EXPECT_NEAR(find_estimate(half, "scale").std_error, 1.86032 / std::sqrt(2 * 162), 1e-5);
  expect_fit(of("esl"), -342.119158, {{"loc", 0.127}, {"scale", 1.07479}, {"skew", -0.11917}});
  expect_fit(of("esep", {{"power", 0.7}}), -350.130176, {{"loc", 0.101}, {"skew", -0.13898}});
  expect_fit(of("est", {{"df", 3}}), -341.947131, {{"loc", 0.73053}, {"scale", 1.52904}});
  EXPECT_NEAR(of("ep", {{"power", 2.36}}).aic(), 670.6678, 1e-4);
  EXPECT_NEAR(of("ep", {{"power", 1}}).aic(), 689.1642, 1e-4);
  EXPECT_NEAR(of("gt", {{"power", 2.78}, {"tail", 0.85}}).aic(), 688.5012, 1e-4);
}

TEST(PublicData, Temperatures) {
  SKEWFIT_SHARED_TABLE(months, "grytviken-november.csv");
  const auto of = [&](const std::string& family, const NamedNumbers& fixed = {}) {
    return fit(months, "temp", make_options(family, fixed));
  };
  expect_fit(of("esn"), -150.319473, {{"loc", 2.92815}, {"scale", 1.23982}, {"skew", -0.09893}});
  expect_fit(of("esep"), -149.967841, {{"loc", 2.9993}, {"power", 1.59413}});
  EXPECT_NEAR(of("gamma").aic(), 311.069, 1e-3);
  EXPECT_NEAR(of("weibull").aic(), 303.747, 1e-3);
  EXPECT_NEAR(of("burr3", {{"scale", 1}}).aic(), 352.967, 1e-3);
  EXPECT_NEAR(of("burr3").aic(), 304.825, 1e-3);
}

TEST(PublicData, Lynx) {
  SKEWFIT_SHARED_TABLE(lynx, "lynx.csv");
  FitOptions options = make_options("skewnormal");
  const Result plain = with_errors(fit(lynx, "log10(trapped)", options), {.correction = "none"});
  expect_fit(plain, -89.4309665, {{"loc", 3.677661}, {"scale", 0.952972}, {"slant", -6.87308}});
  EXPECT_NEAR(find_estimate(plain, "loc").std_error, 0.050412, 1e-6);
  EXPECT_NEAR(find_estimate(plain, "slant").std_error, 2.38312, 1e-4);
  options.penalty = "always";
  const double penalty = 0.875913 * std::log1p(0.85625 * 5.50751 * 5.50751);
  const Result penalised = fit(lynx, "log10(trapped)", options);
  EXPECT_NEAR(penalised.loglik() - penalty, -92.51048, 1e-5);
  EXPECT_NEAR(find_estimate(penalised, "slant").value, -5.50751, 1e-4);
}

// A distribution's quantiles at (i - 0.5) / 50.
std::vector<double> grid(const std::string& family, const Distribution::Parameters& parameters) {
  std::vector<double> y = tabulate(50, [](std::size_t i) { return (i + 0.5) / 50; });
  Distribution(family, parameters).quantile(y, Tail::lower, Scale::plain, y);
  return y;
}

TEST(Units, FitsAreEquivariant) {
  const auto t = [](double loc, double scale) {
    return fit_values(grid("t", {{"loc", {loc}}, {"scale", {scale}}, {"df", {3}}}), "t");
  };
  expect_fit(t(0, 1), -87.707558, {{"loc", 0}, {"scale", 1.0408}, {"df", 3.5767}});
  expect_fit(t(0, 1e-6), -87.707558 - 50 * std::log(1e-6), {{"df", 3.5767}});
  expect_fit(t(1e9, 1), -87.707558, {{"scale", 1.0408}, {"df", 3.5767}});
  expect_fit(t(0, 1e-200), -87.707558 - 50 * std::log(1e-200), {{"df", 3.5767}});
  expect_fit(fit_values(grid("gamma", {{"shape", {2}}, {"scale", {1e6}}}), "gamma"), -769.122242,
             {{"shape", 2.045034}, {"scale", 974303.9}});
  expect_fit(fit_values(grid("weibull", {{"shape", {1.5}}, {"scale", {4000}}}), "weibull"),
             -453.598158, {{"shape", 1.52108}, {"scale", 3996.921}});
}

TEST(LocalOptima, OneGrossOutlier) {
  std::vector<double> y = grid("weibull", {{"shape", {1.5}}});
  y.push_back(1e6);
  expect_fit(fit_values(y, "weibull"), -138.471913, {{"shape", 0.225362}, {"scale", 3.862864}});
}

TEST(LocalOptima, ZeroSlantIsOnlyStationary) {
  expect_fit(fit_values(grid("skewnormal", {{"slant", {4}}}), "skewnormal"), -44.371603,
             {{"slant", 4.28345}, {"loc", -0.005875}, {"scale", 0.997913}});
}

TEST(LocalOptima, DivergentSlantGivesPenalisedFit) {
  const std::vector<double> y = grid("gamma", {{"shape", {1}}});
  const Result result = fit_values(y, "skewnormal");
  EXPECT_EQ(result.status(), Status::boundary);
  EXPECT_TRUE(has_warning(result, "penalised"));
  EXPECT_LT(find_estimate(result, "slant").value, 100);
  const double half_normal = fit_values(y, "esn", {{"skew", -1}}).loglik();
  EXPECT_TRUE(has_warning(result, std::to_string(half_normal)));
}

std::vector<double> mostly_ones() {
  std::vector<double> y(12, 1.0);
  y.insert(y.end(), {2, 2, 3, 3, 4, 5, 7, 12});
  return y;
}

TEST(NoProperMaximum, SupportContainsEveryValue) {
  const Result result = fit_values(mostly_ones(), "gtl");
  EXPECT_NE(result.status(), Status::converged);
  EXPECT_TRUE(std::isfinite(result.loglik()));
}

TEST(NoProperMaximum, TiesAreReported) {
  for (const char* family : {"t", "ep", "gt", "est", "esep", "esgt", "gtl"}) {
    const Result result = fit_values(mostly_ones(), family);
    EXPECT_EQ(result.status(), Status::degenerate) << family;
    EXPECT_TRUE(has_warning(result, "12 of the 20 values are tied at 1")) << family;
    EXPECT_TRUE(std::isnan(find_estimate(result, "loc").std_error));
  }
}

TEST(NoProperMaximum, MostReturnsAreZero) {
  std::vector<double> y = draw_sample("t", {{"df", {4}}}, 3000, 1);
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = i % 10 < 7 ? 0 : y[i];
  const Table data = Table().add("y", y).add("x", draw_sample("normal", {}, y.size(), 2));
  for (const char* family : {"t", "ep", "gt", "est", "esep", "esgt", "gtl"}) {
    for (const char* formula : {"y", "y ~ x"}) {
      const Result result = fit(data, formula, make_options(family));
      EXPECT_EQ(result.status(), Status::degenerate) << family << ' ' << formula;
      EXPECT_TRUE(has_warning(result, "tied at 0")) << family << ' ' << formula;
    }
  }
}

TEST(NoProperMaximum, ConstantOrTooFewValuesAreRejected) {
  for (const char* family : {"normal", "t", "gtl", "gamma", "tweedie"}) {
    EXPECT_INPUT_ERROR(fit_values(std::vector<double>(20, 5.0), family), "'y' is 5 on every row");
  }
  for (const char* family : {"t", "est", "skewnormal", "burr3", "tweedie"}) {
    EXPECT_INPUT_ERROR(fit_values({1, 2, 4}, family), "too few");
  }
}

TEST(NoProperMaximum, ALimitIsReportedAsThatLimit) {
  const std::vector<double> y = grid("normal", {});
  const Result result = fit_values(y, "t");
  expect_fit(result, fit_values(y, "normal").loglik(), {}, Status::boundary);
  EXPECT_EQ(find_estimate(result, "df").value, infinite);
  EXPECT_TRUE(std::isnan(find_estimate(result, "df").std_error));
  EXPECT_TRUE(has_warning(result, "normal"));
}

TEST(NoProperMaximum, APerfectFitIsDegenerate) {
  const std::vector<double> x = tabulate(30, [](std::size_t i) { return 0.1 * i; });
  const Table data =
      Table().add("x", x).add("y", tabulate(30, [&](std::size_t i) { return 1 + 0.7 * x[i]; }));
  for (const char* family : {"normal", "t", "gtl", "laplace", "skewnormal"}) {
    EXPECT_EQ(fit(data, "y ~ x", make_options(family)).status(), Status::degenerate) << family;
  }
  for (const char* family : {"gamma", "lognormal", "tweedie"}) {
    EXPECT_EQ(fit(data, "exp(y) ~ x", make_options(family)).status(), Status::degenerate) << family;
  }
}

TEST(Weights, CountsEqualRepeatedRows) {
  const std::vector<double> values{1, 2, 3, 4, 6};
  const std::vector<double> counts{4000, 2500, 900, 200, 10};
  FitOptions options = make_options("weibull");
  options.counts = "k";
  const Result counted = fit(Table().add("y", values).add("k", counts), "y", options);
  expect_fit(counted, -8508.057417, {{"shape", 2.197698}, {"scale", 1.873914}});

  std::vector<double> expanded;
  for (std::size_t i = 0; i < values.size(); ++i)
    expanded.insert(expanded.end(), counts[i], values[i]);
  const Result plain = fit_values(expanded, "weibull");
  EXPECT_NEAR(counted.bic(), plain.bic(), 1e-8);
  EXPECT_NEAR(find_estimate(counted, "shape").std_error, find_estimate(plain, "shape").std_error,
              1e-7);
}

TEST(Weights, ExposureIsNotACount) {
  const auto data = [](double last_y, double last_w) {
    return Table()
        .add("y", {0, 0, 0, 0.4, 1.1, 2.5, 7, last_y})
        .add("w", {0.1, 0.25, 1, 1, 0.5, 1, 0.25, last_w});
  };
  FitOptions options = make_options("tweedie", {{"power", 1.5}});
  options.exposure = "w";
  const Result exposed = fit(data(0, 0), "y", options);
  expect_fit(exposed, -11.493243, {{"mean", 1.268293}, {"dispersion", 1.411058}});
  EXPECT_EQ(exposed.dropped_rows(), 1);
  EXPECT_INPUT_ERROR(fit(data(3, 0), "y", options), "row 8 has an exposure of 0");

  std::swap(options.exposure, options.counts);
  EXPECT_INPUT_ERROR(fit(data(0, 0), "y", options), "sampling_weights");
  // Twenty times the weights are whole numbers, and give twenty times the log-likelihood.
  options.counts = "20 * w";
  const Result counted = fit(data(0, 0), "y", options);
  EXPECT_NEAR(counted.loglik() / 20, -7.102198, 1e-6);
  expect_fit(counted, counted.loglik(), {{"mean", 1.268293}, {"dispersion", 2.038787}});

  const Result plain = fit_values({0, 0, 0, 0.4, 1.1, 2.5, 7}, "tweedie", {{"power", 1.5}});
  expect_fit(plain, -12.825564, {{"mean", 1.571429}, {"dispersion", 2.966697}});
  EXPECT_NEAR(plain.aic(), 29.65113, 1e-5);
}

}  // namespace
}  // namespace skewfit::test
