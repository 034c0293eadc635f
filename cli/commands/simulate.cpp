#include "skewfit/simulate.hpp"

#include "base/input_error.hpp"
#include "cli/data_file.hpp"
#include "cli/study_command.hpp"
#include "skewfit/discriminate.hpp"
#include "skewfit/goodness_of_fit.hpp"
#include "skewfit/storage.hpp"

// The subcommands that refit a model to its own samples: simulate and goodness-of-fit.

namespace skewfit::cli {
namespace {

class Simulate : public StudyCommand {
  Usage get_usage() override {
    return {.summary = "Study an estimator's bias, variance and coverage by simulation",
            .example = "skewfit simulate 'weibull(shape=1.5, scale=2)' --n 30 --outliers 50",
            .arguments =
                {{"model", &model_,
                  "A distribution such as 't(df=4)', or a file that --save wrote, with its data"},
                 data_.get_argument()},
            .required_count = 1,
            .options = join(options_of(options_), output_options(), data_.options())};
  }

  ExitCode run() override {
    check_output(data_, data_.path().empty() ? "" : model_);
    options_.execution.on_progress = show_progress;
    if (!data_.path().empty()) return show(simulate(data_.attach_to(load(model_)), options_));
    if (options_.n == 0)
      throw_input_error("a distribution needs --n, and a saved model needs its data file");
    return show(simulate(parse_law(model_), options_));
  }

  std::string model_;
  DataFile data_;
  SimulateOptions options_;
};

class GoodnessOfFit : public StudyCommand {
  Usage get_usage() override {
    return {
        .summary = "Test how well a saved model fits its data",
        .example = "skewfit goodness-of-fit model.json policies.csv",
        .arguments = {{"model", &model_path_, "A file that --save wrote"}, data_.get_argument()},
        .required_count = 2,
        .options = join(options_of(options_), output_options(), data_.options())};
  }

  ExitCode run() override {
    check_output(data_, model_path_);
    options_.execution.on_progress = show_progress;
    return show(goodness_of_fit(data_.attach_to(load(model_path_)), options_));
  }

  std::string model_path_;
  DataFile data_;
  GoodnessOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_simulate_command() { return std::make_unique<Simulate>(); }
std::unique_ptr<Command> make_goodness_of_fit_command() {
  return std::make_unique<GoodnessOfFit>();
}

}  // namespace skewfit::cli
