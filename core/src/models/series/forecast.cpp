#include "models/series/forecast.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "base/parallel.hpp"
#include "inference/prediction.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::size_t max_step_count = 5000;
constexpr std::size_t max_level_count = 100;
constexpr double max_simulated_values = 1e8;

std::size_t get_default_path_count(std::size_t steps) {
  return std::clamp<std::size_t>(10'000'000 / steps, 10'000, 100'000);
}

Distribution make_noise_distribution(const ForecastProcess& process, const Execution& execution) {
  LocationScaleSeries next = process.predict_next();
  next.centre = {0};
  next.spread = {1};
  return next.make_distributions(execution);
}

Matrix simulate_paths(const ForecastProcess& process, std::size_t paths, std::uint64_t seed,
                      const Execution& execution) {
  Matrix values(process.get_step_count(), paths);
  const Distribution noise = make_noise_distribution(process, execution);
  for (std::size_t step = 0; step < values.rows(); ++step)
    noise.sample(seed, values.row(step), step);
  process.propagate_paths(values);
  for (std::size_t step = 0; step < values.rows(); ++step) {
    const auto overflow_count =
        std::ranges::count_if(values.row(step), [](double y) { return !std::isfinite(y); });
    if (overflow_count == 0) continue;
    throw_input_error(
        "the fitted model is explosive: {} of {} simulated paths overflow at step {}; use a "
        "shorter horizon",
        overflow_count, paths, step + 1);
  }
  return values;
}

// Simulated values. Each tail query reorders them in place.
class SimulatedSample {
 public:
  explicit SimulatedSample(ConstSpan values) : values_(values.begin(), values.end()) {}

  double mean() const { return arrays::sum(values_) / size(); }
  double sd() const { return std::sqrt(arrays::sum_of_squares(values_, mean()) / (size() - 1)); }

  // The quantile and the mean of the fraction p of the values in the tail `end`.
  TailRisk compute_tail_risk(double p, Tail end) {
    const auto count = static_cast<std::size_t>(std::clamp(std::round(p * size()), 1.0, size()));
    const std::size_t quantile_index = end == Tail::lower ? count - 1 : values_.size() - count;
    std::ranges::nth_element(values_,
                             values_.begin() + static_cast<std::ptrdiff_t>(quantile_index));
    const ConstSpan all = values_;
    return {all[quantile_index],
            arrays::sum(end == Tail::lower ? all.first(count) : all.last(count)) /
                static_cast<double>(count)};
  }
  TailRisk risk(double level) {
    return level < 0.5 ? compute_tail_risk(level, Tail::lower)
                       : compute_tail_risk(1 - level, Tail::upper);
  }

 private:
  double size() const { return static_cast<double>(values_.size()); }

  Vector values_;
};

// If a moment is not finite at the first step, it is not finite at later steps, whatever its
// simulated value.
double propagate_nonfinite(double first, double simulated) {
  return std::isfinite(first) ? simulated : first;
}

}  // namespace

std::size_t resolve_horizon(std::optional<int> horizon, const Table& future, bool needs_rows) {
  if (horizon && *horizon < 1) throw_input_error("horizon is {}, but must be at least 1", *horizon);
  const std::size_t steps = horizon ? *horizon : std::max<std::size_t>(future.rows(), 1);
  if (steps > max_step_count)
    throw_input_error("{} steps ahead are past the limit of {}", steps, max_step_count);
  if ((needs_rows || future.rows() > 1) && future.rows() != steps) {
    throw_input_error(
        "new data must have the regressors' values for each of the {} steps ahead, but {} rows "
        "were given",
        steps, future.rows());
  }
  return steps;
}

Vector simulate_path(const ForecastProcess& process, const RandomKey& key) {
  Matrix path(process.get_step_count(), 1);
  make_noise_distribution(process, {.threads = 1}).sample(key.seed, path.entries(), key.replicate);
  process.propagate_paths(path);
  if (std::isnan(arrays::finite_range(path.entries()).low)) {
    throw_input_error("the fitted model is explosive, so a series cannot be simulated from it");
  }
  return {path.entries().begin(), path.entries().end()};
}

