#include "study/series/rolling_forecasts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/checked_count.hpp"
#include "base/input_error.hpp"
#include "base/parallel.hpp"
#include "formula/levels.hpp"
#include "models/series/forecast.hpp"

namespace skewfit {
namespace {

constexpr std::size_t refits_per_block = 25;
constexpr int min_window_rows = 50;

std::vector<std::size_t> make_index_range(std::size_t first, std::size_t count) {
  std::vector<std::size_t> positions(count);
  std::iota(positions.begin(), positions.end(), first);
  return positions;
}

struct DailyForecast {
  Status status = Status::failed;  // of the latest refit
  double mean = not_a_number;
  double volatility = not_a_number;
  double probability = not_a_number;
  std::vector<TailRisk> risks;
};

struct WindowFit {
  std::shared_ptr<const ArGarchEstimator> model;
  Status status = Status::failed;
  Vector estimates;
};

class RollingForecaster {
 public:
  RollingForecaster(const ArGarchEstimator& model, const Table& rows,
                    const BacktestOptions& options)
      : model_(model),
        rows_(rows.select(model.formula().list_columns())),
        options_(options),
        y_(model.read_response(rows)) {}

  const Array<double>& y() const { return y_; }

  // After an unusable refit, the block's last usable fit remains current. A day with a factor level
  // unknown to the current fit gets no forecast, and triggers a refit on the next day.
  void forecast_block(std::size_t first, std::span<DailyForecast> days) const {
    WindowFit current;
    Status status = Status::failed;
    bool is_outdated = false;
    for (std::size_t i = 0; i < days.size(); ++i) {
      const std::size_t row = first + i;
      const std::size_t size = options_.expanding ? row : options_.window;
      const Table past = rows_.take(make_index_range(row - size, size));
      if (i % options_.refit_every == 0 || is_outdated) {
        WindowFit latest = fit_window(past, current);
        status = latest.status;
        if (is_usable(status) || is_outdated) current = std::move(latest);
      }
      days[i] = {.status = status, .risks = std::vector<TailRisk>(options_.levels.size())};
      if (!is_usable(current.status)) {
        is_outdated = false;
        continue;
      }
      is_outdated = !current.model->has_levels_of(rows_.take(make_index_range(row, 1)));
      if (is_outdated) {
        days[i].status = Status::failed;
      } else {
        forecast_day(past, current, row, days[i]);
      }
    }
  }

 private:
  // Levels, knots and polynomials are recomputed from each window.
  WindowFit fit_window(const Table& past, const WindowFit& previous) const try {
    auto model = ArGarchEstimator::from_data(
        options_.family, model_.formula(), ArGarchEstimator::parse_lags(options_), options_, past);
    const bool has_warm_start =
        is_usable(previous.status) && previous.model->get_terms() == model->get_terms();
    const Fit fit = model->fit(
        past, {.warm_start = has_warm_start ? ConstSpan(previous.estimates) : ConstSpan(),
               .execution = serial_});
    return {std::move(model), fit.status, fit.get_values()};
  } catch (const InputError& error) {
    throw_input_error("in the window of rows {} to {}, {}", past.row_number(0),
                      past.row_number(past.rows() - 1), error.what());
  }

  void forecast_day(const Table& past, const WindowFit& fit, std::size_t row,
                    DailyForecast& day) const {
    const auto process =
        fit.model->make_process_after(past, fit.estimates, rows_.take(make_index_range(row, 1)), 1);
    const Distribution distribution = process->predict_next().make_distributions(serial_);
    day.mean = distribution.property("mean")[0];
    day.volatility = distribution.property("sd")[0];
    distribution.probability({&y_[row], 1}, Tail::lower, Scale::plain, {&day.probability, 1});
    for (std::size_t k = 0; k < day.risks.size(); ++k) {
      day.risks[k] = compute_risk_at_level(distribution, options_.levels[k]);
    }
  }

