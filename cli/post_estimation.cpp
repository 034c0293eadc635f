#include "cli/post_estimation.hpp"

#include <fmt/core.h>

#include "skewfit/columns.hpp"
#include "skewfit/report.hpp"

namespace skewfit::cli {
namespace {

Section make_section(std::string key, std::string title, const Table& table) {
  return {std::move(key), std::move(title), table, to_text(table)};
}

Section make_section(std::string key, std::string title, const std::vector<Test>& tests) {
  return {std::move(key), std::move(title), to_table(tests), to_text(tests)};
}

template <class Settings>
Settings copy_run_settings(const ModelOptions& model, Settings settings) {
  settings.replicates = model.replicates;
  settings.seed = model.seed;
  settings.execution = model.execution;
  return settings;
}

}  // namespace

Options PostEstimation::options() {
  return {{"intervals", &interval_method_, "Add confidence intervals: wald, profile or bootstrap"},
          {"level", &level_, "Add intervals at this level, in place of 0.95"},
          {"test", &restrictions_, "Test these jointly, like 'educ = 2 * exper' or 'factor(year)'"},
          {"normality", &tests_normality_, "After a gtl or normal fit, test for normal errors"},
          {"p_values", &normality_.p_values, "For --normality: auto, simulated or asymptotic"},
          {"information", &normality_.information, "For its LM test: hessian, opg or expected"},
          {"balance", &shows_balance_, "Add actual against expected totals for each factor"},
          {"balance_by", &balance_by_, "The same by this column or expression"}};
}

std::vector<std::string> PostEstimation::list_columns(
    std::vector<std::string> names, const std::vector<std::string>& header) const {
  return balance_by_.empty() ? names : columns_in({&balance_by_, 1}, header, std::move(names));
}

std::vector<Section> PostEstimation::run(const Result& result, const Table& data,
                                         const ModelOptions& model) const {
  std::vector<Section> sections;
  if (!interval_method_.empty() || level_) {
    IntervalOptions options = copy_run_settings(model, IntervalOptions{.method = interval_method_});
    options.level = level();
    const std::string title = fmt::format("{:g}% {}{}intervals", 100 * options.level,
                                          options.method, options.method.empty() ? "" : " ");
    sections.push_back(make_section("intervals", title, intervals(result, options)));
  }
  if (!restrictions_.empty()) {
    sections.push_back(
        make_section("wald_test", "Restrictions", std::vector{wald_test(result, restrictions_)}));
  }
  if (tests_normality_) {
    sections.push_back(make_section("normality_tests", "Normality of the errors",
                                    normality_tests(result, copy_run_settings(model, normality_))));
    if (result.family() == "gtl") {
      sections.push_back(
          make_section("least_squares", "Beside least squares", beside_least_squares(result)));
    }
  }
  if (shows_balance_ || !balance_by_.empty()) {
    const Result grouped =
        balance_by_.empty() ? result : with_columns(result, data, {&balance_by_, 1});
    sections.push_back(
        make_section("balance", "Actual against expected", balance(grouped, balance_by_)));
  }
  return sections;
}

}  // namespace skewfit::cli
