#include "report/series_plots.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "numeric/special.hpp"
#include "report/plot_layout.hpp"
#include "skewfit/series.hpp"

namespace skewfit {
namespace {

// The x coordinate of each observation: its index value if that is numeric, and otherwise its row
// number.
struct TimeAxis {
  explicit TimeAxis(const Table& days) : x(copy_column_values(days, "row")), axis{"row"} {
    if (!days.has("index")) return;
    const Column& index = days["index"];
    axis.label = "time";
    if (!index.is_factor()) {
      x = copy_column_values(days, "index");
      return;
    }
    for (const double fraction : {0.1, 0.5, 0.9}) {
      const auto day = static_cast<std::size_t>(fraction * static_cast<double>(x.size()));
      axis.ticks.push_back(x[day]);
      axis.tick_labels.push_back(index.levels()[index.codes()[day]]);
    }
  }

  Vector x;
  Axis axis;
};

const Table& get_named_table(const Result& result, std::string_view name) {
  for (const auto& [table_name, table] : result.tables()) {
    if (table_name == name) return table;
  }
  throw_input_error("the fit has no table of {}", name);
}

}  // namespace

Plot make_series_plot(const Table& days, const std::string& response) {
  const TimeAxis time(days);
  return finalise_plot(
      {.name = "series",
       .title = "The series and its one-step fit",
       .caption = "Each fitted value is the mean given the values before it.",
       .x = time.axis,
       .y = {response},
       .layers = {make_trace_layer("observed", time.x, days["observed"].values(), grey),
                  make_trace_layer("fitted", time.x, days["mean"].values(), blue)}});
}

Plot make_volatility_plot(const Table& days) {
  const TimeAxis time(days);
  return finalise_plot(
      {.name = "volatility",
       .title = "Volatility",
       .caption = "The standard deviation of each value, given those before it.",
       .x = time.axis,
       .y = {"volatility"},
       .layers = {make_trace_layer("", time.x, days["volatility"].values(), blue)}});
}

Plot make_risk_plot(const Table& days, ConstSpan var_forecasts, double level,
                    const std::string& response) {
  const TimeAxis time(days);
  const ConstSpan observed = days["observed"].values();
  Vector breach_times;
  Vector breaches;
  double forecast_count = 0;
  for (std::size_t t = 0; t < observed.size(); ++t) {
    forecast_count += std::isnan(var_forecasts[t]) ? 0 : 1;
    if (level < 0.5 ? observed[t] < var_forecasts[t] : observed[t] > var_forecasts[t]) {
      breach_times.push_back(time.x[t]);
      breaches.push_back(observed[t]);
    }
  }
  return finalise_plot(
      {.name = "risk",
       .title = fmt::format("{:g}% value at risk and its breaches", 100 * level),
       .caption = fmt::format("Breaches: {}, against {:.1f} expected. They should not cluster.",
                              breaches.size(), forecast_count * std::min(level, 1 - level)),
       .x = time.axis,
       .y = {response},
       .layers = {make_trace_layer("observed", time.x, observed, grey),
                  make_trace_layer("value at risk", time.x, var_forecasts, blue),
                  make_point_layer("breach", breach_times, breaches, vermilion)}});
}

Plot make_risk_plot(const Result& result, const Distribution& distributions,
                    const std::string& response) {
  constexpr double level = 0.01;
  const Table days = fitted_series(result);
  Vector var_forecasts(days.rows());
  distributions.quantile(Vector{level}, Tail::lower, Scale::plain, var_forecasts);
  Plot plot = make_risk_plot(days, var_forecasts, level, response);
  plot.caption += " These forecasts are in-sample; use a backtest for an out-of-sample check.";
  return plot;
}

Plot make_autocorrelation_plot(const Result& result) {
  const Table& table = get_named_table(result, "autocorrelations");
  const Vector lags = copy_column_values(table, "lag");
  const double limit = normal_quantile(0.975) / std::sqrt(result.n());
  const double end = static_cast<double>(lags.size()) + 0.5;
  Plot plot{.name = "autocorrelations",
            .title = "Autocorrelations of the residuals",
            .caption = "If no dependence is left, about 19 in 20 stay within the band.",
            .x = {"lag"},
            .y = {"autocorrelation"},
            .layers = {make_band_layer("95% band", {0.5, end}, {-limit, -limit}, {limit, limit}),
                       make_bar_layer("residuals", lags, copy_column_values(table, "residuals"),
                                      0.5, blue)}};
  if (table.has("squares")) {
    plot.layers.push_back(
        make_point_layer("their squares", lags, table["squares"].values(), vermilion));
  }
  return finalise_plot(std::move(plot));
}

Plot make_curve_plot(const Result& result, ConstSpan y, std::size_t linear_lag,
                     std::size_t curve_lag) {
  const double beta = result.estimates().front().value;
  Vector lagged;
  Vector partial;
  for (std::size_t t = std::max(linear_lag, curve_lag); t < y.size(); ++t) {
    lagged.push_back(y[t - curve_lag]);
    partial.push_back(y[t] - beta * y[t - linear_lag]);
  }
  const Table& curve = get_named_table(result, "curve");
  const Vector x = copy_column_values(curve, "x");
  return finalise_plot(
      {.name = "curve",
       .title = "The fitted autoregression curve",
       .caption = "Partial residuals against the lagged value. The curve is the "
                  "parametric start after its nonparametric adjustment.",
       .x = {fmt::format("y[t-{}]", curve_lag)},
       .y = {fmt::format("y[t] - beta y[t-{}]", linear_lag)},
       .layers = {make_point_layer("observed", lagged, partial),
                  make_line_layer("fitted curve", x, copy_column_values(curve, "f")),
                  make_line_layer("guess", x, copy_column_values(curve, "guess"), 1)}});
}

}  // namespace skewfit
