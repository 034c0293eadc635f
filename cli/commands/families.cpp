#include "cli/command.hpp"
#include "cli/table_output.hpp"
#include "skewfit/distribution.hpp"

namespace skewfit::cli {
namespace {

class Families : public Command {
  Usage get_usage() override {
    return {.summary = "List the families, or the parameters of one",
            .example = "skewfit families est",
            .arguments = {{"family", &family_, "The family whose parameters to list"}},
            .options = output_.options()};
  }

  ExitCode run() override {
    output_.show(family_.empty() ? families() : family_parameters(family_), TableFormat::text);
    return ExitCode::success;
  }

  std::string family_;
  TableOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_families_command() { return std::make_unique<Families>(); }

}  // namespace skewfit::cli
