#include "family/quadrature.hpp"
#include "robust/estimating.hpp"
#include "skewfit/inference.hpp"
#include "skewfit/predict.hpp"
#include "skewfit/series.hpp"
#include "skewfit/storage.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace skewfit::test {
namespace {

struct Published {
  FitOptions options;
  // Two estimates, and AIC or RAIC if there is one: as the data are, and with the outliers.
  Vector clean;
  Vector contaminated;
};

FitOptions with_contaminant_power(FitOptions options, double power) {
  options.contaminant_fixed = {{"power", power}};
  return options;
}

FitOptions with_tuning(double tuning) {
  FitOptions options = make_criterion_options("huber");
  options.tuning = tuning;
  return options;
}

void expect_table(const Column& column, const Vector& outliers,
                  const std::vector<Published>& rows) {
  const Vector y(column.values().begin(), column.values().end());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const bool contaminated : {false, true}) {
      SCOPED_TRACE(testing::Message() << "row " << row << (contaminated ? " with outliers" : ""));
      const Result result =
          fit_sample(contaminated ? concatenate(y, outliers) : y, rows[row].options);
      const Vector& expected = contaminated ? rows[row].contaminated : rows[row].clean;
      Vector found;
      for (const Estimate& e : result.estimates()) {
        if (e.kind == Estimate::Kind::free) found.push_back(e.value);
      }
      found.push_back(rows[row].options.raw ? get_statistic(result, "raic") : result.aic());
      for (std::size_t j = 0; j < expected.size(); ++j)
        EXPECT_NEAR(found[j], expected[j], 1e-3) << j;
    }
  }
}

TEST(RobustKnownAnswers, Proteins) {
  SKEWFIT_SHARED_TABLE(data, "nci60-protein.csv");
  const auto ep = [](double power) { return make_options("ep", {{"power", power}}); };
  const Vector outliers{11.642, -11.642};
  expect_table(data["uacc257"], outliers,
               {{ep(2), {0.4893, 1.8978, 671.3149}, {0.4833, 2.2833, 740.2122}},
                {ep(2.36), {0.4835, 2.0091, 670.6678}, {0.4704, 2.5533, 757.5195}},
                {make_options("gt", {{"power", 2.78}, {"tail", 0.85}}),
                 {0.5661, 2.2502, 688.5012},
                 {0.5630, 2.3073, 717.4041}},
                {raw(make_criterion_options("lq", 0.66, ep(2.13))),
                 {0.5219, 1.6277, 470.6519},
                 {0.5219, 1.6278, 482.4163}},
                {raw(make_criterion_options("lid", 0.01)),
                 {0.7952, 1.5401, 22.6946},
                 {0.7953, 1.5361, 22.6742}},
                {with_contaminant_power(raw(make_criterion_options("lid", 0.01, ep(2.26))), 1.17),
                 {0.8146, 1.6481, 20.1088},
                 {0.8152, 1.6434, 20.0964}},
                {with_tuning(1.05), {0.5428, 1.8930}, {0.5425, 1.9209}},
                {make_criterion_options("huber"), {0.5168, 1.9596}, {0.5113, 2.0031}},
                {make_criterion_options("lq", 0.75), {0.4982, 1.9321}, {0.4987, 1.9436}}});

  const Vector y(data["uacc257"].values().begin(), data["uacc257"].values().end());
  const Result laplace = fit_sample(concatenate(y, outliers), ep(1));
  EXPECT_NEAR(find_estimate(laplace, "loc").value, 0.404, 0.0271);
  EXPECT_NEAR(laplace.aic(), 723.1529, 1e-3);
  const Result automatic = fit_sample(concatenate(y, outliers), make_criterion_options("lq"));
  EXPECT_EQ(get_statistic(automatic, "q"), 0.8);
  EXPECT_NEAR(find_estimate(automatic, "loc").value, 0.4959, 1e-3);
  EXPECT_NEAR(find_estimate(automatic, "scale").value, 1.9472, 1e-3);
}

