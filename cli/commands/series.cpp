// The subcommands for a saved time-series model: risk and fitted-series.

#include "skewfit/series.hpp"

#include "cli/command.hpp"
#include "cli/data_file.hpp"
#include "cli/table_output.hpp"
#include "skewfit/predict.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::cli {
namespace {

class Risk : public Command {
  Usage get_usage() override {
    return {
        .summary = "Forecast volatility, value at risk and expected shortfall",
        .example = "skewfit risk model.json --horizon 10 --levels 0.01,0.025",
        .arguments = {{"model", &model_, "A saved model of a time series"}, future_.get_argument()},
        .required_count = 1,
        .options =
            join(options_of(options_),
                 Options{{"history", &history_, "A file of rows from whose end to forecast"}},
                 output_.options(), future_.options())};
  }

  ExitCode run() override {
    const Result result =
        history_.empty() ? load(model_) : future_.attach_file(load(model_), history_);
    const auto choose = [&](const auto& header) { return columns_for(result, header); };
    output_.show(risk(result, future_.path().empty() ? Table() : future_.read(choose), options_));
    return ExitCode::success;
  }

  std::string model_;
  std::string history_;
  DataFile future_;
  RiskOptions options_;
  TableOutput output_;
};

class FittedSeries : public Command {
  Usage get_usage() override {
    return {
        .summary = "Give the mean and volatility of a fitted series on each row",
        .example = "skewfit fitted-series model.json returns.csv",
        .arguments = {{"model", &model_, "A saved model of a time series"}, data_.get_argument()},
        .required_count = 2,
        .options = join(output_.options(), data_.options())};
  }

  ExitCode run() override {
    output_.show(fitted_series(data_.attach_to(load(model_))));
    return ExitCode::success;
  }

  std::string model_;
  DataFile data_;
  TableOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_risk_command() { return std::make_unique<Risk>(); }

std::unique_ptr<Command> make_fitted_series_command() { return std::make_unique<FittedSeries>(); }

}  // namespace skewfit::cli
