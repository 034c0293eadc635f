#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "skewfit/compare.hpp"
#include "skewfit/fit_each.hpp"
#include "skewfit/goodness_of_fit.hpp"
#include "study/distances.hpp"
#include "study/kolmogorov.hpp"
#include "study/support.hpp"
#include "support/data.hpp"

namespace skewfit::test {
namespace {

Distances distances_of(const char* distribution, Response response, Array<double> counts = {}) {
  return compute_distances({std::move(response), std::move(counts), parse_law(distribution)});
}

void expect_near(const Distances& a, const Distances& b, double tolerance) {
  EXPECT_NEAR(a.ks, b.ks, tolerance);
  EXPECT_NEAR(a.ad, b.ad, tolerance);
  EXPECT_NEAR(a.cvm, b.cvm, tolerance);
}

CompareOptions among(std::vector<std::string> families) {
  CompareOptions options;
  options.families = std::move(families);
  return options;
}

TEST(Distances, AreTheTextbookSumsForAContinuousSample) {
  for (const std::size_t n : {1, 7, 300}) {
    Vector y = draw_sample("t(df=2)", n, n);  // far into the normal distribution's tails
    const Distances found = distances_of("normal", {.y = y});
    std::ranges::sort(y);
    const auto size = static_cast<double>(n);
    const auto cdf = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
    Distances sums{0, -size, 1 / (12 * size)};
    for (std::size_t i = 0; i < n; ++i) {
      const double middle = (static_cast<double>(i) + 0.5) / size;
      sums.ks = std::max(sums.ks, std::abs(cdf(y[i]) - middle) + 0.5 / size);
      sums.ad -= 2 * middle * (std::log(cdf(y[i])) + std::log(cdf(-y[n - 1 - i])));
      sums.cvm += square(cdf(y[i]) - middle);
    }
    expect_near(found, sums, 1e-8);
  }
}

TEST(Distances, CountsEqualRepeatedRows) {
  expect_near(distances_of("logistic", {.y = {-1, 0.5, 2}}, {2, 1, 3}),
              distances_of("logistic", {.y = {2, -1, 2, 0.5, -1, 2}}), 1e-12);
}

// With one row spread over [0, p], G - u is a tent of height 1 - p.
TEST(Distances, SpreadAnAtomOrACensoredRow) {
  const double p = std::exp(-2.0);
  const Distances tent{1 - p, -square(1 / p - 1) * (std::log1p(-p) + p) - std::log(p) - (1 - p),
                       square(1 - p) / 3};
  expect_near(distances_of("tweedie(mean=1, dispersion=1, power=1.5)", {.y = {0}}), tent, 1e-12);
  const double end = std::log(p / (1 - p));
  expect_near(distances_of("logistic", {.y = {end}, .censoring = {{-infinity}, {end}}}), tent,
              1e-12);
}

TEST(Distances, TruncationShiftsAnExponentialDistribution) {
  const char* distribution = "weibull(shape=1, scale=1)";
  const RowIntervals above{Vector(3, 40), Vector(3, infinity)};
  expect_near(distances_of(distribution, {.y = {40.25, 41, 43}, .truncation = above}),
              distances_of(distribution, {.y = {0.25, 1, 3}}), 1e-10);
}

// From SciPy's kstwo and kstwobign.
TEST(Kolmogorov, MatchesReferenceValues) {
  EXPECT_NEAR(kolmogorov_upper_tail(0.274, 10), 1 - 0.6284796154565043, 1e-13);
  EXPECT_NEAR(kolmogorov_upper_tail(0.8, 1), 0.4, 1e-13);
  EXPECT_NEAR(kolmogorov_upper_tail(0.1, 100), 0.2699996716773546, 1e-13);
}

TEST(GoodnessOfFit, KnownDistancesOnRealData) {
  SKEWFIT_SHARED_TABLE(roots, "fineroot.csv");
  SKEWFIT_SHARED_TABLE(fluid, "ifluid.csv");
  SKEWFIT_SHARED_TABLE(air, "aircondit.csv");
  const struct {
    const Table& data;
    const char* column;
    const char* candidate;
    double loglik;
    double ks;
  } cases[] = {{roots, "RLD", "tweedie", 38.5934497, 0.122694},
               {roots, "RLD", "geotweedie", 42.1817952, 0.117989},
               {fluid, "time", "tweedie(power=2)", -193.5723634, 0.238696},
               {fluid, "time", "geotweedie(power=2)", -205.1733848, 0.251814},
               {fluid, "time", "tweedie", -180.4967818, 0.074310},
               {fluid, "time", "geotweedie", -181.4474626, 0.074183},
               {air, "hours", "tweedie(power=2)", -67.6454246, 0.167701}};
  for (const auto& [data, column, candidate, loglik, ks] : cases) {
    const Table table = compare(data, column, among({candidate})).table;
    EXPECT_NEAR(get_number(table, "loglik", 0), loglik, 1e-6) << column << ' ' << candidate;
    EXPECT_NEAR(get_number(table, "ks", 0), ks, 2e-6) << column << ' ' << candidate;
  }

  const Table regression =
      compare(roots, "RLD ~ Stock + Spacing + Zone", among({"geotweedie", "tweedie"})).table;
  EXPECT_EQ(get_text(regression, "candidate", 0), "tweedie");
  EXPECT_NEAR(get_number(regression, "loglik", 0), 83.8131961, 1e-6);
  EXPECT_NEAR(get_number(regression, "loglik", 1), 81.5541145, 1e-6);

  const Table edge = compare(air, "hours", among({"geotweedie(power=2)", "gamma"})).table;
  EXPECT_EQ(get_text(edge, "status", 1), "boundary");
  EXPECT_EQ(get_number(edge, "rank", 1), 2);
  EXPECT_NEAR(get_number(edge, "loglik", 1), -68.1948304, 1e-6);
  EXPECT_NE(get_text(edge, "reason", 1), "");
}

TEST(GoodnessOfFit, BootstrapIsUniformUnderTheNullAndTheTextbookIsNot) {
  constexpr int samples = 150;
  std::array<Vector, 4> p_values;
  FitOptions gamma;
  gamma.family = "gamma";
  for (std::uint64_t k = 0; k < samples; ++k) {
    const Result result =
        fit(make_sample_table("gamma(shape=2, scale=3)", 25, 1000 + k), "y", gamma);
    const Study study = goodness_of_fit(result, {39, k, true, {.threads = 1}});
    for (std::size_t j = 0; j < 4; ++j)
      p_values[j].push_back(get_number(study.table, "p_value", j));
  }
  // The 0.1% point of the distance from uniform, and the step of the p-values.
  const double limit = 1.95 / std::sqrt(samples) + 1.0 / 40;
  for (std::size_t j = 0; j < 4; ++j) {
    std::ranges::sort(p_values[j]);
    double gap = 0;
    for (int k = 0; k < samples; ++k) {
      gap = std::max(gap, std::abs(p_values[j][k] - (k + 0.5) / samples));
    }
    EXPECT_EQ(gap < limit, j < 3) << j << ": " << gap;
  }
}

TEST(GoodnessOfFit, RejectsWrongFamilyForAnyPartitioning) {
  const Result result = fit(make_sample_table("lognormal(meanlog=0, sdlog=1)", 80), "y");
  const Study whole = goodness_of_fit(result, {.replicates = 99, .execution = {1}});
  EXPECT_EQ(whole["ad_p_value"], 0.01);
  const GoodnessOptions options{.replicates = 99, .execution = {3}};
  const std::array parts{goodness_of_fit_part(result, options, {1, 2}),
                         goodness_of_fit_part(result, options, {0, 2})};
  EXPECT_EQ(to_json(goodness_of_fit(result, options, parts).replicates), to_json(whole.replicates));
  EXPECT_INPUT_ERROR(goodness_of_fit(result, options, std::span(parts).first(1)),
                     "0 is in no part");
  EXPECT_INPUT_ERROR(goodness_of_fit(result, options, std::array{parts[0], parts[0]}), "two parts");
}

TEST(Compare, ListsEveryFamilyForLargeAmounts) {
  Vector y(50);
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = (static_cast<double>(i) + 0.5) / 50;
  parse_law("gamma(shape=2, scale=1e6)").quantile(y, Tail::lower, Scale::plain, y);
  const Comparison comparison = compare(Table().add("y", y), "y");
  const Table& table = comparison.table;
  ASSERT_EQ(table.rows(), families().rows());
  EXPECT_EQ(comparison.best.value().family(), "gamma");
  EXPECT_NEAR(get_number(table, "loglik", 0), -769.122242, 1e-5);
  EXPECT_NEAR(get_number(table, "bic", 0), 2 * 769.122242 + 2 * std::log(50), 1e-4);
  double weight = 0;
  for (std::size_t i = 0; i < table.rows() && !std::isnan(get_number(table, "rank", i)); ++i) {
    EXPECT_GE(get_number(table, "bic", i) + 1e-6, get_number(table, "bic", i == 0 ? 0 : i - 1));
    EXPECT_EQ(get_number(table, "aic", i), comparison.fits[i].fit.value().aic());
    weight += get_number(table, "akaike_weight", i);
  }
  EXPECT_NEAR(weight, 1, 1e-12);
}

TEST(Compare, DegenerateFitIsNeverRankedFirst) {
  Vector y(12, 1);
  y.insert(y.end(), {2, 2, 3, 3, 4, 5, 7, 12});
  CompareOptions options = among({"t", "normal", "gamma"});
  options.rank_by = "loglik";
  const Comparison comparison = compare(Table().add("y", y), "y", options);
  EXPECT_EQ(comparison.best.value().family(), "gamma");
  EXPECT_EQ(get_text(comparison.table, "status", 2), "degenerate");
  EXPECT_TRUE(std::isnan(get_number(comparison.table, "rank", 2)));
  EXPECT_NE(summary(comparison).find("- t: "), std::string::npos);
}

TEST(Compare, AnAtomIsNeverRankedAgainstADensity) {
  // In small units the normal density is far larger than any probability.
  const Table data = make_sample_table("tweedie(mean=1e-6, dispersion=1e-3, power=1.5)", 100);
  const Table table = compare(data, "y", among({"normal", "gamma", "tweedie(power=1.5)"})).table;
  EXPECT_EQ(get_text(table, "candidate", 0), "tweedie(power=1.5)");
  EXPECT_EQ(get_number(table, "parameters", 0), 2);
  EXPECT_GT(get_number(table, "loglik", 1), get_number(table, "loglik", 0));
  EXPECT_TRUE(std::isnan(get_number(table, "rank", 1)));
  EXPECT_NE(get_text(table, "reason", 2).find("needs values above 0"), std::string::npos);
  EXPECT_EQ(compare(data, "y").table.rows(), 2);
}

TEST(Compare, LeaveOneOutScoreOfTheNormalDistribution) {
  const Vector y = draw_sample("normal", 12);
  double score = 0;
  for (const double left_out : y) {
    double mean = 0;
    double variance = 0;
    for (const double x : y) mean += x == left_out ? 0 : x / 11;
    for (const double x : y) variance += x == left_out ? 0 : square(x - mean) / 11;
    score -= (std::log(2 * std::numbers::pi * variance) + square(left_out - mean) / variance) / 24;
  }
  CompareOptions options = among({"normal"});
  options.folds = 12;
  EXPECT_NEAR(get_number(compare(Table().add("y", y), "y", options).table, "cv_log_score", 0),
              score, 1e-9);
}

TEST(Compare, OptionalStatisticsAreIndependentOfThreadsAndPartitioning) {
  Table data = make_sample_table("laplace", 60);
  Vector x = draw_sample("normal", 60, 2);
  x[5] = not_a_number;
  data.add("x", x);
  CompareOptions options = among({"normal", "laplace", "t"});
  options.fixed = {{"df", 4}};
  options.folds = 3;
  options.gof_replicates = 9;
  options.pcs_replicates = 40;
  options.execution.threads = 1;
  const Comparison whole = compare(data, "y ~ x", options);
  EXPECT_EQ(whole["n"], 59);
  EXPECT_EQ(whole["pcs"], get_number(whole.table, "picked", 0));
  EXPECT_GT(whole["pcs"], 1.0 / 3);
  for (std::size_t i = 0; i < 3; ++i) EXPECT_EQ(get_number(whole.table, "parameters", i), 3);

  options.execution.threads = 3;
  std::vector<NamedFit> fits = compare_part(data, "y ~ x", options, {1, 2});
  fits.push_back(compare_part(data, "y ~ x", options, {0, 2}).at(0));
  EXPECT_EQ(summary_json(compare(fits, options)), summary_json(whole));
}

TEST(Compare, RejectsInvalidInput) {
  const Table data = make_sample_table("normal", 20);
  EXPECT_INPUT_ERROR(compare(data, "y", among({"gama"})), "did you mean 'gamma'");
  EXPECT_INPUT_ERROR(compare(data, "y", among({"t(df=-1)"})), "df must be above 0");
  EXPECT_INPUT_ERROR(compare(data, "y", among({"t(df=3"})), "cannot read");
  EXPECT_INPUT_ERROR(compare(data, "y", among({"tweedie(power=0.5)"})),
                     "no distribution exists for a power");
  EXPECT_INPUT_ERROR(compare(data, "y", among({"t(df=3)", "t( df = 3.0 )"})), "twice");
  EXPECT_INPUT_ERROR(compare(Table().add("y", Vector(20, 5)), "y"), "'y' is 5 on every row");
}

TEST(FitEach, InvalidColumnDoesNotAffectOthers) {
  Vector incomplete = draw_sample("t(df=3)", 40, 3);
  incomplete[0] = not_a_number;
  Table data = make_sample_table("t(df=3)", 40);
  data.add("flat", Vector(40, 5))
      .add("odd name", incomplete)
      .add("words", Column::text(std::vector<std::string>(40, "a")));
  EachOptions options;
  options.family = "t";
  const Fits all = fit_each(data, "", options);
  ASSERT_EQ(all.fits.size(), 4);
  EXPECT_EQ(all["usable"], 2);
  EXPECT_NE(get_text(all.table, "message", 1).find("5 on every row"), std::string::npos);
  EXPECT_EQ(get_number(all.table, "n", 0), 40);
  EXPECT_EQ(summary_json(all.fits[2].fit.value()), summary_json(fit(data, "odd name", options)));

  std::vector<NamedFit> fits;
  for (int index = 6; index >= 0; --index) {
    for (const NamedFit& named : fit_each_part(data, "", options, {index, 7})) {
      fits.push_back(named);
    }
  }
  EXPECT_EQ(summary_json(fit_each(fits)), summary_json(all));
  options.fixed = {{"dof", 3}};
  EXPECT_INPUT_ERROR(fit_each(data, "", options), "dof");
}

TEST(FitEach, GroupsAreSubsets) {
  Vector group(60);
  for (std::size_t i = 0; i < group.size(); ++i) group[i] = static_cast<double>(12 - i % 4);
  Table data = make_sample_table("normal", 60);
  data.add("n", draw_sample("normal", 60, 2))
      .add("g", group)
      .add("z", draw_sample("normal", 60, 3));
  EachOptions options;
  options.by = "g";
  options.subset = "g < 12";
  const Fits groups = fit_each(data, "y ~ .", options);
  ASSERT_EQ(groups.fits.size(), 3);
  EXPECT_EQ(groups.fits[1].name, "10");
  FitOptions one;
  one.subset = "g == 10";
  EXPECT_EQ(get_number(groups.table, "loglik", 1), fit(data, "y ~ n + z", one).loglik());
  EXPECT_EQ(get_number(groups.table, "n", 1), 15);

  const Fits both = fit_each(data, "~ n", options);
  ASSERT_EQ(both.fits.size(), 6);
  EXPECT_EQ(both.fits[4].name, "z[10]");
  EXPECT_EQ(get_number(both.table, "loglik", 4), fit(data, "z ~ n", one).loglik());
}

}  // namespace
}  // namespace skewfit::test
