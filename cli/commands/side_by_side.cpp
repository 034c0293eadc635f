#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/data_file.hpp"
#include "cli/formula_argument.hpp"
#include "cli/table_output.hpp"
#include "skewfit/robustness.hpp"

namespace skewfit::cli {
namespace {

class SideBySide : public Command {
  Usage get_usage() override {
    return {.summary = "Set estimators side by side, with and without added outliers",
            .example = "skewfit side-by-side times.csv time --estimators 'ml,lq q=0.75,huber'",
            .arguments = {data_.get_argument(), {"formula", &formula_, formula_help}},
            .required_count = 1,
            .options = join(options_of(options_), output_.options(), data_.options())};
  }

  ExitCode run() override {
    output_.check();
    options_.execution.on_progress = show_progress;
    const Table data = data_.read([&](const auto& header) {
      return columns_for(resolve_formula(formula_, header), options_, header);
    });
    output_.show(side_by_side(data, formula_, options_), TableFormat::text);
    return ExitCode::success;
  }

  DataFile data_;
  std::string formula_;
  SideBySideOptions options_;
  TableOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_side_by_side_command() { return std::make_unique<SideBySide>(); }

}  // namespace skewfit::cli