TEST(RobustKnownAnswers, Temperatures) {
  SKEWFIT_SHARED_TABLE(data, "grytviken-november.csv");
  const FitOptions gamma = make_options("gamma");
  expect_table(data["temp"], {13.2},
               {{gamma, {5.1500, 0.6055, 311.069}, {4.4044, 0.7327, 333.047}},
                {make_options("weibull"), {2.6945, 3.5028, 303.747}, {2.0648, 3.6367, 342.293}},
                {make_options("burr3", {{"scale", 1}}),
                 {1.9972, 5.4872, 352.967},
                 {1.9713, 5.4795, 363.670}},
                {make_options("burr3"),
                 {7.1968, 0.3241, 4.0782, 304.825},
                 {5.8398, 0.4212, 3.9172, 323.634}},
                {raw(make_criterion_options("lq", 0.61, gamma)),
                 {11.7547, 0.2660, 216.391},
                 {11.7515, 0.2661, 221.519}},
                {raw(make_criterion_options("lid", 0.61, gamma)),
                 {11.7547, 0.2660, 105.167},
                 {11.7515, 0.2661, 105.168}},
                {make_criterion_options("lq", 0.75, gamma), {5.4976, 0.5851}, {5.3465, 0.6041}}});
  EXPECT_TRUE(has_warning(fit(data, "temp", make_criterion_options("lid", 0.61, gamma)),
                          "depends on rare values"));
}

Table spiky_rows(double wild = 0) {
  std::vector<std::string> group;
  Vector x;
  Vector y;
  for (int i = 1; i <= 60; ++i) {
    group.emplace_back(1, static_cast<char>('a' + i % 3));
    x.push_back(i * 37 % 61 / 10.0);
    y.push_back(1 + 2 * x.back() + (i % 3 == 1 ? 1 : 0) + std::tan(i * 23 % 61 / 61.0 * 3 - 1.5));
  }
  y[0] += wild;
  return Table().add("y", y).add("x", x).add("g", Column::text(group));
}

// From MASS::rlm(y ~ x + g, scale.est = "proposal 2", acc = 1e-13).
TEST(Huber, AgreesWithRlm) {
  const Vector expected{1.1783024344, 1.8996627895, 1.2554521151, 0.1277260575, 1.6294888567};
  expect_values(fit(spiky_rows(), "y ~ x + g", make_criterion_options("huber")), expected, 1e-7);
}

TEST(Huber, InfluenceOfOutlierIsBounded) {
  const Vector far =
      get_estimate_values(fit(spiky_rows(100), "y ~ x + g", make_criterion_options("huber")));
  for (const double wild : {1e9, 1e17, 1e200}) {
    expect_values(fit(spiky_rows(wild), "y ~ x + g", make_criterion_options("huber")), far, 1e-6);
  }
}

// A sample that is its distribution, to the accuracy of the quadrature.
Result fit_population(const std::string& name, const ParameterVector& point, FitOptions options) {
  const QuadratureRule nodes = make_quadrature_rule(find_family(name), point);
  Vector y;
  Vector counts;
  for (std::size_t i = 0; i < nodes.y.size(); ++i) {
    if (nodes.weight[i] < 1e-14) continue;
    y.push_back(nodes.y[i]);
    counts.push_back(1e4 * nodes.weight[i]);
  }
  options.family = name;
  options.sampling_weights = "count";
  return fit(Table().add("y", y).add("count", counts), "y", options);
}

TEST(Lq, CentredFitsAreConsistentForEveryFamily) {
  for (const Family* family : list_families()) {
    const std::string name(family->info().name);
    SCOPED_TRACE(name);
    const ParameterVector truth = get_typical_parameters(family->info());
    const Vector expected(truth.begin(), truth.begin() + family->info().size());
    expect_values(fit_population(name, truth, make_criterion_options("lq", 0.7)), expected, 1e-3);
  }
}

