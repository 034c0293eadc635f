#include "skewfit/compare.hpp"

#include "cli/data_file.hpp"
#include "cli/formula_argument.hpp"
#include "cli/study_command.hpp"
#include "skewfit/fit_each.hpp"

// The subcommands that make many fits to a file: compare and fit-each.

namespace skewfit::cli {
namespace {

class Compare : public StudyCommand {
  Usage get_usage() override {
    return {.summary = "Fit many families to one column or regression, and rank them",
            .example = "skewfit compare returns.csv ret --families 'normal,t,est(df=4)'",
            .arguments = {data_.get_argument(), {"formula", &formula_, formula_help}},
            .required_count = 1,
            .options = join(options_of(options_), output_options(), data_.options())};
  }

  ExitCode run() override {
    check_output(data_);
    options_.execution.on_progress = show_progress;
    const Table data = data_.read([&](const std::vector<std::string>& header) {
      return columns_for(resolve_formula(formula_, header), options_, header);
    });
    const Comparison comparison = compare(data, formula_, options_);
    show(comparison, {.seed = options_.seed, .execution = options_.execution});
    if (!comparison.best) return ExitCode::no_usable_fit;
    for (const std::string& warning : comparison.best->warnings()) print_warning(warning);
    return ExitCode::success;
  }

  DataFile data_;
  std::string formula_;
  CompareOptions options_;
};

class FitEach : public StudyCommand {
  Usage get_usage() override {
    return {.summary = "Fit one model to every column, or to every group of rows",
            .example = "skewfit fit-each claims.csv cost --by zone --family gamma --format csv",
            .arguments = {data_.get_argument(),
                          {"formula", &formula_,
                           "None for every column, '~ x' to regress each, or 'y ~ x' with --by"}},
            .required_count = 1,
            .options =
                join(without_keep_data(options_of(options_)), output_options(), data_.options())};
  }

  ExitCode run() override {
    check_output(data_);
    options_.keep_data = false;
    options_.execution.on_progress = show_progress;
    const Table data =
        data_.read([&](const auto& header) { return columns_for(formula_, options_, header); });
    const Fits fits = fit_each(data, formula_, options_);
    show(fits);
    if (fits["usable"] < fits["fits"]) {
      print_warning(fmt::format("Only {} of {} fits are usable.", fits["usable"], fits["fits"]));
    }
    return fits["usable"] > 0 ? ExitCode::success : ExitCode::no_usable_fit;
  }

  DataFile data_;
  std::string formula_;
  EachOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<Compare>(); }
std::unique_ptr<Command> make_fit_each_command() { return std::make_unique<FitEach>(); }

}  // namespace skewfit::cli
