#include <filesystem>

#include "base/input_error.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "skewfit/report.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::cli {
namespace {

class Tabulate : public Command {
  Usage get_usage() override {
    return {.summary = "Set saved models side by side",
            .example = "skewfit table normal.json gtl.json --names OLS,GTL --format latex",
            .arguments = {{"models", &paths_, "Files that --save wrote"}},
            .required_count = 1,
            .options = {{"names", &names_, "A heading for each model; by default its file's name"},
                        {"format", &format_, "text, csv, markdown or latex"}}};
  }

  ExitCode run() override {
    if (!names_.empty() && names_.size() != paths_.size()) {
      throw_input_error("--names needs one name for each of {} models, not {}", paths_.size(),
                        names_.size());
    }
    std::vector<NamedResult> models;
    for (const std::string& path : paths_) {
      const std::string name =
          names_.empty() ? std::filesystem::path(path).stem().string() : names_[models.size()];
      for (const std::string& warning : models.emplace_back(name, load(path)).second.warnings()) {
        print_warning(fmt::format("{}: {}", name, warning));
      }
    }
    print(model_table(models, table_format(format_)));
    return ExitCode::success;
  }

  std::vector<std::string> paths_;
  std::vector<std::string> names_;
  std::string format_ = "text";
};

}  // namespace

std::unique_ptr<Command> make_table_command() { return std::make_unique<Tabulate>(); }

}  // namespace skewfit::cli