TEST(Lq, RawFitsConvergeToTiltedDistribution) {
  expect_values(fit_population("normal", {1, 2}, raw(make_criterion_options("lq", 0.5))),
                {1, std::sqrt(2)}, 1e-6);
  expect_values(fit_population("gamma", {3, 2}, raw(make_criterion_options("lq", 0.7))),
                {1 + 2 / 0.7, 1.4}, 1e-6);
}

TEST(Lid, TheCorrectionRemovesTheBias) {
  const Vector y = draw_sample("normal", {}, 400, 1);
  const double biased =
      find_estimate(fit_sample(y, raw(make_criterion_options("lid", 0.01))), "scale").value;
  EXPECT_NEAR(
      biased / find_estimate(fit_sample(y, make_criterion_options("lid", 0.01)), "scale").value,
      0.837808, 1e-5);

  Vector grid = tabulate(4000, [](auto i) { return (i + 0.5) / 4000; });
  Distribution("gamma", {{"shape", {3}}, {"scale", {0.25}}})
      .quantile(Vector(grid), Tail::lower, Scale::plain, grid);
  expect_values(fit_sample(grid, make_criterion_options("lid", 0.3, make_options("gamma"))),
                {3, 0.25}, 0.01);
}

TEST(Lq, SelectedQIsScaleInvariant) {
  for (const std::string name : {"normal", "est", "gamma", "tweedie"}) {
    Vector y = draw_typical_sample(find_family(name), 150, 2);
    std::fill_n(y.begin(), 5, 3 * std::ranges::max(y));
    const Result plain = fit_sample(y, make_criterion_options("lq", {}, make_options(name)));
    for (double& value : y) value *= 1e-7;
    const Result tiny = fit_sample(y, make_criterion_options("lq", {}, make_options(name)));
    EXPECT_EQ(get_statistic(plain, "q"), get_statistic(tiny, "q")) << name;
    const std::size_t size = name == "gamma" ? 1 : 0;
    EXPECT_NEAR(get_estimate_values(tiny)[size] / get_estimate_values(plain)[size], 1e-7, 1e-12)
        << name;
  }
}

TEST(Lq, ASteepDensityNeedsALargerQ) {
  const Vector y = draw_sample("gamma", {{"shape", {0.3}}}, 2000, 3);
  const Result automatic = fit_sample(y, make_criterion_options("lq", {}, make_options("gamma")));
  EXPECT_GE(get_statistic(automatic, "q"), 0.9);
  EXPECT_NEAR(find_estimate(automatic, "shape").value, 0.3, 0.03);
  EXPECT_TRUE(has_warning(fit_sample(y, make_criterion_options("lq", 0.5, make_options("gamma"))),
                          "density is unbounded at 0"));
}

// The first tenth of the rows lie far out in x and off the line. The larger size is started on a
// subsample.
TEST(Lq, RegressionIsRobustToHighLeverageOutliers) {
  for (const std::string name : {"normal", "t", "gamma", "tweedie"}) {
    for (const std::size_t n : {500, 8000}) {
      SCOPED_TRACE(name + ' ' + std::to_string(n));
      Vector x = draw_sample("normal", {}, n, 4);
      const bool in_logs = name == "gamma" || name == "tweedie";
      const Vector index =
          tabulate(n, [&](auto i) { return in_logs ? std::exp(x[i] / 2) : x[i] / 2; });
      Distribution::Parameters distribution{{"loc", index}};
      if (name == "t") distribution["df"] = {5};
      if (name == "gamma") distribution = {{"shape", {4}}, {"scale", index}};
      if (name == "tweedie")
        distribution = {{"mean", index}, {"dispersion", {0.5}}, {"power", {1.3}}};
      Vector y = draw_sample(name, distribution, n, 5);
      for (std::size_t i = 0; i < n / 10; ++i) {
        x[i] = x[i] / 4 - 8;
        y[i] = 50 + y[i];
      }
      const Result result =
          fit(Table().add("y", y).add("x", x), "y ~ x",
              make_criterion_options("lq", n > 500 ? std::optional(0.6) : std::nullopt,
                                     make_options(name)));
      EXPECT_NEAR(find_estimate(result, "x").value, 0.5, 4 / std::sqrt(n));
      EXPECT_LE(result.tables().at(0).second["row"].values()[0], n / 10);
    }
  }
}

