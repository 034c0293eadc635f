#include <gtest/gtest.h>

#include <cmath>

#include "skewfit/simulate.hpp"
#include "study/support.hpp"

namespace skewfit::test {
namespace {

Distribution power_law(const char* family, double dispersion, double power) {
  return {family, {{"mean", {1}}, {"dispersion", {dispersion}}, {"power", {power}}}};
}

double kl(const char* distribution, const char* other) {
  return kl_divergence(parse_law(distribution), parse_law(other));
}

double hellinger(const char* distribution, const char* other) {
  return hellinger_distance(parse_law(distribution), parse_law(other));
}

TEST(Divergence, BetweenNeighbouringPowers) {
  const auto step = [](const char* family, double p) {
    return kl_divergence(power_law(family, 1, p), power_law(family, 1, p + 0.1));
  };
  for (const auto& [p, expected] : {std::pair{1.05, 0.094959},
                                    {1.1, 0.045650},
                                    {1.2, 0.026936},
                                    {1.4, 0.022823},
                                    {1.5, 0.024857},
                                    {1.7, 0.032402},
                                    {1.8, 0.031573},
                                    {2., 0.006476},
                                    {2.1, 0.004769},
                                    {2.2, 0.003848},
                                    {3., 0.001651}}) {
    EXPECT_NEAR(step("tweedie", p), expected, 6e-7) << p;
  }
  EXPECT_EQ(step("tweedie", 1.95), infinity);
  EXPECT_NEAR(step("geotweedie", 1.2), 0.017638, 6e-7);
  EXPECT_NEAR(step("geotweedie", 3), 0.000280, 6e-7);

  const Distribution gamma = power_law("tweedie", 2, 2);
  EXPECT_NEAR(kl_divergence(gamma, power_law("geotweedie", 1, 2)), 0.103, 6e-4);
  EXPECT_NEAR(kl_divergence(gamma, power_law("geotweedie", 3, 2)), 0.323, 6e-4);
  EXPECT_EQ(kl_divergence(power_law("geotweedie", 1, 2), gamma), infinity);
}

TEST(Divergence, ClosedForms) {
  EXPECT_NEAR(kl("normal", "normal(loc=1, scale=2)"), std::log(2) + 0.25 - 0.5, 1e-12);
  EXPECT_NEAR(hellinger("normal", "normal(loc=1, scale=2)"),
              std::sqrt(1 - std::sqrt(0.8) * std::exp(-0.05)), 1e-10);
  EXPECT_NEAR(hellinger("normal(scale=1e4)", "normal(loc=5e3)"),
              std::sqrt(1 - std::sqrt(2e-4) * std::exp(-0.0625)), 1e-9);
  EXPECT_NEAR(kl("laplace", "laplace(loc=1)"), std::exp(-1), 1e-6);
  EXPECT_NEAR(
      kl("tweedie(mean=2, dispersion=1, power=1)", "tweedie(mean=3, dispersion=1, power=1)"),
      1 + 2 * std::log(2.0 / 3), 1e-12);
  EXPECT_EQ(hellinger("t(df=3)", "t(df=3)"), 0);
  EXPECT_NEAR(hellinger("tweedie(mean=2, dispersion=1, power=1)", "normal"), 1, 1e-12);
}

TEST(Divergence, IsInfiniteOnlyWhereItsIntegralIs) {
  EXPECT_EQ(kl("t(df=2)", "normal"), infinity);
  EXPECT_EQ(kl("normal(loc=50)", "gamma(shape=2500, scale=0.02)"), infinity);
  EXPECT_EQ(kl("gamma(shape=0.9, scale=1)", "tweedie(mean=1, dispersion=1, power=3)"), infinity);
  // The variance of t(2.05) is 41, and a tenth of it lies where the tail is below e^-100.
  const double entropy = parse_law("t(df=2.05)").property("entropy")[0];
  EXPECT_NEAR(kl("t(df=2.05)", "normal"), 0.9189385332 + 20.5 - entropy, 1e-6);
}

// The expected values come from a separate prototype, with 10,000 samples of 20.
TEST(Pcs, KnownProbabilities) {
  const struct {
    Distribution truth;
    const char* rival;
    double mu, sd, cox, cox_n, lrt, ksd;
  } cases[] = {{power_law("tweedie", 2, 2), "geotweedie(power=2)", 0.067174, 0.28745, 0.852, 31,
                0.890, 0.679},
               {power_law("geotweedie", 1, 2), "tweedie(power=2)", infinity, 0, 0, 0, 0.788, 0.876},
               {power_law("tweedie", 1, 1.5), "geotweedie(power=1.5)", 0.013572, 0.15396, 0.653,
                212, 0.726, 0.719},
               {power_law("tweedie", 1, 1.2), "tweedie(power=1.5)", 0.111684, 0.30307, 0.950, 13,
                0.944, 0.818},
               {power_law("tweedie", 1, 2.2), "tweedie(power=3)", 0.147413, 1.26976, 0.698, 122,
                0.740, 0.794}};
  for (const auto& [truth, rival, mu, sd, cox, cox_n, lrt, ksd] : cases) {
    SCOPED_TRACE(rival);
    for (const auto& [rule, expected] : {std::pair{"lrt", lrt}, {"ksd", ksd}}) {
      const Study study = pcs(truth, {{.rivals = {rival}, .rule = rule, .replicates = 150}, 20});
      EXPECT_NEAR(study["probability"], expected, 3.5 * std::sqrt(expected * (1 - expected) / 150));
    }
    const ChoiceOptions cox_alone{.rivals = {rival}, .replicates = 0};
    const Study study = pcs(truth, {cox_alone, 20});
    if (mu == infinity) {
      EXPECT_EQ(get_number(study.table, "kl", 1), infinity);
      EXPECT_TRUE(std::isnan(study["cox_probability"]));
      continue;
    }
    EXPECT_NEAR(get_number(study.table, "kl", 1), mu, 1e-6);
    EXPECT_NEAR(get_number(study.table, "sd", 1), sd, 1e-5);
    EXPECT_NEAR(study["cox_probability"], cox, 6e-4);
    EXPECT_EQ(sample_size(truth, {cox_alone})["cox_n"], cox_n);
  }
}

TEST(Pcs, AReplicateDependsOnTheSeedAndItsNumberAlone) {
  const Distribution distribution = parse_law("gamma(shape=2, scale=1)");
  PcsOptions options{{.rivals = {"weibull", "lognormal"}, .replicates = 30, .execution = {1}}, 15};
  const Study whole = pcs(distribution, options);
  options.execution.threads = 3;
  const std::array parts{pcs_part(distribution, options, {2, 3}),
                         pcs_part(distribution, options, {0, 3}),
                         pcs_part(distribution, options, {1, 3})};
  EXPECT_EQ(to_json(pcs(distribution, options, parts).replicates), to_json(whole.replicates));
  options.replicates = 10;
  EXPECT_EQ(to_json(pcs(distribution, options).replicates), to_json(parts[1]));
  options.seed = 1;
  EXPECT_NE(to_json(pcs(distribution, options).replicates), to_json(parts[1]));
}

TEST(Pcs, FixesPowerUnlessFreed) {
  PcsOptions options{{.rivals = {"gamma"}, .replicates = 0}, 20};
  const Distribution distribution = power_law("tweedie", 1, 3);
  EXPECT_EQ(get_text(pcs(distribution, options).table, "candidate", 0), "tweedie(power=3)");
  options.free = {"power"};
  options.hold = {"mean"};
  EXPECT_EQ(get_text(pcs(distribution, options).table, "candidate", 0), "tweedie(mean=1)");
}

TEST(Pcs, CoxAllowsParameterDependentSupportButNotNestingRival) {
  const Distribution distribution = parse_law("gamma(shape=2, scale=1)");
  const Study study =
      pcs(distribution, {{.rivals = {"gtl", "normal", "tweedie"}, .replicates = 0}, 50});
  EXPECT_GT(get_number(study.table, "kl", 1), 0);
  EXPECT_LT(get_number(study.table, "kl", 1), get_number(study.table, "kl", 2));
  EXPECT_NEAR(get_number(study.table, "kl", 3), 0, 1e-9);
  EXPECT_TRUE(std::isnan(study["cox_probability"]));

  for (const double shape : {1.5, 2.5, 3.0, 4.0}) {
    const Distribution other("gamma", {{"shape", {shape}}});
    EXPECT_LT(get_number(pcs(other, {{.rivals = {"gtl"}, .replicates = 0}, 50}).table, "kl", 1),
              0.01);
  }
}

TEST(Pcs, ReportsProgressAndCanBeStopped) {
  PcsOptions options{{.rivals = {"logistic"}, .replicates = 1'000'000}, 20};
  options.execution.on_progress = [](const Progress& progress) {
    if (progress.total == 1'000'000 && progress.done >= 5) throw std::runtime_error("stop");
  };
  EXPECT_THROW(pcs(parse_law("normal"), options), std::runtime_error);
}

TEST(Pcs, RejectsInvalidInput) {
  const Distribution distribution = parse_law("normal");
  EXPECT_INPUT_ERROR(pcs(distribution, {{}, 20}), "at least one rival");
  EXPECT_INPUT_ERROR(pcs(distribution, {{.rivals = {"normal"}}, 20}), "true family itself");
  EXPECT_INPUT_ERROR(pcs(distribution, {{.rivals = {"t"}}, 3}), "n is 3, but must be from 4");
  EXPECT_INPUT_ERROR(pcs(distribution, {{.rivals = {"t"}, .replicates = 2'000'000'000}, 9}),
                     "to 10000000");
  EXPECT_INPUT_ERROR(sample_size(distribution, {{.rivals = {"t"}}}),
                     "includes the true distribution");
}

TEST(SampleSize, IsWhereTheProbabilityCrossesItsTarget) {
  const Distribution distribution = parse_law("lognormal(meanlog=0, sdlog=1)");
  const ChoiceOptions choice{.rivals = {"weibull"}, .replicates = 200};
  const Study study = sample_size(distribution, {choice, 0.8});
  const auto n = static_cast<int>(study["n"]);
  EXPECT_GE(pcs(distribution, {choice, n})["probability"], 0.8);
  EXPECT_LT(pcs(distribution, {choice, n - 1})["probability"], 0.8);
  // mu = 1 - log(2 pi) / 2 and sd^2 = e - 5 / 2.
  EXPECT_EQ(study["cox_n"], 24);
  EXPECT_TRUE(std::isnan(sample_size(distribution, {choice, 0.99, 10})["n"]));
}

SimulateOptions samples_of(int n, int replicates) {
  SimulateOptions options;
  options.n = n;
  options.replicates = replicates;
  return options;
}

TEST(Simulate, MatchesTheExactTheoryOfANormalSample) {
  const Table table = simulate(parse_law("normal(loc=3, scale=2)"), samples_of(10, 3000)).table;
  EXPECT_NEAR(get_number(table, "bias", 0), 0, 3.5 * get_number(table, "bias_std_error", 0));
  EXPECT_NEAR(get_number(table, "variance", 0), 0.4, 0.035);
  EXPECT_NEAR(get_number(table, "cramer_rao", 0), 0.4, 1e-8);
  EXPECT_NEAR(get_number(table, "coverage", 0), 0.95, 0.014);  // Student's interval is exact
  const double scale = 2 * std::sqrt(0.2) * std::tgamma(5) / std::tgamma(4.5);
  EXPECT_NEAR(get_number(table, "mean", 1), scale, 3.5 * get_number(table, "bias_std_error", 1));
  EXPECT_NEAR(get_number(table, "cramer_rao", 1), 0.2, 1e-8);
  EXPECT_NEAR(get_number(table, "mse", 1),
              get_number(table, "variance", 1) * 2999 / 3000 + square(get_number(table, "bias", 1)),
              1e-12);
}

TEST(Simulate, CountsBoundaryFits) {
  SimulateOptions options = samples_of(30, 100);
  options.fit.family = "t";
  options.targets = {{"loc", 0}};
  const Study study = simulate(parse_law("normal"), options);
  EXPECT_GT(study["boundary_share"], 0.5);  // most normal samples have a kurtosis below 3
  EXPECT_EQ(get_number(study.table, "boundary", 2), study["boundary_share"]);
  EXPECT_NEAR(get_number(study.table, "bias", 0), 0, 0.07);
  EXPECT_TRUE(std::isnan(get_number(study.table, "bias", 1)));
}

TEST(Simulate, ContaminationMovesTheMean) {
  SimulateOptions options = samples_of(50, 300);
  options.contamination = 0.1;
  options.contamination_law = "normal(loc=10)";
  options.outliers = {100};
  const Table table = simulate(parse_law("normal"), options).table;
  EXPECT_NEAR(get_number(table, "bias", 0), 2.98, 3.5 * get_number(table, "bias_std_error", 0));
}

TEST(Simulate, AFittedRegressionByItsOwnEstimatorOrAnother) {
  Vector x(40);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = i % 2 == 0 ? -2 : 2;
  const Result model =
      fit(make_sample_table("lognormal(meanlog=0, sdlog=1)", 40).add("x", x), "log(y) ~ x");
  SimulateOptions options = samples_of(0, 200);
  options.truth = {{"x", 1.5}, {"scale", 3}};
  options.execution.threads = 1;
  const Study own = simulate(model, options);
  EXPECT_NEAR(get_number(own.table, "cramer_rao", 1), 9.0 / 160, 1e-8);
  EXPECT_NEAR(get_number(own.table, "mean", 1), 1.5,
              3.5 * get_number(own.table, "bias_std_error", 1));

  options.execution.threads = 3;
  const std::array parts{simulate_part(model, options, {1, 2}),
                         simulate_part(model, options, {0, 2})};
  EXPECT_EQ(summary_json(simulate(model, options, parts)), summary_json(own));

  options.fit.fixed = {{"scale", 3}};
  const Study other = simulate(model, options);
  EXPECT_EQ(other.table.rows(), 2);
  EXPECT_NEAR(get_number(other.table, "mse", 1), get_number(own.table, "mse", 1), 1e-8);
}

TEST(Simulate, RejectsInvalidInput) {
  const Distribution distribution = parse_law("normal");
  EXPECT_INPUT_ERROR(simulate(distribution, samples_of(0, 10)), "n is 0");
  EXPECT_INPUT_ERROR(simulate(distribution, samples_of(10, 2'000'000'000)),
                     "must be from 2 to 10000000");
  SimulateOptions options = samples_of(10, 10);
  options.fit.family = "gamma";
  EXPECT_INPUT_ERROR(simulate(distribution, options), "needs values above 0");
  options.contamination = 0.1;
  EXPECT_INPUT_ERROR(simulate(distribution, options), "needs a contamination_law");
}

}  // namespace
}  // namespace skewfit::test
