#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/data_file.hpp"
#include "cli/table_output.hpp"
#include "skewfit/columns.hpp"
#include "skewfit/inference.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::cli {
namespace {

class Balance : public Command {
  Usage get_usage() override {
    return {
        .summary = "Compare actual with expected totals of a saved model, as on a holdout",
        .example = "skewfit balance model.json holdout.csv --by zone",
        .arguments = {{"model", &model_path_, "A file that --save wrote"}, data_.get_argument()},
        .required_count = 2,
        .options = join(Options{{"by", &by_, "A column or expression; by default, each factor"}},
                        output_.options(), data_.options())};
  }

  ExitCode run() override {
    output_.check();
    const Result model = load(model_path_);
    for (const std::string& warning : model.warnings()) print_warning(warning);
    if (!is_usable(model.status())) return ExitCode::no_usable_fit;

    const Table data = data_.read([&](const auto& header) {
      const std::vector<std::string> own = model.columns_for_data(header);
      return by_.empty() ? own : columns_in({&by_, 1}, header, own);
    });
    output_.show(balance(model, by_, data));
    return ExitCode::success;
  }

  std::string model_path_;
  DataFile data_;
  std::string by_;
  TableOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_balance_command() { return std::make_unique<Balance>(); }

}  // namespace skewfit::cli