Table make_forecast_table(const ForecastProcess& process, ConstSpan width_factors,
                          const PredictOptions& options) {
  if (options.interval == "confidence") {
    throw_input_error("a forecast has no confidence interval; use interval = 'prediction'");
  }
  PredictOptions exact = options;
  if (!exact.interval.empty()) exact.interval = "plugin";
  const Distribution distribution = process.predict_next().make_distributions(options.execution);
  const Table first = make_prediction_table(distribution, Centre(distribution, 1), {}, exact)
                          .add("sd", distribution.property("sd"));

  const std::size_t steps = process.get_step_count();
  std::vector<Vector> columns;
  for (const Column& column : first.columns()) columns.emplace_back(steps, column.values()[0]);
  const bool has_mean = first.has("mean");
  const auto spread = has_mean ? process.compute_moments() : std::nullopt;
  if (steps > 1 && (!spread || needs_full_distribution(options))) {
    const Matrix paths =
        simulate_paths(process, get_default_path_count(steps), options.seed, options.execution);
    parallel_for(steps, options.execution, [&](std::size_t step) {
      auto column = columns.begin();
      const auto put = [&](double value) {
        if (step > 0) (*column)[step] = propagate_nonfinite(column->front(), value);
        ++column;
      };
      SimulatedSample sample(paths.row(step));
      put(has_mean ? sample.mean() : sample.risk(0.5).var);
      if (!options.interval.empty()) {
        for (const Tail end : {Tail::lower, Tail::upper}) {
          put(sample.compute_tail_risk((1 - options.level) / 2, end).var);
        }
      }
      for (const double p : options.quantiles) put(sample.risk(p).var);
      for (const double p : options.lower_tail_means)
        put(sample.compute_tail_risk(p, Tail::lower).es);
      for (const double p : options.upper_tail_means)
        put(sample.compute_tail_risk(p, Tail::upper).es);
      if (options.zero_probability) put(0);
      column += options.draws;
      put(sample.sd());
    });
    // Each column of draws is one path, from its first step on.
    for (int draw = 0; draw < options.draws; ++draw) {
      Vector& column = columns[columns.size() - 1 - options.draws + draw];
      for (std::size_t step = 0; step < steps; ++step) column[step] = paths(step, draw);
    }
  }
  if (spread) {
    columns.front() = spread->mean;
    columns.back() = spread->sd;
  }
  for (std::size_t step = 0; step < width_factors.size(); ++step) {
    for (const std::size_t limit : {1, 2}) {
      columns[limit][step] = std::lerp(columns[0][step], columns[limit][step], width_factors[step]);
    }
  }

  Table table;
  for (std::size_t c = 0; c < columns.size(); ++c)
    table.add(first.names()[c], std::move(columns[c]));
  if (!needs_full_distribution(options)) return table.select({&first.names().front(), 1});
  Vector numbers(steps);
  for (std::size_t step = 0; step < steps; ++step) numbers[step] = static_cast<double>(step + 1);
  return table.add("step", std::move(numbers));
}

void check_risk_levels(ConstSpan levels) {
  if (levels.empty() || levels.size() > max_level_count) {
    throw_input_error("levels must have from 1 to {} probabilities", max_level_count);
  }
  for (const double level : levels) {
    if (!(level > 0 && level < 1))
      throw_input_error("levels has {}, but must lie between 0 and 1", level);
    if (std::ranges::count(levels, level) > 1) throw_input_error("levels has {} twice", level);
  }
}

TailRisk compute_risk_at_level(const Distribution& distribution, double level) {
  const Tail end = level < 0.5 ? Tail::lower : Tail::upper;
  const double tail_probability = std::min(level, 1 - level);
  TailRisk risk;
  distribution.quantile({&tail_probability, 1}, end, Scale::plain, {&risk.var, 1});
  distribution.tail_mean({&tail_probability, 1}, end, {&risk.es, 1});
  return risk;
}

Table make_risk_table(const ForecastProcess& process, const RiskOptions& options) {
  check_risk_levels(options.levels);
  const std::size_t steps = process.get_step_count();
  const double paths = options.paths.value_or(static_cast<int>(get_default_path_count(steps)));
  Matrix values;
  Matrix totals;
  if (steps > 1) {
    if (paths * static_cast<double>(steps) > max_simulated_values) {
      throw_input_error("{} paths of {} steps are past the limit of {:.0f} values", paths, steps,
                        max_simulated_values);
    }
    for (const double level : options.levels) {
      const double min_path_count = std::round(10 / std::min(level, 1 - level));
      if (paths < min_path_count)
        throw_input_error("the level {} needs paths = {:.0f} or more", level, min_path_count);
    }
    totals = values =
        simulate_paths(process, static_cast<std::size_t>(paths), options.seed, options.execution);
    for (std::size_t step = 1; step < steps; ++step) {
      arrays::add_multiple(1, totals.row(step - 1), totals.row(step));
    }
  }

  const Distribution distribution = process.predict_next().make_distributions(options.execution);
  const double mean = distribution.property("mean")[0];
  const double sd = distribution.property("sd")[0];
  const auto spread = process.compute_moments();
  constexpr std::array names{"step", "level", "mean",      "volatility",
                             "var",  "es",    "total_var", "total_es"};
  std::array<Vector, names.size()> columns;
  const auto add_row = [&](const std::array<double, names.size()>& row) {
    for (std::size_t c = 0; c < row.size(); ++c) columns[c].push_back(row[c]);
  };
  std::vector<TailRisk> first;
  for (const double level : options.levels) {
    const auto [var, es] = first.emplace_back(compute_risk_at_level(distribution, level));
    add_row({1, level, mean, sd, var, es, var, es});
  }
  for (std::size_t step = 1; step < steps; ++step) {
    SimulatedSample step_sample(values.row(step));
    SimulatedSample total(totals.row(step));
    for (std::size_t i = 0; i < first.size(); ++i) {
      const double level = options.levels[i];
      const TailRisk step_risk = step_sample.risk(level);
      const TailRisk summed = total.risk(level);
      add_row({static_cast<double>(step + 1), level,
               propagate_nonfinite(mean, spread ? spread->mean[step] : step_sample.mean()),
               propagate_nonfinite(sd, spread ? spread->sd[step] : step_sample.sd()), step_risk.var,
               propagate_nonfinite(first[i].es, step_risk.es), summed.var,
               propagate_nonfinite(first[i].es, summed.es)});
    }
  }
  Table table;
  for (std::size_t c = 0; c < names.size(); ++c) table.add(names[c], std::move(columns[c]));
  return table;
}

}  // namespace skewfit
