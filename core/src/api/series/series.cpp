#include "skewfit/series.hpp"

#include <cmath>

#include "api/series/series_rows.hpp"
#include "base/input_error.hpp"
#include "formula/column_types.hpp"
#include "models/ar_garch/ar_garch_estimator.hpp"
#include "models/partially_linear/partially_linear_estimator.hpp"
#include "models/series/forecast.hpp"
#include "study/series/rolling_forecasts.hpp"

namespace skewfit {
namespace {

Options append_series_options(Options specific, SeriesOptions& options) {
  specific.push_back({"index", &options.index, "A column of dates or times, which must increase"});
  specific.push_back(
      {"ljung_box_lags", &options.ljung_box_lags, "Autocorrelations to show and test"});
  for (const Option& option : options_of(static_cast<ModelOptions&>(options)))
    specific.push_back(option);
  return specific;
}

template <class ArGarchOptions>
Result fit_ar_garch(const Table& data, const std::string& formula, const ArGarchOptions& options) {
  const Lags lags = ArGarchEstimator::parse_lags(options);
  SeriesRows series(data, formula, options);
  auto estimator = ArGarchEstimator::from_data(options.family, series.formula, lags, options,
                                               series.model_frame.rows);
  return build_result(std::move(estimator), std::move(series.model_frame), options);
}

const SeriesEstimator& require_series_model(const Result& result, std::string_view action) {
  const auto* model =
      dynamic_cast<const SeriesEstimator*>(require_usable_state(result, action).estimator.get());
  if (model == nullptr) throw_input_error("only a model of a time series can {}", action);
  return *model;
}

}  // namespace

Options options_of(ArOptions& options) {
  return append_series_options({{"family", &options.family, "The distribution of the innovations"},
                                {"ar", &options.ar, "The number of lagged errors"}},
                               options);
}

Options options_of(GarchOptions& options) {
  return append_series_options(
      {{"family", &options.family, "The distribution of the innovations"},
       {"order", &options.order, "The number of lagged squares, and of lagged variances"},
       {"gjr", &options.gjr,
        "Add GJR terms: an asymmetric response of the variance to negative innovations"},
       {"ar", &options.ar, "The number of lagged errors in the mean"}},
      options);
}

Options options_of(PartiallyLinearOptions& options) {
  return append_series_options(
      {{"family", &options.family, "The distribution of the innovations"},
       {"innovations", &options.innovations, "independent or ar1"},
       {"guess", &options.guess, "constant, linear, poly(k), exp, expar, or an expression in x"},
       {"guess_start", &options.guess_start,
        "Starting values of the parameters of guess; by default 1"},
       {"adjust", &options.adjust, "The kernel adjustment: additive, multiplicative or none"},
       {"bandwidth", &options.bandwidth, "The kernel bandwidth; by default, cross-validated"},
       {"linear_lag", &options.linear_lag, "The lag that beta multiplies"},
       {"curve_lag", &options.curve_lag, "The lag of the nonlinear term"},
       {"algorithm", &options.algorithm, "newton, or em with no penalty on the slant"}},
      options);
}

Options options_of(RiskOptions& options) {
  return {
      {"levels", &options.levels, "Probabilities: below 0.5 for the lower tail, else the upper"},
      {"horizon", &options.horizon, "How many steps ahead"},
      {"paths", &options.paths, "Simulated paths for steps after the first"},
      {"seed", &options.seed, "Seed of the paths"},
      {"threads", &options.execution.threads, "Threads; by default, all cores"}};
}

Result ar_regression(const Table& data, const std::string& formula, const ArOptions& options) {
  return fit_ar_garch(data, formula, options);
}

Result garch(const Table& data, const std::string& formula, const GarchOptions& options) {
  return fit_ar_garch(data, formula, options);
}

Result partially_linear_ar(const Table& data, const std::string& series,
                           const PartiallyLinearOptions& options) {
  SeriesRows rows(data, series, options);
  auto estimator =
      PartiallyLinearEstimator::from_data(rows.formula, options, rows.model_frame.rows);
  return build_result(std::move(estimator), std::move(rows.model_frame), options);
}

Table fitted_series(const Result& result) {
  const SeriesEstimator& model = require_series_model(result, "give a fitted series");
  const Table& rows = result.get_rows();
  const FilteredSeries filtered = model.filter_series(rows, result.state().fit);
  const Moments noise = model.family().moments(filtered.noise);
  const std::size_t count = filtered.y.size();
  Vector mean(count);
  Vector volatility(count);
  Vector standardised(count);
  for (std::size_t t = 0; t < count; ++t) {
    mean[t] = filtered.centre[t] + filtered.spread[t] * noise.mean;
    volatility[t] = filtered.spread[t] * std::sqrt(noise.variance);
    standardised[t] = (filtered.y[t] - mean[t]) / volatility[t];
  }
  return make_row_label_table(rows, model.index(), rows.rows() - count, count)
      .add("observed", filtered.y)
      .add("mean", std::move(mean))
      .add("volatility", std::move(volatility))
      .add("standardised", std::move(standardised));
}

Table risk(const Result& result, const Table& future, const RiskOptions& options) {
  const SeriesEstimator& model = require_series_model(result, "forecast risk");
  const std::vector<std::string> columns = model.list_predictor_columns();
  const std::size_t steps = resolve_horizon(options.horizon, future, !columns.empty());
  const Table conformed = conform_columns(future, result.state().selection.column_types);
  RequiredValues predictors;
  require_predictors(model.formula(), predictors);
  const Table rows =
      columns.empty()
          ? Table()
          : build_model_frame(conformed, columns, predictors, {}, MissingValuePolicy::reject).rows;
  return make_risk_table(*model.make_process(result.state().fit, rows, steps), options);
}

}  // namespace skewfit
