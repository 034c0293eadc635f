#include "study/series/assessment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "models/series/forecast.hpp"
#include "study/series/coverage_tests.hpp"
#include "study/series/rolling_forecasts.hpp"
#include "study/table_builder.hpp"

namespace skewfit {
namespace {

constexpr double min_expected_breaches = 5;

std::ptrdiff_t count_unusable_days(const Column& status) {
  return std::ranges::count_if(status.codes(), [&](std::int32_t code) {
    return code == Column::missing_code || (status.levels()[code] != name_of(Status::converged) &&
                                            status.levels()[code] != name_of(Status::boundary));
  });
}

}  // namespace

Backtest evaluate_backtest(Table days, ConstSpan levels) {
  check_risk_levels(levels);
  const ConstSpan probabilities = days["probability"].values();
  const auto forecasts =
      std::ranges::count_if(probabilities, [](double p) { return !std::isnan(p); });
  Backtest result;
  TableBuilder tests;
  for (const double level : levels) {
    const double p = std::min(level, 1 - level);
    const ConstSpan breaches = days[format_level_column("breach", level)].values();
    Vector tails(probabilities.begin(), probabilities.end());
    for (double& tail : tails) tail = level < 0.5 ? tail : 1 - tail;
    const double expected = p * static_cast<double>(forecasts);
    tests.add_row()
        .set("level", level)
        .set("days", static_cast<double>(forecasts))
        .set("expected", expected)
        .set("breaches", static_cast<double>(std::ranges::count(breaches, 1.0)));
    for (const Test& test : run_coverage_tests(breaches, tails, p)) {
      tests.set(test.name, test.statistic).set(test.name + "_p", test.p_value);
    }
    if (expected < min_expected_breaches) {
      result.warnings.push_back(fmt::format(
          "At the level {} only {:.3g} breaches are expected, so the tests have low power.", level,
          expected));
    }
  }
  result.tests = tests.build_table();

  if (const auto unfitted = count_unusable_days(days["status"]); unfitted > 0) {
    result.warnings.push_back(fmt::format(
        "On {} of the {} days the latest refit was not usable, or its window lacked the day's "
        "factor level. {} of those have no forecast, and the rest use earlier estimates.",
        unfitted, days.rows(), days.rows() - forecasts));
  }
  result.days = std::move(days);
  return result;
}

}  // namespace skewfit
