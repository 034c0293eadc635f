// Binary, selection, switching and instrumental models through the public interface.

#include "../fit/fitting.hpp"
#include "inference/result_state.hpp"
#include "simd/arrays.hpp"
#include "skewfit/choice.hpp"
#include "skewfit/inference.hpp"
#include "skewfit/iv.hpp"
#include "skewfit/predict.hpp"
#include "skewfit/storage.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace skewfit::test {
namespace {

constexpr const char* works =
    "participation ~ nwifeinc + education + experience + I(experience^2) + age + youngkids + "
    "oldkids";
constexpr const char* earns = "log(wage) ~ education + experience + I(experience^2)";

template <class Settings>
Settings with_family(const std::string& family, const NamedNumbers& fixed = {}) {
  Settings options;
  options.family = family;
  options.fixed = fixed;
  return options;
}

Result fit_binary(const Table& data, const std::string& formula, const std::string& family,
                  const NamedNumbers& fixed = {}) {
  return binary(data, formula, with_family<BinaryOptions>(family, fixed));
}

const Table& table_of(const Result& result, const std::string& name) {
  for (const auto& [own, table] : result.tables()) {
    if (own == name) return table;
  }
  throw std::out_of_range(name);
}

double cell(const Table& table, const std::string& row, const std::string& column) {
  const Column& names = table.columns()[0];
  for (std::size_t i = 0; i < table.rows(); ++i) {
    if (names.levels()[names.codes()[i]] == row) return table[column].values()[i];
  }
  return not_a_number;
}

skewfit::Test test_of(const Result& result, const std::string& name) {
  const auto found = std::ranges::find(result.tests(), name, &skewfit::Test::name);
  return found == result.tests().end() ? skewfit::Test{} : *found;
}

void expect_values(const Result& result, const NamedValues& values, double tolerance) {
  for (const auto& [name, value] : values) {
    EXPECT_NEAR(find_estimate(result, name).value, value, tolerance) << name;
  }
}

void expect_effects(const Result& result, double education, double youngkids, double tolerance) {
  const Table& effects = table_of(result, "marginal_effects");
  EXPECT_NEAR(cell(effects, "education", "estimate"), education, tolerance);
  EXPECT_NEAR(cell(effects, "youngkids", "estimate"), youngkids, tolerance);
}

TEST(Mroz, LogitAndProbit) {
  SKEWFIT_SHARED_TABLE(mroz, "mroz.csv");
  const Result logit = binary(mroz, works);
  expect_fit(logit, -401.765151, {{"education", 0.221170}, {"youngkids", -1.443354}});
  expect_effects(logit, 0.039497, -0.257754, 1e-6);
  const Result probit = fit_binary(mroz, works, "normal");
  expect_fit(probit, -401.302193, {{"education", 0.130905}, {"youngkids", -0.868329}});
  expect_effects(probit, 0.039370, -0.261154, 1e-6);
  expect_fit(fit_binary(mroz, works, "gtl", {{"alpha", 0}, {"delta", 0}}), -401.765151,
             {{"education", 0.221170}});
}

TEST(Mroz, Pregibit) {
  SKEWFIT_SHARED_TABLE(mroz, "mroz.csv");
  const Result fit = fit_binary(mroz, works, "gtl");
  expect_fit(fit, -398.704820, {{"education", 0.18632}, {"youngkids", -1.29851}});
  expect_values(fit, {{"alpha", 0.681}, {"delta", -0.201}}, 5e-4);
  expect_effects(fit, 0.04016, -0.27992, 1e-5);
  EXPECT_TRUE(has_warning(fit, "not regular"));
  for (const auto& [link, statistic] :
       NamedValues{{"logit", 6.121}, {"probit", 5.209}, {"cloglog", 1.293}, {"loglog", 14.023}}) {
    EXPECT_NEAR(test_of(fit, link).statistic, statistic, 5e-4) << link;
  }
}

TEST(Mroz, Heckman) {
  SKEWFIT_SHARED_TABLE(mroz, "mroz.csv");
  const Result fit = with_errors(selection(mroz, earns, works), {.correction = "none"});
  expect_fit(fit, -832.885081,
             {{"selection:education", 0.131341},
              {"education", 0.108350},
              {"scale", 0.663398},
              {"theta", 0.026607}});
  EXPECT_EQ(fit.n(), 753);
  EXPECT_NEAR(find_estimate(fit, "education").std_error, 0.014861, 1e-6);
  EXPECT_NEAR(find_estimate(fit, "theta").std_error, 0.14708, 1e-5);
}

TEST(Mroz, GtlSelection) {
  SKEWFIT_SHARED_TABLE(mroz, "mroz.csv");
  auto options = with_family<SelectionOptions>("gtl");
  const Result fit = with_errors(selection(mroz, earns, works, options), {.correction = "none"});
  expect_fit(fit, -790.340305,
             {{"education", 0.115529},
              {"scale", 0.256466},
              {"alpha", -0.17659},
              {"delta", 0.08453},
              {"theta", -0.00915}});
  EXPECT_NEAR(find_estimate(fit, "education").std_error, 0.01175, 1e-5);
  EXPECT_NEAR(find_estimate(fit, "theta").std_error, 0.150, 5e-4);

  options.selection_family = "gtl";
  const Result both = selection(mroz, earns, works, options);
  expect_fit(both, -787.724706, {{"education", 0.115007}, {"alpha", -0.17612}, {"delta", 0.08160}});
  expect_values(both, {{"selection_alpha", 0.682}, {"selection_delta", -0.2}, {"theta", -0.0299}},
                5e-4);
  EXPECT_TRUE(has_warning(both, "not regular"));
}

TEST(Mroz, RanksTheCopulas) {
  SKEWFIT_SHARED_TABLE(mroz, "mroz.csv");
  auto options = with_family<SelectionOptions>("gtl");
  options.copula = "best";
  const Result best = selection(mroz, earns, works, options);
  const Table& ranking = table_of(best, "copulas");
  EXPECT_NEAR(cell(ranking, "independence", "loglik"), -790.34216, 1e-5);
  for (const auto& [copula, loglik, theta] : {std::tuple{"frank", -790.08123, -0.6925},
                                              {"fgm", -790.17898, -0.210},
                                              {"amh", -790.19859, -0.189},
                                              {"gumbel", -788.83420, 1.080},
                                              {"joe", -788.11208, 1.128},
                                              {"clayton90", -789.34989, 0.207},
                                              {"clayton180", -788.98970, 0.166}}) {
    EXPECT_NEAR(cell(ranking, copula, "loglik"), loglik, 1e-5) << copula;
    EXPECT_NEAR(cell(ranking, copula, "theta"), theta, 5e-4) << copula;
  }
  EXPECT_TRUE(std::ranges::is_sorted(ranking["aic"].values()));
  EXPECT_EQ(best.aic(), ranking["aic"].values()[0]);

  options.copula = "joe";
  const skewfit::Test test = test_of(selection(mroz, earns, works, options), "independence");
  EXPECT_NEAR(test.statistic, 2 * (790.34216 - 788.11208), 1e-4);
  EXPECT_NEAR(test.p_value, std::erfc(std::sqrt(test.statistic / 2)) / 2, 1e-12);
}

TEST(Mroz, SwitchingFindsTheHigherMaximum) {
  SKEWFIT_SHARED_TABLE(mroz, "mroz.csv");
  const Result fit = switching(mroz, "log(hwage) ~ heducation", works);
  expect_fit(fit, -947.253793,
             {{"heducation", 0.06335},
              {"scale", 0.55250},
              {"unselected:heducation", 0.06988},
              {"unselected_scale", 0.72492}});
  expect_values(fit, {{"theta", 0.6673}, {"unselected_theta", 0.9427}}, 5e-5);
}

TEST(Mroz, Instruments) {
  SKEWFIT_SHARED_TABLE(mroz, "mroz.csv");
  const std::string instruments = "~ meducation + feducation + experience + I(experience^2)";
  const Result fit = with_errors(iv(mroz, earns, instruments, with_family<IvOptions>("gtl")),
                                 {.correction = "none"});
  expect_fit(fit, -389.034167,
             {{"education", 0.113238},
              {"residual_education", 0.00315},
              {"alpha", -0.17593},
              {"delta", 0.08574}});
  EXPECT_EQ(fit.n(), 428);
  EXPECT_NEAR(find_estimate(fit, "education").std_error, 0.02882, 1e-5);
  EXPECT_NEAR(find_estimate(fit, "residual_education").std_error, 0.0332, 5e-5);
  EXPECT_NEAR(find_estimate(iv(mroz, earns, instruments), "education").value, 0.061397, 1e-6);
}

// s is a probit choice. Its error has correlation 0.6 with that of y, which is 1 + x on side 1 and
// x / 2 on side 0; `seen` is y where s is 1. The error of y is also part of d.
Table simulated(std::size_t n) {
  const auto normals = [n](std::uint64_t seed) { return draw_sample("normal", {}, n, seed); };
  const Vector x = normals(1);
  const Vector z = normals(2);
  const Vector nu = normals(3);
  const Vector own = normals(4);
  const Vector s = tabulate(n, [&](auto i) { return 0.3 + x[i] / 2 + z[i] + nu[i] > 0 ? 1 : 0; });
  const Vector y = tabulate(
      n, [&](auto i) { return (s[i] == 1 ? 1 + x[i] : x[i] / 2) + 0.6 * nu[i] + 0.8 * own[i]; });
  Table table;
  table.add("x", x).add("z", z).add("s", s).add("y", y);
  table.add("seen", tabulate(n, [&](auto i) { return s[i] == 1 ? y[i] : not_a_number; }));
  table.add("d", tabulate(n, [&](auto i) { return z[i] + nu[i]; }));
  table.add("group", tabulate(n, [](auto i) { return i % 40; }));
  return table;
}

std::vector<Result> one_of_each(const Table& data) {
  return {fit_binary(data, "s ~ x + z", "gtl", {{"delta", 0}}),
          selection(data, "seen ~ x", "s ~ x + z"), switching(data, "y ~ x", "s ~ x + z"),
          iv(data, "y ~ d + x", "~ z + x", with_family<IvOptions>("logistic"))};
}

TEST(Choice, RecoversTrueParametersWithAnyThreadCount) {
  const Table data = simulated(20'000);
  SwitchingOptions options;
  options.execution.threads = 1;
  const Result fit = switching(data, "y ~ x", "s ~ x + z", options);
  for (const auto& [name, truth] : NamedValues{{"selection:z", 1},
                                               {"x", 1},
                                               {"unselected:x", 0.5},
                                               {"scale", 1},
                                               {"theta", 0.6},
                                               {"unselected_theta", 0.6}}) {
    EXPECT_NEAR(find_estimate(fit, name).value, truth, 3 * find_estimate(fit, name).std_error)
        << name;
  }
  const Table& effect = table_of(fit, "treatment_effect");
  EXPECT_NEAR(cell(effect, "ate", "estimate"), 1, 3 * cell(effect, "ate", "std_error"));
  options.execution.threads = 3;
  EXPECT_EQ(switching(data, "y ~ x", "s ~ x + z", options).loglik(), fit.loglik());
}

TEST(Choice, RowContributionsSumToTotalAndRefitsAgree) {
  const Table data = simulated(400);
  for (const Result& fit : one_of_each(data)) {
    SCOPED_TRACE(fit.model());
    const Estimator& estimator = *fit.state().estimator;
    const Vector values = fit.state().fit.get_values();
    EXPECT_NEAR(arrays::sum(estimator.compute_row_logliks(fit.data(), values)), fit.loglik(), 1e-8);
    EXPECT_NEAR(estimator.fit(fit.data(), {.warm_start = values}).loglik, fit.loglik(), 1e-8);
  }
}

TEST(Choice, FixingACoefficientAtItsEstimateChangesNothing) {
  const Table data = simulated(400);
  const Result free = selection(data, "seen ~ x", "s ~ x + z");
  SelectionOptions options;
  for (const char* name : {"selection:z", "x", "scale"}) {
    options.fixed[name] = find_estimate(free, name).value;
  }
  const Result held = selection(data, "seen ~ x", "s ~ x + z", options);
  expect_fit(held, free.loglik(), {{"theta", find_estimate(free, "theta").value}});
  EXPECT_EQ(held.free_parameters(), free.free_parameters() - 3);
}

TEST(Choice, IsEquivariantToOutcomeScale) {
  const Table data = simulated(400);
  const Result plain = selection(data, "seen ~ x", "s ~ x + z");
  const Result moved = selection(data, "I(1e6 * seen + 1e9) ~ x", "s ~ I(x / 1e5) + z");
  expect_fit(moved, plain.loglik() - arrays::sum(data["s"].values()) * std::log(1e6),
             {{"theta", find_estimate(plain, "theta").value}});
}

TEST(Choice, ReportsSeparation) {
  const Table data = simulated(400);
  for (const char* family : {"logistic", "normal", "gtl"}) {
    const Result complete = fit_binary(data, "I(x > 0.2) ~ x", family);
    EXPECT_EQ(complete.status(), Status::degenerate) << family;
    EXPECT_TRUE(has_warning(complete, "Complete separation")) << family;
  }
  // Groups 3 and 5 always choose.
  const std::string choice = "I(s == 1 | group == 3 | group == 5) ~ x + z";
  for (const char* family : {"logistic", "normal"}) {
    const Result fit = fit_binary(data, choice + " + I(group == 3) + I(group == 5)", family);
    EXPECT_EQ(fit.status(), Status::boundary);
    EXPECT_TRUE(has_warning(fit, "'I(group == 3)TRUE' and 'I(group == 5)TRUE' have no finite"));
    auto options = with_family<BinaryOptions>(family);
    options.subset = "group != 3 & group != 5";
    const Estimate rest = find_estimate(binary(data, choice, options), "z");
    EXPECT_NEAR(find_estimate(fit, "z").value, rest.value, 1e-5);
    EXPECT_NEAR(find_estimate(fit, "z").std_error, rest.std_error, 1e-5);
  }
}

TEST(Choice, ReportsUnidentifiedParameters) {
  const Table data = simulated(400);
  EXPECT_TRUE(
      has_warning(fit_binary(data, "s ~ I(z > 0)", "gtl"), "No finite, unique estimate of"));
  EXPECT_TRUE(has_warning(selection(data, "seen ~ x + z", "s ~ x + z"), "Every variable"));
  EXPECT_TRUE(has_warning(iv(data, "y ~ d", "~ group"), "are weak"));
}

TEST(Choice, RejectsInvalidInput) {
  const Table data = simulated(100);
  EXPECT_INPUT_ERROR(binary(data, "group ~ x"), "is 2 in row 3");
  EXPECT_INPUT_ERROR(binary(data, "I(x > 100) ~ z"), "the same on every row");
  EXPECT_INPUT_ERROR(fit_binary(data, "s ~ x", "t"), ", not 't'");
  EXPECT_INPUT_ERROR(switching(data, "seen ~ x", "s ~ z"), "column 'seen' has missing values");
  EXPECT_INPUT_ERROR(
      selection(data, "y ~ x", "s ~ z", with_family<SelectionOptions>("normal", {{"theta", 1}})),
      "theta is fixed at 1");
  EXPECT_INPUT_ERROR(iv(data, "y ~ d + x", "~ z"), "there is 1 for 'd' and 'x'");
  EXPECT_INPUT_ERROR(iv(data, "y ~ x", "~ x + z"), "none is endogenous");
  EXPECT_INPUT_ERROR(iv(data, "y ~ x", "~ I(2 * x)"), "exactly");
  EXPECT_INPUT_ERROR(iv(data, "y ~ d", "~ z", with_family<IvOptions>("laplace")), "smooth peak");
}

// The saved files hold one_of_each(simulated(400)), in format 1.
TEST(Choice, LoadsCurrentAndEarlierSavedModels) {
  const Table data = simulated(400);
  for (const Result& fit : one_of_each(data)) {
    SCOPED_TRACE(fit.model());
    const PredictOptions options{.interval = "confidence", .conditional = fit.model() != "binary"};
    const Table rows = data.take(std::vector<std::size_t>{0, 1, 2});
    const Table expected = predict(with_errors(fit, {.correction = "none"}), rows, options);
    const std::string text = serialise(fit);
    EXPECT_EQ(serialise(deserialise(text)), text);
    const Table got =
        predict(load("tests/fixtures/models/" + fit.model() + "-1.json"), rows, options);
    ASSERT_EQ(got.names(), expected.names());
    for (const std::string& name : got.names()) {
      EXPECT_NEAR(got[name].values()[2], expected[name].values()[2], 1e-6) << name;
    }
  }
}

}  // namespace
}  // namespace skewfit::test
