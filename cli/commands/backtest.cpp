#include "skewfit/backtest.hpp"

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/formula_argument.hpp"
#include "cli/report_output.hpp"
#include "cli/table_output.hpp"

namespace skewfit::cli {
namespace {

class BacktestCommand : public Command {
  Usage get_usage() override {
    const Options daily{{"daily", &daily_, "Print each day's forecasts, not the tests"}};
    return {.summary = "Backtest a GARCH model's risk forecasts against observed values",
            .example = "skewfit backtest returns.csv ret --family gtl --window 1000 --levels 0.01",
            .arguments = {data_.get_argument(), {"formula", &formula_, formula_help}},
            .required_count = 1,
            .options = join(options_of(options_), daily, output_.options(), report_.options(),
                            data_.options())};
  }

  ExitCode run() override {
    output_.check();
    report_.check(data_);
    options_.execution.on_progress = show_progress;
    Table data = data_.read([&](const auto& header) {
      return columns_for(resolve_formula(formula_, header), options_, header);
    });
    if (options_.index.empty()) data = data_.add_date_columns(std::move(data));
    const Backtest result = backtest(data, formula_, options_);
    for (const std::string& warning : result.warnings) print_warning(warning);
    report_.write([&](const PlotOptions& options) { return report(result, options); });
    if (output_.is_unset() && !daily_) {
      print(summary(result));
    } else {
      output_.show(daily_ ? result.days : result.tests);
    }
    return result.tests["days"].values()[0] > 0 ? ExitCode::success : ExitCode::no_usable_fit;
  }

  DataFile data_;
  std::string formula_;
  BacktestOptions options_;
  ReportOutput report_;
  bool daily_ = false;
  TableOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_backtest_command() { return std::make_unique<BacktestCommand>(); }

}  // namespace skewfit::cli
