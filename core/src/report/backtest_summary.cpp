#include <fmt/core.h>

#include "report/text.hpp"
#include "skewfit/backtest.hpp"

namespace skewfit {

std::string summary(const Backtest& result) {
  const Table& tests = result.tests;
  std::vector<std::vector<std::string>> rows{
      {"Level", "Expected", "Breaches", "Kupiec", "Independence", "Conditional", "Shortfall"}};
  for (std::size_t i = 0; i < tests.rows(); ++i) {
    std::vector<std::string>& row = rows.emplace_back();
    for (const char* name : {"level", "expected", "breaches"}) {
      row.push_back(format_number(tests[name].values()[i]));
    }
    for (const char* name : {"kupiec_p", "independence_p", "conditional_p", "shortfall_p"}) {
      row.push_back(format_p_value(tests[name].values()[i]));
    }
  }
  return fmt::format("Backtest of {} one-step forecasts, with the p-value of each test\n\n",
                     tests["days"].values()[0]) +
         align_columns(rows, std::vector<bool>(rows.front().size(), false));
}

}  // namespace skewfit