  const ArGarchEstimator& model_;
  Table rows_;
  const BacktestOptions& options_;
  Array<double> y_;
  Execution serial_{.threads = 1};
};

void add_days(const std::vector<DailyForecast>& days, ConstSpan observed, ConstSpan levels,
              Table& table) {
  const auto add = [&](std::string name, const auto& get_value) {
    Vector values(days.size());
    for (std::size_t i = 0; i < days.size(); ++i) values[i] = get_value(i);
    table.add(std::move(name), std::move(values));
  };
  std::vector<std::int32_t> codes;
  codes.reserve(days.size());
  for (const DailyForecast& day : days) codes.push_back(static_cast<std::int32_t>(day.status));
  std::vector<std::string> status_names;
  for (const Status status :
       {Status::converged, Status::boundary, Status::degenerate, Status::failed}) {
    status_names.emplace_back(name_of(status));
  }
  table.add("status", Column::factor(std::move(codes), std::move(status_names)));
  add("observed", [&](std::size_t i) { return observed[i]; });
  add("mean", [&](std::size_t i) { return days[i].mean; });
  add("volatility", [&](std::size_t i) { return days[i].volatility; });
  add("probability", [&](std::size_t i) { return days[i].probability; });
  for (std::size_t k = 0; k < levels.size(); ++k) {
    add(format_level_column("var", levels[k]), [&](std::size_t i) { return days[i].risks[k].var; });
    add(format_level_column("es", levels[k]), [&](std::size_t i) { return days[i].risks[k].es; });
    add(format_level_column("breach", levels[k]), [&](std::size_t i) {
      const double beyond = (levels[k] < 0.5 ? -1 : 1) * (observed[i] - days[i].risks[k].var);
      return std::isnan(beyond) ? beyond : static_cast<double>(beyond > 0);
    });
  }
}

}  // namespace

std::string format_level_column(std::string_view kind, double level) {
  return fmt::format("{}_{}", kind, level);
}

Table make_row_label_table(const Table& rows, const std::string& index, std::size_t first,
                           std::size_t count) {
  Vector numbers(count);
  for (std::size_t i = 0; i < count; ++i) {
    numbers[i] = static_cast<double>(rows.row_number(first + i));
  }
  Table table;
  table.add("row", std::move(numbers));
  if (index.empty()) return table;
  // Dates are formatted together, so that all parts of a backtest show them alike.
  const Column labels =
      rows[index].is_date() ? notation::as_factor(rows[index], index) : rows[index];
  table.add("index", labels.take(make_index_range(first, count)).owned());
  return table;
}

Table compute_rolling_forecasts(const ArGarchEstimator& model, const Table& rows,
                                const BacktestOptions& options, std::size_t part,
                                std::size_t parts) {
  constexpr int max_int = std::numeric_limits<int>::max();
  check_risk_levels(options.levels);
  const std::size_t window = check_count("window", options.window, min_window_rows, max_int);
  if (window >= rows.rows()) {
    throw_input_error("a window of {} rows leaves none of the {} to forecast", window, rows.rows());
  }
  const auto possible = static_cast<int>(std::min<std::size_t>(rows.rows() - window, max_int));
  const std::size_t all_days = check_count("days", options.days.value_or(possible), 1, possible);
  const std::size_t block =
      refits_per_block * check_count("refit_every", options.refit_every, 1, max_int);
  if (part >= parts || parts > max_int) {
    throw_input_error("there is no part {} of {}, counting from 0", part, parts);
  }

  const std::size_t blocks = (all_days + block - 1) / block;
  const auto get_first_day = [&](std::size_t p) {
    return std::min(all_days, blocks * p / parts * block);
  };
  const std::size_t first = rows.rows() - all_days + get_first_day(part);
  std::vector<DailyForecast> days(get_first_day(part + 1) - get_first_day(part));
  const RollingForecaster forecaster(model, rows, options);
  parallel_for((days.size() + block - 1) / block, options.execution,
               [&](std::size_t b) {
                 const std::size_t done = b * block;
                 forecaster.forecast_block(
                     first + done,
                     std::span(days).subspan(done, std::min(block, days.size() - done)));
               },
               "backtest");

  Table table = make_row_label_table(rows, model.index(), first, days.size());
  add_days(days, ConstSpan(forecaster.y()).subspan(first), options.levels, table);
  return table;
}

}  // namespace skewfit
