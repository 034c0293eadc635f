#include "skewfit/predict.hpp"

#include <algorithm>

#include "api/model_frame.hpp"
#include "base/input_error.hpp"
#include "base/unicode.hpp"
#include "formula/column_types.hpp"
#include "inference/prediction.hpp"
#include "inference/result_state.hpp"
#include "models/series/series_estimator.hpp"

namespace skewfit {
namespace {

// A model without predictors has a single distribution, represented by one row with no columns.
Table select_required_columns(const Result::State& state, const Table& data,
                              const std::vector<std::string>& names) {
  if (names.empty() && data.names().empty() && data.rows() == 0) return Table::without_columns(1);
  for (const std::string& name : names) {
    if (!data.has(name))
      throw_input_error("the model needs a column that the data lack: {}",
                        format_unknown_name("column", name, data.names()));
  }
  return conform_columns(data.select(names), state.selection.column_types);
}

void require_all_rows(const PredictableRows& predictable, std::string_view reason) {
  if (const std::optional<MissingCell>& missing = predictable.first_missing) {
    throw_input_error("'{}' is missing in row {}, {}", missing->name, missing->row_number, reason);
  }
}

Table expand_to_all_rows(const Table& predicted, const std::vector<std::size_t>& row_indices,
                         std::size_t rows) {
  Table table;
  for (const std::string& name : predicted.names()) {
    const Array<double>& known = predicted[name].values();
    Vector values(rows, not_a_number);
    for (std::size_t i = 0; i < row_indices.size(); ++i) values[row_indices[i]] = known[i];
    table.add(name, std::move(values));
  }
  return table;
}

// The columns of a series' own values that are among those `available`.
std::vector<std::string> list_response_columns(const Estimator& estimator,
                                               std::span<const std::string> available) {
  const auto* series = dynamic_cast<const SeriesEstimator*>(&estimator);
  if (series == nullptr) return {};
  const std::vector<std::string> regressors = estimator.list_predictor_columns();
  std::vector<std::string> names = series->formula().get_response().value().list_columns();
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(available, name) == 0 || std::ranges::count(regressors, name) > 0;
  });
  return names;
}

void reject_new_responses(const Estimator& estimator, const Table& data) {
  for (const std::string& name : list_response_columns(estimator, data.names())) {
    for (std::size_t row = 0; row < data.rows(); ++row) {
      if (data[name].is_missing(row)) continue;
      throw_input_error(
          "forecasts start where the fitted series ends, and would ignore the new values of '{}'; "
          "leave that column out, give the later rows to with_data, or fit again",
          name);
    }
  }
}

const Result::State& get_checked_state(const Result& result, const PredictOptions& options) {
  const Result::State& state = require_usable_state(result, "predict");
  check_predict_options(options);
  if (options.horizon && state.estimator->has_independent_rows()) {
    throw_input_error("horizon applies only to a model of a time series");
  }
  return state;
}

}  // namespace

Options options_of(PredictOptions& options) {
  return {{"quantiles", &options.quantiles, "Probabilities whose quantiles are added"},
          {"interval", &options.interval, "Add an interval: confidence, prediction or plugin"},
          {"level", &options.level, "The interval's coverage"},
          {"lower_tail_means", &options.lower_tail_means,
           "Add the conditional mean of the lower tail at these probabilities"},
          {"upper_tail_means", &options.upper_tail_means,
           "Add the conditional mean of the upper tail at these probabilities"},
          {"zero_probability", &options.zero_probability, "Add the probability of exactly zero"},
          {"draws", &options.draws, "Add this many random draws for each row"},
          {"conditional", &options.conditional,
           "Add the means given each choice, or predict given the instruments"},
          {"horizon", &options.horizon, "For a time series: how many steps ahead"},
          {"seed", &options.seed, "Seed of the draws"},
          {"threads", &options.execution.threads, "Threads; by default, all cores"}};
}

std::vector<std::string> columns_for(const Result& result, std::span<const std::string> available) {
  const Estimator& estimator = *result.state().estimator;
  const std::vector<std::string> required_names = estimator.list_centre_columns();
  std::vector<std::string> names = estimator.list_predictor_columns();
  std::erase_if(names, [&](const std::string& name) {
    const auto is_match = [&](const std::string& other) { return are_equivalent(other, name); };
    return std::ranges::count(required_names, name) == 0 &&
           std::ranges::none_of(available, is_match);
  });
  for (const std::string& name : list_response_columns(estimator, available)) names.push_back(name);
  return names;
}

Table predict(const Result& result, const Table& data, const PredictOptions& options) {
  const Result::State& state = get_checked_state(result, options);
  const Estimator& estimator = *state.estimator;
  reject_new_responses(estimator, data);
  const Table rows =
      select_required_columns(state, data,
                              needs_full_distribution(options) ? estimator.list_predictor_columns()
                                                               : estimator.list_centre_columns());
  const PredictableRows predictable = find_predictable_rows(estimator, rows);
  if (result.is_series()) require_all_rows(predictable, "and a series cannot have a gap");

  const auto& complete = predictable.indices;
  const Table predicted = estimator.predict(complete ? rows.take(*complete) : rows, state.fit,
                                            state.covariance, options);
  return complete ? expand_to_all_rows(predicted, *complete, rows.rows()) : predicted;
}

Table predict(const Result& result, const PredictOptions& options) {
  const Result::State& state = get_checked_state(result, options);
  const Estimator& estimator = *state.estimator;
  if (estimator.has_independent_rows()) {
    const bool has_single_distribution =
        !result.has_data() && estimator.list_predictor_columns().empty();
    return predict(result, has_single_distribution ? Table() : result.data(), options);
  }
  PredictOptions forecast_options = options;
  forecast_options.horizon = options.horizon.value_or(1);
  return estimator.predict(Table(), state.fit, state.covariance, forecast_options);
}

Distribution fitted_law(const Result& result, const Table& data) {
  const Result::State& state = require_usable_state(result, "give its distribution");
  const std::vector<std::string> names = state.estimator->list_predictor_columns();
  const bool uses_own_rows = !names.empty() && data.names().empty() && data.rows() == 0;
  const Table rows = select_required_columns(state, uses_own_rows ? result.data() : data, names);
  require_all_rows(find_predictable_rows(*state.estimator, rows),
                   "so that row has no distribution");
  state.estimator->check_estimability(rows, state.fit);
  return state.estimator->predict_distributions(rows, state.fit.get_values());
}

}  // namespace skewfit
