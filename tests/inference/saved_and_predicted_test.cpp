#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <numeric>
#include <random>
#include <sstream>

#include "inference/predictive_quantile.hpp"
#include "inference/support.hpp"
#include "numeric/special.hpp"
#include "skewfit/report.hpp"
#include "skewfit/storage.hpp"
#include "support/data.hpp"
#include "support/files.hpp"

namespace skewfit::test {
namespace {

namespace fs = std::filesystem;

std::string contents(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

Result rich_model() {
  FitOptions options = with_family("tweedie", {{"power", 1.5}, {"x:year", 0.01}});
  options.formulas = {{"dispersion", "~ poly(year, 2)"}};
  options.exposure = "times";
  options.cluster = {"firm"};
  options.subset = "firm != 3";
  options.seed = ~std::uint64_t{0};
  return fit(load_panel(), "claim ~ ns(x, 3) + factor(year > 3) + x:year + offset(year / 10)",
             options);
}

TEST(Predict, HousePrices) {
  SKEWFIT_SHARED_TABLE(houses, "house-prices.csv");
  const Result result =
      with_errors(fit(houses, house_formula, with_family("gtl")), {.correction = "none"});
  const Table forecast = predict(result, houses, {.interval = "prediction"});
  EXPECT_NEAR(get_cell(forecast, "mean"), 11.130748, 1e-6);
  EXPECT_NEAR(get_cell(forecast, "std_error"), 0.030397, 1e-6);
  EXPECT_NEAR(get_cell(forecast, "lower"), 10.69024, 1e-5);
  EXPECT_NEAR(get_cell(forecast, "upper"), 11.53457, 1e-5);
  const Table plugin = predict(result, houses, {.interval = "plugin"});
  EXPECT_NEAR(get_cell(plugin, "lower"), 10.69379, 1e-5);
  EXPECT_NEAR(get_cell(plugin, "upper"), 11.53037, 1e-5);
}

TEST(Predict, NormalPredictiveDistributionIsNormal) {
  const EstimationError added{{0, 1e-3, 0.009, 0.04, 0.14, 0.5, 1.9, 2.1, 30, 1e6}};
  const Numbers lower = compute_predictive_quantiles({"normal", {}}, added, 0.005, Tail::lower, {});
  const Numbers upper = compute_predictive_quantiles(
      {"lognormal", {{"meanlog", {0}}, {"sdlog", {1}}}},
      {{added.sd.begin(), added.sd.end() - 1}, true}, 0.005, Tail::upper, {});
  for (std::size_t i = 0; i < lower.size(); ++i) {
    const double exact = normal_quantile(0.005) * std::hypot(1, added.sd[i]);
    EXPECT_NEAR(lower[i] / exact, 1, 1e-6) << added.sd[i];
    if (i == upper.size()) break;
    EXPECT_NEAR(std::log(upper[i]) / exact, -1, 1e-6) << added.sd[i];
  }
}

TEST(Predict, HeavyTailPredictiveQuantileHasNominalProbability) {
  const Distribution distribution("est", {{"skew", {0.5}}, {"df", {3}}});
  const EstimationError blur{{0.005, 0.03, 0.3, 1, 3, 6, 10, 20, 100}};
  for (const Tail tail : {Tail::lower, Tail::upper}) {
    const Numbers ends = compute_predictive_quantiles(distribution, blur, 0.025, tail, {});
    for (std::size_t i = 0; i < ends.size(); ++i) {
      constexpr int cells = 4000;
      Numbers at(cells);
      for (int j = 0; j < cells; ++j)
        at[j] = ends[i] - blur.sd[i] * normal_quantile((j + 0.5) / cells);
      Numbers tails(cells);
      distribution.probability(at, tail, Scale::plain, tails);
      EXPECT_NEAR(std::accumulate(tails.begin(), tails.end(), 0.0) / cells, 0.025, 1e-3)
          << blur.sd[i];
    }
  }
}

TEST(Predict, TheErrorOfAGammaMeanIsThatOfATweedieMean) {
  const PredictOptions options{.interval = "confidence"};
  const Table gamma = predict(fit(load_panel(), "size ~ x", with_family("gamma")), options);
  const Table tweedie =
      predict(fit(load_panel(), "size ~ x", with_family("tweedie", {{"power", 2}})), options);
  for (const std::string& name : gamma.names())
    EXPECT_NEAR(get_cell(gamma, name) / get_cell(tweedie, name), 1, 1e-5);
}

TEST(Predict, EachRowHasItsOwnExposureAndOffset) {
  FitOptions options = with_family("tweedie", {{"power", 1.5}});
  options.exposure = "times";
  const Result result = fit(load_panel(), "claim ~ offset(x)", options);
  const Table rows =
      Table().add("x", {0, 1, not_a_number, 0}).add("times", {1, 4, 1, not_a_number});
  const Table table = predict(result, rows,
                              {.quantiles = {0.9},
                               .interval = "prediction",
                               .upper_tail_means = {0.1},
                               .zero_probability = true,
                               .draws = 2});
  const auto estimates = result.estimates();
  const double mean = std::exp(estimates[0].value + 1);
  EXPECT_NEAR(get_cell(table, "mean", 1), mean, 1e-12);
  EXPECT_NEAR(get_cell(table, "zero_probability", 1),
              std::exp(-8 * std::sqrt(mean) / estimates[1].value), 1e-12);
  EXPECT_EQ(get_cell(table, "lower"), 0);
  EXPECT_GT(get_cell(table, "upper_tail_mean_0.1"), get_cell(table, "quantile_0.9"));
  for (const Column& column : table.columns())
    EXPECT_TRUE(column.is_missing(2) && column.is_missing(3));

  const Table unexposed = Table().add("x", {1});
  EXPECT_EQ(get_cell(predict(result, unexposed), "mean"), get_cell(table, "mean", 1));
  EXPECT_EQ(columns_for(result, unexposed.names()), unexposed.names());
  EXPECT_INPUT_ERROR(predict(result, unexposed, {.quantiles = {0.5}}), "times");
}

TEST(Predict, GivesTheMedianWhereThereIsNoMean) {
  const Result cauchy =
      deserialise(serialise(fit(load_panel(), "level", with_family("t", {{"df", 1}}))));
  const Table table = predict(cauchy, {.interval = "confidence"});
  EXPECT_EQ(table.rows(), 1);
  EXPECT_NEAR(get_cell(table, "median"), cauchy.estimates()[0].value, 1e-12);
  EXPECT_NEAR(get_cell(table, "std_error"), cauchy.estimates()[0].std_error, 1e-9);
}

TEST(Predict, EveryFamilyHandlesEmptyAndMissingRows) {
  const PredictOptions options{
      .quantiles = {0.5}, .interval = "prediction", .lower_tail_means = {0.1}, .draws = 1};
  const Column names = families()["name"];
  for (const std::string& family : names.levels()) {
    SCOPED_TRACE(family);
    const Result result = fit(load_panel(), "I(level + 8) ~ x", with_family(family));
    const Result loaded = deserialise(serialise(result));
    EXPECT_EQ(summary(loaded), summary(result));
    const Table table = predict(loaded, Table().add("x", {not_a_number, 1}), options);
    EXPECT_LT(get_cell(table, "lower", 1), get_cell(table, "quantile_0.5", 1));
    EXPECT_GT(get_cell(table, "upper", 1), get_cell(table, "quantile_0.5", 1));
    EXPECT_EQ(predict(loaded, Table().add("x", Numbers()), options).rows(), 0);
    EXPECT_TRUE(
        std::isnan(get_cell(predict(loaded, Table().add("x", {not_a_number}), options), "upper")));
  }
}

TEST(Predict, RejectsInvalidInput) {
  const Result result = fit(load_panel(), "level ~ factor(year)");
  EXPECT_INPUT_ERROR(predict(result, Table().add("year", {1, 9})), "9");
  EXPECT_INPUT_ERROR(predict(result, {.quantiles = {95}}), "quantiles");
  EXPECT_INPUT_ERROR(predict(result, {.interval = "predict"}), "interval");
  EXPECT_INPUT_ERROR(predict(result, {.level = 95}), "level");
  EXPECT_INPUT_ERROR(predict(result, {.horizon = 2}), "time series");
  const Table line = Table().add("x", {1, 2, 3, 4, 5}).add("y", {2, 4, 6, 8, 10});
  EXPECT_INPUT_ERROR(predict(fit(line, "y ~ x")), "degenerate");
}

TEST(Saved, RoundTripsExactly) {
  const Result result = rich_model();
  const TemporaryDirectory directory;
  save(result, directory.path("model.json"));
  const Result loaded = load(directory.path("model.json"));
  EXPECT_FALSE(loaded.has_data());
  EXPECT_EQ(serialise(loaded), serialise(result));
  const PredictOptions options{.interval = "prediction", .draws = 1};
  const Table before = predict(result, load_panel(), options);
  const Table after = predict(loaded, load_panel(), options);
  for (const std::string& name : before.names()) {
    EXPECT_TRUE(std::ranges::equal(before[name].values(), after[name].values())) << name;
  }
  EXPECT_EQ(with_errors(loaded.with_data(load_panel()), {.se = "none"}).loglik(), result.loglik());
}

TEST(Saved, PreservesNameBytesAndStoresNoRows) {
  const std::vector<std::string> cells{"a\"\n", "caf\xE9", std::string("x\0y", 3),
                                       "a\"\n", "caf\xE9", "caf\xE9"};
  const Table data = Table().add("\xFF y", {1, 3, 2, 5, 4, 9}).add("g", Column::text(cells));
  const Result result = fit(data, "`\xFF y` ~ g");
  const Result loaded = deserialise(serialise(result));
  EXPECT_EQ(loaded.coefficients(), result.coefficients());
  EXPECT_EQ(get_cell(predict(loaded, data), "mean", 2), get_cell(predict(result), "mean", 2));

  FitOptions reweighted = with_family("esn");
  reweighted.algorithm = "ira";
  EXPECT_TRUE(deserialise(serialise(fit(load_panel(), "level", reweighted))).tables().empty());
}

// These files are never written again: each later release must still open them.
TEST(Saved, FilesOfFormat1StillOpen) {
  const Table regression = predict(load("tests/fixtures/models/regression-1.json"), load_panel(),
                                   {.interval = "confidence"});
  const Table fresh =
      predict(with_errors(rich_model(), {.cluster = {"firm"}, .correction = "none"}), load_panel(),
              {.interval = "confidence"});
  for (const char* column : {"mean", "std_error"}) {
    EXPECT_NEAR(get_cell(regression, column, 7) / get_cell(fresh, column, 7), 1, 1e-5);
  }
  for (const auto& entry : fs::directory_iterator("tests/fixtures/models")) {
    EXPECT_TRUE(is_usable(load(entry.path()).status())) << entry.path();
  }
}

TEST(Saved, IgnoresBomAndLineEndings) {
  const std::string text = serialise(rich_model());
  std::string edited = "\xEF\xBB\xBF";
  for (const char c : text) edited += c == '\n' ? std::string("\r\n") : std::string(1, c);
  EXPECT_EQ(serialise(load(TemporaryDirectory().write("model.json", edited))), text);
}

TEST(Saved, CorruptionIsRejected) {
  const std::string text = serialise(rich_model());
  const auto open_with = [&](const char* from, const char* to) {
    deserialise(replaced(text, from, to));
  };
  EXPECT_INPUT_ERROR(open_with(R"("version":1)", R"("version":2)"), "upgrade");
  EXPECT_INPUT_ERROR(open_with(R"("regression")", R"("forest")"), "does not know");
  EXPECT_INPUT_ERROR(open_with(R"("variances":[)", R"("variances":[1,)"), "covariance");
  EXPECT_INPUT_ERROR(open_with(R"("row_of":[0)", R"("row_of":[99)"), "covariance");
  EXPECT_INPUT_ERROR(open_with(R"("draws":[])", R"("draws":[[1]])"), "draws");
  EXPECT_INPUT_ERROR(open_with(R"("levels":[)", R"("levels":["more",)"), "estimates are not those");
  EXPECT_INPUT_ERROR(open_with(R"("regular":true)", R"("regular":[])"), "damaged");
  EXPECT_INPUT_ERROR(deserialise(text.substr(0, text.size() / 2)), "damaged");
  EXPECT_INPUT_ERROR(deserialise(std::string(100'000, '[') + std::string(100'000, ']')), "nested");
  EXPECT_INPUT_ERROR(deserialise(R"({"status": "converged"})"), "not a saved model");
  EXPECT_INPUT_ERROR(load("tests"), "cannot read");
  EXPECT_INPUT_ERROR(load("absent.json"), "cannot read");
}

TEST(Saved, AnyChangedByteLoadsOrIsRejected) {
  const std::string text = serialise(rich_model());
  const std::string_view bytes = "0123456789-e.,\"[]x";
  const Table rows = load_panel().take(std::vector<std::size_t>{0, 7});
  std::mt19937 random(1);
  int rejected_count = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::string damaged = text;
    damaged[random() % text.size()] = bytes[random() % bytes.size()];
    rejected_count += get_input_error_message([&] {
                        const Result result = deserialise(damaged);
                        summary(result);
                        predict(result, rows, {.interval = "confidence"});
                      }) != "no error";
  }
  EXPECT_GT(rejected_count, 200);
}

TEST(WriteFile, FollowsLinksAndKeepsPermissions) {
  const TemporaryDirectory directory;
  fs::create_symlink("target", directory.path("link"));
  write_file(directory.path("link"), "first");
  fs::permissions(directory.path("target"), fs::perms(0640));
  write_file(directory.path("link"), "second");
  EXPECT_TRUE(fs::is_symlink(directory.path("link")));
  EXPECT_EQ(contents(directory.path("target")), "second");
  EXPECT_EQ(fs::status(directory.path("target")).permissions(), fs::perms(0640));

  fs::create_symlink("loop", directory.path("loop"));
  for (const char* name : {"loop", "absent/file", ""})
    EXPECT_INPUT_ERROR(write_file(directory.path(name), "x"), "cannot write");
}

TEST(WriteFile, WritesThroughAPipeOrStandardOutput) {
  const TemporaryDirectory directory;
  ASSERT_EQ(mkfifo(directory.path("pipe").c_str(), 0600), 0);
  const int reader = open(directory.path("pipe").c_str(), O_RDONLY | O_NONBLOCK);
  write_file(directory.path("pipe"), "abc");
  std::string got(3, ' ');
  EXPECT_EQ(read(reader, got.data(), got.size()), 3);
  EXPECT_EQ(got, "abc");
  close(reader);

  testing::internal::CaptureStdout();
  write_file("/dev/stdout", "one ");
  write_file("/dev/stdout", "two");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "one two");
}

TEST(WriteFile, AFailureLeavesTheOldFileAndNothingElse) {
  const TemporaryDirectory directory;
  const std::string path = directory.write("model.json", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{10, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string message =
      get_input_error_message([&] { write_file(path, std::string(100, 'x')); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(message.starts_with("cannot write")) << message;
  EXPECT_EQ(contents(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(directory.path("")), {}), 1);
}

}  // namespace
}  // namespace skewfit::test
