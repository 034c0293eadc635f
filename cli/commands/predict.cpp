#include "skewfit/predict.hpp"

#include "base/input_error.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/data_file.hpp"
#include "cli/table_output.hpp"
#include "skewfit/columns.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::cli {
namespace {

class Predict : public Command {
  Usage get_usage() override {
    return {
        .summary = "Predict from a saved model, as CSV with a row for each row of the data",
        .example = "skewfit predict model.json new-policies.csv --quantiles 0.5,0.99",
        .arguments = {{"model", &model_path_, "A file that --save wrote"}, data_.get_argument()},
        .required_count = 1,
        .options = join(
            options_of(options_),
            Options{
                {"subset", &subset_, "Predict only where this is true, and number those rows"},
                {"history", &history_, "For a series: a file of rows from whose end to forecast"}},
            output_.options(), data_.options())};
  }

  ExitCode run() override {
    output_.check();
    if (!subset_.empty() && data_.path().empty())
      throw_input_error("--subset needs a file of data");
    Result model = load(model_path_);
    for (const std::string& warning : model.warnings()) print_warning(warning);
    if (!is_usable(model.status())) return ExitCode::no_usable_fit;
    if (!history_.empty()) {
      if (!model.is_series())
        throw_input_error("--history applies only to a model of a time series");
      model = data_.attach_file(model, history_);
    }

    options_.execution.on_progress = show_progress;
    if (data_.path().empty()) return print_predictions(predict(model, options_));
    const Table rows = read_rows(model);
    return print_predictions(predict(model, rows, options_),
                             subset_.empty() ? Table() : tabulate_row_numbers(rows));
  }

  Table read_rows(const Result& model) const {
    Table data = data_.read([&](const auto& header) {
      const std::vector<std::string> model_columns = columns_for(model, header);
      return subset_.empty() ? model_columns : columns_in({&subset_, 1}, header, model_columns);
    });
    if (subset_.empty()) return data;
    const std::vector<std::size_t> rows = rows_in_subset(data, subset_);
    if (rows.empty()) throw_input_error("no row is in the subset '{}'", subset_);
    return data.take(rows);
  }

  static Table tabulate_row_numbers(const Table& rows) {
    std::vector<double> numbers(rows.rows());
    for (std::size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = static_cast<double>(rows.row_number(i));
    return Table().add("row", std::move(numbers));
  }

  // Prints the columns of `labels`, followed by those of `predicted`.
  ExitCode print_predictions(const Table& predicted, Table labels = {}) const {
    if (predicted.names().front() == "median") {
      print_warning("The fitted distribution has no mean, so its median is given.");
    }
    for (const std::string& name : predicted.names()) labels.add(name, predicted[name]);
    output_.show(labels);
    return ExitCode::success;
  }

  std::string model_path_;
  DataFile data_;
  std::string subset_;
  std::string history_;
  PredictOptions options_;
  TableOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_predict_command() { return std::make_unique<Predict>(); }

}  // namespace skewfit::cli
