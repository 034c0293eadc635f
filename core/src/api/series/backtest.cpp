#include "skewfit/backtest.hpp"

#include <algorithm>

#include "api/series/series_rows.hpp"
#include "base/input_error.hpp"
#include "study/series/assessment.hpp"
#include "study/series/rolling_forecasts.hpp"

namespace skewfit {
namespace {

// Levels are matched by name, since a part may have come through another language's table.
Column concatenate_columns(std::span<const Table> parts, const std::string& name) {
  Vector values;
  std::vector<std::int32_t> codes;
  std::vector<std::string> levels;
  std::map<std::string, std::int32_t> known;
  for (const Table& part : parts) {
    const Column& column = part[name];
    values.insert(values.end(), column.values().begin(), column.values().end());
    for (const std::int32_t code : column.codes()) {
      if (code == Column::missing_code)
        throw_input_error("a part of the backtest has a missing value in '{}'", name);
      const auto [entry, is_new] = known.emplace(column.levels()[code], levels.size());
      if (is_new) levels.push_back(entry->first);
      codes.push_back(entry->second);
    }
  }
  return codes.empty() ? Column::numeric(std::move(values))
                       : Column::factor(std::move(codes), std::move(levels));
}

}  // namespace

Options options_of(BacktestOptions& options) {
  Options all{
      {"window", &options.window, "The rows that each fit uses"},
      {"expanding", &options.expanding, "Use all earlier rows, and at least a window of them"},
      {"days", &options.days,
       "How many of the last rows are forecast; by default, all that can be"},
      {"refit_every", &options.refit_every, "Days from one fit to the next"},
      {"levels", &options.levels, "Probabilities: below 0.5 for the lower tail, else the upper"}};
  const Options model = options_of(static_cast<GarchOptions&>(options));
  for (const auto* name :
       {"family", "order", "gjr", "ar", "index", "fixed", "subset", "seed", "threads"}) {
    all.push_back(find_option(model, name));
  }
  return all;
}

Table backtest_part(const Table& data, const std::string& formula, const BacktestOptions& options,
                    std::size_t part, std::size_t parts) {
  const Lags lags = ArGarchEstimator::parse_lags(options);
  const SeriesRows series(data, formula, options);
  const Table& rows = series.model_frame.rows;
  const auto model =
      ArGarchEstimator::from_data(options.family, series.formula, lags, options, rows);
  return compute_rolling_forecasts(*model, rows, options, part, parts);
}

Backtest merge_backtest(std::span<const Table> parts, const BacktestOptions& options) {
  if (parts.empty()) throw_input_error("there are no parts of a backtest to merge");
  Table days;
  for (const std::string& name : parts.front().names())
    days.add(name, concatenate_columns(parts, name));
  const ConstSpan rows = days["row"].values();
  if (std::ranges::adjacent_find(rows, std::greater_equal()) != rows.end()) {
    throw_input_error("the parts of a backtest must be merged in order, each once");
  }
  return evaluate_backtest(std::move(days), options.levels);
}

Backtest backtest(const Table& data, const std::string& formula, const BacktestOptions& options) {
  const Table days = backtest_part(data, formula, options, 0, 1);
  return merge_backtest({&days, 1}, options);
}

}  // namespace skewfit