// Where the mean varies the integral is interpolated, and where it does not it is worked out.
TEST(Lq, TweedieRegressionOnIdenticalGroupsMatchesSampleFit) {
  const Vector y = draw_typical_sample(find_family("tweedie"), 200, 6);
  const FitOptions options = make_criterion_options("lq", 0.7, make_options("tweedie"));
  const Vector sample = get_estimate_values(fit_sample(y, options));
  const Table twins = Table().add("y", concatenate(y, y)).add("x", tabulate(400, [](auto i) {
                                                                return i < 200 ? 0 : 1;
                                                              }));
  expect_values(fit(twins, "y ~ x", options), {std::log(sample[0]), 0, sample[1], sample[2]}, 1e-5);
}

TEST(Lq, CountsEqualRepeatedRows) {
  const Vector y = concatenate(draw_sample("normal", {}, 30, 7), {9});
  FitOptions options = make_criterion_options("lq");
  const Result repeated = fit_sample(concatenate(y, y), options);
  options.counts = "two";
  const Result counted = fit(Table().add("y", y).add("two", Vector(y.size(), 2)), "y", options);
  expect_values(counted, get_estimate_values(repeated), 1e-7);
  EXPECT_NEAR(find_estimate(counted, "loc").std_error, find_estimate(repeated, "loc").std_error,
              1e-7);
}

TEST(RobustFits, EveryCombinationFitsOrIsRejectedWithTheReason) {
  constexpr std::size_t n = 200;
  for (const Family* family : list_families()) {
    const FamilyInfo& info = family->info();
    const std::string name(info.name);
    const Table data = Table()
                           .add("y", draw_typical_sample(*family, n, 8))
                           .add("x", draw_sample("normal", {}, n, 9))
                           .add("cut", tabulate(n, [](auto i) { return i % 10 == 0 ? 1 : 0; }));
    for (const std::string model : {"sample", "regression", "spread", "censored"}) {
      for (const std::string criterion : {"ml", "lq", "raw", "lid", "huber"}) {
        SCOPED_TRACE(name + ' ' + model + ' ' + criterion);
        FitOptions options =
            make_criterion_options(criterion == "raw" ? "lq" : criterion, {}, make_options(name));
        if (criterion != "ml" && criterion != "huber") options.q = 0.8;
        options.raw = criterion == "raw";
        const std::size_t other = info.primary_parameter() == 0 ? 1 : 0;
        if (model == "spread") options.formulas[std::string(info.parameters[other].name)] = "~ x";
        if (model == "censored") options.right_censored = "cut";

        const bool varies_shape = model == "spread" &&
                                  info.equivariance != Equivariance::location_scale &&
                                  info.equivariance != Equivariance::mean_dispersion;
        const bool has_pair = name == "normal" || name == "gamma" || name == "weibull";
        const bool is_allowed = criterion == "ml" ||
                                (model != "censored" &&
                                 (criterion == "raw" || (criterion == "lq" && !varies_shape) ||
                                  (criterion == "lid" && model == "sample" && has_pair) ||
                                  (criterion == "huber" && model != "spread" && name == "normal")));
        const std::string reason = get_input_error_message([&] {
          const Result result = fit(data, model == "sample" ? "y" : "y ~ x", options);
          // A least informative distribution need not have a minimum, and must then say so.
          EXPECT_TRUE(is_usable(result.status()) ||
                      (criterion == "lid" && !result.warnings().empty()));
          EXPECT_EQ(std::isnan(result.aic()), criterion != "ml");
        });
        EXPECT_NE(reason.find(is_allowed ? "no error" : "criterion '"), std::string::npos)
            << reason;
      }
    }
  }
}

