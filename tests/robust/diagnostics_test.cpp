#include <numeric>

#include "robust/estimating.hpp"
#include "skewfit/robustness.hpp"
#include "support/errors.hpp"

namespace skewfit::test {
namespace {

RobustnessOptions like(const FitOptions& options) {
  RobustnessOptions same{static_cast<const CriterionOptions&>(options)};
  for (const auto& [name, value] : options.fixed) same.known.push_back(name);
  return same;
}

Vector column(const Table& table, const std::string& name) {
  return {table[name].values().begin(), table[name].values().end()};
}

// Tables 1 and 2 of the epsilon-skew paper, at n = 50. It prints 4 / n as the variance of the scale
// of est, which is that of its square.
TEST(Robustness, AsymptoticVariancesAreThePublishedOnes) {
  const std::vector<std::tuple<std::string, double, Vector>> rows{
      {"esn", -0.2, {0.127008, 0.01, 0.042336}}, {"esn", -0.5, {0.099225, 0.01, 0.033075}},
      {"esn", -0.8, {0.047628, 0.01, 0.015876}}, {"est", -0.2, {0.103040, 0.02, 0.034347}},
      {"est", -0.5, {0.080500, 0.02, 0.026834}}, {"est", -0.8, {0.038640, 0.02, 0.012880}}};
  for (const auto& [family, skew, expected] : rows) {
    Distribution::Parameters parameters{{"skew", {skew}}};
    RobustnessOptions options;
    if (family == "est") parameters["df"] = {3};
    if (family == "est") options.known = {"df"};
    const Vector found = column(robustness({family, parameters}, options).parameters, "variance");
    for (std::size_t j = 0; j < 3; ++j) {
      EXPECT_NEAR(found[j] / 50, expected[j], 5e-6) << family << skew;
    }
  }
}

TEST(Robustness, ClosedFormsForTheNormalDistribution) {
  const Distribution distribution("normal", {{"loc", {5}}, {"scale", {2}}});
  const Robustness ml = robustness(distribution);
  EXPECT_EQ(ml.gross_error_sensitivity, infinity);
  EXPECT_EQ(ml.breakdown_point, 0);

  const Robustness huber = robustness(distribution, like(make_criterion_options("huber")));
  EXPECT_NEAR(column(huber.parameters, "efficiency")[0], 0.95, 1e-4);
  EXPECT_NEAR(column(huber.parameters, "sensitivity")[0],
              2 * 1.345 / std::erf(1.345 / std::sqrt(2)), 1e-4);
  EXPECT_EQ(column(huber.parameters, "redescends"), (Vector{0, 0}));

  // With h = 1 - q the influence on the location is (1 + h)^(3/2) z exp(-h z^2 / 2) scales.
  const Robustness lq = robustness(distribution, like(make_criterion_options("lq", 0.5)));
  EXPECT_NEAR(column(lq.parameters, "efficiency")[0], std::pow(2 / 2.25, 1.5), 1e-8);
  EXPECT_NEAR(column(lq.parameters, "sensitivity")[0],
              2 * std::pow(1.5, 1.5) / std::sqrt(0.5 * std::exp(1)), 1e-4);
  EXPECT_EQ(column(lq.parameters, "redescends"), (Vector{1, 1}));
  EXPECT_NEAR(lq.breakdown_point, 0.5 / std::pow(1.5, 1.5), 1e-12);

  for (const auto& [q, kappa] : {std::pair{0.005, 0.831144}, {0.1, 0.948524}, {0.5, 1.369289}}) {
    EXPECT_NEAR(
        column(robustness(distribution, like(raw(make_criterion_options("lid", q)))).parameters,
               "limit")[1],
        2 * kappa, 1e-5);
  }
}

TEST(Robustness, SensitivityIsInfiniteExactlyWhereTheScoreIsUnbounded) {
  const auto sensitivity = [](const std::string& family, double power) {
    Distribution::Parameters parameters{{"skew", {0.2}}, {"power", {power}}};
    RobustnessOptions options;
    options.known = {"power"};
    if (family == "esgt") parameters["tail"] = {2};
    if (family == "esgt") options.known.emplace_back("tail");
    return robustness({family, parameters}, options).standardised_sensitivity;
  };
  EXPECT_EQ(sensitivity("esep", 1), infinity);
  EXPECT_LT(sensitivity("esgt", 1), infinity);
  EXPECT_LT(sensitivity("esgt", 2), infinity);
  EXPECT_EQ(sensitivity("esgt", 0.8), infinity);

  for (const Family* family : list_families()) {
    SCOPED_TRACE(family->info().name);
    const Distribution distribution = make_typical_distribution(*family);
    EXPECT_EQ(robustness(distribution).gross_error_sensitivity, infinity);
    for (const FitOptions& options :
         {make_criterion_options("lq", 0.7), raw(make_criterion_options("lq", 0.7))}) {
      const Robustness lq = robustness(distribution, like(options));
      EXPECT_LT(lq.gross_error_sensitivity, infinity);
      EXPECT_LT(std::ranges::max(column(lq.parameters, "efficiency")), 1);
    }
  }
}

TEST(Robustness, InfluenceFunctionsAgreeWithAddingAPoint) {
  constexpr std::size_t n = 20'000;
  const FitOptions gamma = make_options("gamma");
  for (const FitOptions& options :
       {make_criterion_options("ml"), make_criterion_options("huber"),
        make_criterion_options("lq", 0.6), raw(make_criterion_options("lq", 0.6)),
        make_criterion_options("lq", 0.7, gamma), raw(make_criterion_options("lq", 0.7, gamma)),
        make_criterion_options("ml", {}, make_options("est", {{"df", 4}}))}) {
    SCOPED_TRACE(options.family + ' ' + options.criterion);
    const Distribution distribution = make_typical_distribution(find_family(options.family));
    Vector y = tabulate(n, [](auto i) { return (i + 0.5) / n; });
    distribution.quantile(Vector(y), Tail::lower, Scale::plain, y);
    RobustnessOptions diagnosis = like(options);
    diagnosis.at = {0.5, 4, 12};
    const Table functions = robustness(distribution, diagnosis).functions;
    const std::vector<Estimate> before = fit_sample(y, options).estimates();
    for (std::size_t i = 0; i < diagnosis.at.size(); ++i) {
      const Vector after =
          get_estimate_values(fit_sample(concatenate(y, {diagnosis.at[i]}), options));
      for (std::size_t j = 0; j < after.size() && before[j].kind == Estimate::Kind::free; ++j) {
        const double expected = column(functions, "influence_" + before[j].name)[i];
        EXPECT_NEAR((after[j] - before[j].value) * (n + 1), expected,
                    0.01 * (1 + std::abs(expected)));
      }
    }
  }
}

TEST(Robustness, RowInfluenceMatchesLeaveOneOut) {
  constexpr std::size_t n = 2000;
  const Vector x = draw_sample("normal", {}, n, 1);
  const Table data = Table().add("y", draw_sample("normal", {{"loc", x}}, n, 2)).add("row", x);
  std::vector<std::size_t> others(n - 1);
  std::iota(others.begin(), others.end(), 1);
  for (const FitOptions& options : {make_criterion_options("ml"), make_criterion_options("lq", 0.7),
                                    make_criterion_options("huber")}) {
    const Result all = fit(data, "y ~ row", options);
    const Table moves = influence(all);
    EXPECT_EQ(moves.names()[2], "loc:row");
    const Vector without = get_estimate_values(fit(data.take(others), "y ~ row", options));
    for (std::size_t j = 0; j < 3; ++j) {
      EXPECT_NEAR(moves.columns()[j + 1].values()[0], get_estimate_values(all)[j] - without[j],
                  0.02 / n);
    }
  }
}

TEST(Robustness, WeightsAreTheDensityToThePowerOneMinusQ) {
  const Vector y = concatenate(draw_sample("normal", {}, 50, 3), {6});
  const Result result = fit_sample(y, make_criterion_options("lq", 0.75));
  const Vector weights = column(row_weights(result), "weight");
  const auto z = [&](double at) {
    return (at - get_estimate_values(result)[0]) / get_estimate_values(result)[1];
  };
  EXPECT_EQ(std::ranges::max(weights), 1);
  EXPECT_NEAR(weights[50] / weights[0], std::exp((square(z(y[0])) - square(z(6))) / 8), 1e-12);
  EXPECT_EQ(column(result.tables().at(0).second, "row")[0], 51);
}

TEST(ArtificialData, OrderStatisticsAndCounts) {
  // The expected largest of five standard normal values is 1.16296.
  const Result result = fit_sample({-2, -1, 0, 1, 2}, {});
  const Table order = expected_order(result, {.replicates = 20'000});
  EXPECT_EQ(column(order, "observed")[4], 2);
  EXPECT_NEAR(column(order, "expected")[4], 1.16296 * std::sqrt(2), 0.02);

  const Table counts = expected_counts(result, {.edges = {0, 2}});
  EXPECT_EQ(column(counts, "observed"), (Vector{3, 2, 0}));
  EXPECT_NEAR(column(counts, "expected")[2], 2.5 * std::erfc(1), 1e-9);
  EXPECT_NE(get_input_error_message([&] {
              expected_counts(result, {.edges = {2, 0}});
            }),
            "no error");
  EXPECT_NE(get_input_error_message([&] { expected_order(result, {.replicates = 0}); }),
            "no error");
}

TEST(SideBySide, FitsEachEstimatorWithAndWithoutOutliers) {
  const Vector y = draw_sample("normal", {}, 80, 4);
  SideBySideOptions options;
  options.estimators = {"ml", "lq q=0.66 raw family=ep power=2.13"};
  options.outliers = {9, -8};
  const Table table = side_by_side(Table().add("y", y), "y", options);
  const Result contaminated =
      fit_sample(concatenate(y, {9, -8}),
                 raw(make_criterion_options("lq", 0.66, make_options("ep", {{"power", 2.13}}))));
  EXPECT_EQ(column(table, "outliers"), (Vector{0, 2, 0, 2}));
  EXPECT_EQ(column(table, "aic")[0], fit_sample(y, {}).aic());
  EXPECT_EQ(column(table, "raic")[3], get_statistic(contaminated, "raic"));
  EXPECT_EQ(column(table, "scale")[3], find_estimate(contaminated, "scale").value);

  options.estimators = {"lq q=high"};
  EXPECT_EQ(get_input_error_message([&] { side_by_side(Table().add("y", y), "y", options); }),
            "'q=high' in an estimator needs a number after '='");
}

}  // namespace
}  // namespace skewfit::test
