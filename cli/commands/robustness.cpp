#include "skewfit/robustness.hpp"

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/distribution_arguments.hpp"
#include "cli/table_output.hpp"

namespace skewfit::cli {
namespace {

class RobustnessCommand : public Command {
  Usage get_usage() override {
    return {.summary = "Give an estimator's efficiency, sensitivity and influence function",
            .example = "skewfit robustness gamma shape=3 --criterion lq --q 0.75",
            .arguments = distribution_.get_arguments(),
            .required_count = 1,
            .options = join(options_of(options_),
                            Options{{"functions", &functions_,
                                     "Print the score and influence functions, as --at does"}},
                            output_.options())};
  }

  ExitCode run() override {
    const Robustness diagnostics = robustness(distribution_.make_distribution(), options_);
    if (functions_ || !options_.at.empty()) {
      output_.show(diagnostics.functions);
    } else if (output_.is_unset()) {
      print(summary(diagnostics));
    } else {
      output_.show(diagnostics.parameters);
    }
    return ExitCode::success;
  }

  DistributionArguments distribution_;
  RobustnessOptions options_;
  bool functions_ = false;
  TableOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_robustness_command() { return std::make_unique<RobustnessCommand>(); }

}  // namespace skewfit::cli