TEST(RobustFits, ModelsOfSeriesTakeNoCriterion) {
  const auto expect_input_error = [](auto options) {
    EXPECT_INPUT_ERROR(find_option(options_of(options), "criterion"), "'criterion'");
  };
  expect_input_error(ArOptions{});
  expect_input_error(GarchOptions{});
  expect_input_error(PartiallyLinearOptions{});
}

TEST(RobustFits, IncompatibleOptionsAreRejected) {
  const Vector y = draw_sample("gamma", {{"shape", {3}}}, 50, 1);
  FitOptions tuned = with_tuning(1);
  tuned.criterion = "lq";
  FitOptions unpaired = make_criterion_options("lid", 0.5);
  unpaired.contaminant = "t";
  const std::vector<std::pair<FitOptions, std::string>> cases{
      {make_criterion_options("hubber"), "did you mean 'huber'"},
      {make_criterion_options("ml", 0.5), "q requires criterion"},
      {make_criterion_options("lq", 0.0), "above 0 and at most 1"},
      {make_criterion_options("lq", not_a_number), "above 0 and at most 1"},
      {raw(make_criterion_options("lq")), "give q"},
      {tuned, "tuning requires criterion"},
      {with_tuning(-1), "tuning is -1"},
      {unpaired, "cannot share its df"},
      {make_criterion_options("lq", 0.8, make_options("geotweedie", {{"power", 2}})),
       "does not exist"}};
  for (const auto& entry : cases) EXPECT_INPUT_ERROR(fit_sample(y, entry.first), entry.second);
}

TEST(RobustFits, ScaleCollapseIsNotUsable) {
  const Vector y = concatenate(Vector(12, 1), {2, 2, 3, 3, 4, 5, 7, 12});
  EXPECT_FALSE(is_usable(fit_sample(y, make_criterion_options("lq", 0.5)).status()));
  EXPECT_TRUE(is_usable(fit_sample(y, make_criterion_options("lq")).status()));
}

TEST(RobustFits, HaveNoLikelihood) {
  const Result small = fit(spiky_rows(), "y ~ x", make_criterion_options("lq", 0.7));
  const Result large = fit(spiky_rows(), "y ~ x + g", make_criterion_options("lq", 0.7));
  EXPECT_EQ(large.error_method(), "sandwich");
  EXPECT_NE(get_input_error_message([&] { lr_test(small, large); }), "no error");
  EXPECT_NE(get_input_error_message([&] { vuong_test(small, large); }), "no error");
  EXPECT_NE(get_input_error_message([&] { intervals(large, {.method = "profile"}); }), "no error");
}

TEST(RobustFits, PredictBootstrapSaveAndLoad) {
  const Table data = spiky_rows();
  const Result result = fit(data, "y ~ x + g", make_criterion_options("lq", 0.7));
  const auto upper = [&](const Result& of) {
    return predict(of, data, {.interval = "prediction"})["upper"].values()[3];
  };
  EXPECT_EQ(upper(deserialise(serialise(result))), upper(result));
  // This file is never written again: each later release must still open it, and keep its limit.
  EXPECT_NEAR(upper(load("tests/fixtures/models/robust-1.json")), 10.87023, 1e-5);

  for (FitOptions options : {make_criterion_options("lq"), with_tuning(1),
                             with_contaminant_power(make_criterion_options("lid", 0.01), 1.2)}) {
    const Vector y = draw_sample("normal", {}, 300, 1);
    const Result first = fit_sample(y, options);
    const Result loaded = deserialise(serialise(first)).with_data(Table().add("y", y));
    const IntervalOptions resampling{.method = "bootstrap", .replicates = 40};
    EXPECT_EQ(intervals(loaded, resampling)["lower"].values()[0],
              intervals(first, resampling)["lower"].values()[0]);
    options.se = "bootstrap";
    options.replicates = 60;
    EXPECT_NEAR(find_estimate(fit_sample(y, options), "loc").std_error /
                    find_estimate(first, "loc").std_error,
                1, 0.4);
  }
}

}  // namespace
}  // namespace skewfit::test
