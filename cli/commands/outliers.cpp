#include "base/input_error.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/data_file.hpp"
#include "cli/formula_argument.hpp"
#include "cli/table_output.hpp"
#include "skewfit/robustness.hpp"

namespace skewfit::cli {
namespace {

class Outliers : public Command {
  Usage get_usage() override {
    Options check = options_of(check_);
    // The fit has options of the same names.
    std::erase_if(check, [](const Option& option) { return option.name != "edges"; });
    return {.summary = "Fit, and show each row's weight or influence, or expected values",
            .example = "skewfit outliers times.csv time --criterion lq --show influence",
            .arguments = {data_.get_argument(), {"formula", &formula_, formula_help}},
            .required_count = 1,
            .options =
                join(Options{{"show", &show_, "weights, influence, order or counts"}}, check,
                     without_keep_data(options_of(options_)), output_.options(), data_.options())};
  }

  ExitCode run() override {
    enum View : std::size_t { weights, influences, order, counts };
    const std::vector<std::string> views{"weights", "influence", "order", "counts"};
    const std::size_t view = require_name_index("view", show_, views);
    if (!check_.edges.empty() && view != counts)
      throw_input_error("--edges goes with --show counts");
    output_.check();
    options_.execution.on_progress = show_progress;
    const Table data = data_.read([&](const auto& header) {
      return columns_for(resolve_formula(formula_, header), options_, header);
    });
    const Result result = fit(data, formula_, options_);
    for (const std::string& warning : result.warnings()) print_warning(warning);
    if (!is_usable(result.status())) return ExitCode::no_usable_fit;
    check_.replicates = options_.replicates;
    check_.seed = options_.seed;
    check_.execution = options_.execution;
    output_.show(view == weights      ? row_weights(result)
                 : view == influences ? influence(result)
                 : view == order      ? expected_order(result, check_)
                                      : expected_counts(result, check_));
    return ExitCode::success;
  }

  DataFile data_;
  std::string formula_;
  FitOptions options_;
  ArtificialDataOptions check_;
  std::string show_ = "weights";
  TableOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_outliers_command() { return std::make_unique<Outliers>(); }

}  // namespace skewfit::cli
