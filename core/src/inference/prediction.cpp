#include "inference/prediction.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "base/parallel.hpp"
#include "inference/delta_method.hpp"
#include "inference/predictive_quantile.hpp"
#include "inference/wald.hpp"

namespace skewfit {
namespace {

constexpr int max_draw_count = 10'000;
constexpr double max_drawn_values = 1e9;
// A smaller factor changes no coverage by 0.003 points, and is not worth computing the medians.
constexpr double min_widening_factor = 1.0001;

void check_probabilities(ConstSpan probabilities, std::string_view option) {
  for (const double probability : probabilities) {
    if (!(probability >= 0 && probability <= 1))
      throw_input_error("{} has {}, but must lie from 0 to 1", option, probability);
    if (std::ranges::count(probabilities, probability) > 1)
      throw_input_error("{} has {} twice", option, probability);
  }
}

Vector compute_quantiles(const Distribution& distributions, std::size_t rows, double p, Tail tail) {
  Vector values(rows);
  distributions.quantile({&p, 1}, tail, Scale::plain, values);
  return values;
}

Vector compute_confidence_limits(ConstSpan centre, const CentreError& error,
                                 ConstSpan critical_values, double sign) {
  Vector limits(centre.size());
  for (std::size_t i = 0; i < limits.size(); ++i) {
    const double margin = sign * critical_values[i] * error.std_error[i];
    limits[i] = error.is_relative ? centre[i] * std::exp(margin / centre[i]) : centre[i] + margin;
  }
  return limits;
}

// Each tail gets probability p. If the lower limit is an atom at zero, no value can fall below it,
// so the upper tail gets 2 p.
template <class Quantiles>
void add_limits(const Distribution& distributions, double p, const Quantiles& quantiles,
                Table& table) {
  const Vector zero_mass = distributions.property("zero_mass");
  const auto starts_at_atom = [&](double mass) { return p < 0.25 && mass >= p; };
  const auto atoms = std::ranges::count_if(zero_mass, starts_at_atom);
  Vector upper = quantiles(atoms > 0 ? 2 * p : p, Tail::upper);
  if (atoms > 0 && atoms < std::ssize(zero_mass)) {
    const Vector further = quantiles(p, Tail::upper);
    for (std::size_t i = 0; i < upper.size(); ++i) {
      if (!starts_at_atom(zero_mass[i])) upper[i] = further[i];
    }
  }
  table.add("lower", quantiles(p, Tail::lower)).add("upper", std::move(upper));
}

// The fitted scale is biased downwards and has estimation error. So the distance of each limit from
// the median is multiplied by the factor that is exact for normal errors.
Vector compute_prediction_limits(const Distribution& distributions,
                                 const EstimationError& estimation_error,
                                 const SmallSampleCorrection& correction, double p, Tail tail,
                                 const Execution& execution) {
  Vector limits = compute_predictive_quantiles(distributions, estimation_error, p, tail, execution);
  const double factor =
      correction.compute_critical_value(p) / SmallSampleCorrection().compute_critical_value(p);
  if (!(factor > min_widening_factor)) return limits;
  const Vector medians = compute_quantiles(distributions, limits.size(), 0.5, Tail::lower);
  for (std::size_t i = 0; i < limits.size(); ++i) {
    if (std::isnan(estimation_error.sd[i]) || (estimation_error.is_relative && medians[i] == 0))
      continue;
    limits[i] = estimation_error.is_relative ? medians[i] * std::pow(limits[i] / medians[i], factor)
                                             : std::lerp(medians[i], limits[i], factor);
  }
  return limits;
}

void add_interval(const Distribution& distributions, const CentreError& error,
                  const PredictOptions& options, Table& table) {
  const Array<double> centre = table.columns().front().values();
  const double p = (1 - options.level) / 2;
  if (options.interval == "plugin") {
    add_limits(
        distributions, p,
        [&](double probability, Tail tail) {
          return compute_quantiles(distributions, centre.size(), probability, tail);
        },
        table);
    return;
  }
  if (error.std_error.size() != centre.size()) {
    throw_input_error(
        "a {} interval needs standard errors, which this fit lacks; use interval = 'plugin', or "
        "fit with se = 'bootstrap'",
        options.interval);
  }
  table.add("std_error", error.std_error);
  if (options.interval == "confidence") {
    const Vector critical_values =
        error.df.empty()
            ? Vector(centre.size(), error.confidence_correction.compute_critical_value(p))
            : compute_critical_values(error.df, p, error.confidence_correction.se_multiplier);
    table.add("lower", compute_confidence_limits(centre, error, critical_values, -1));
    table.add("upper", compute_confidence_limits(centre, error, critical_values, 1));
    return;
  }
  EstimationError estimation_error{error.std_error, error.is_relative};
  for (std::size_t i = 0; i < centre.size(); ++i) {
    estimation_error.sd[i] /=
        error.residual_df_multiplier * (estimation_error.is_relative ? centre[i] : 1);
  }
  add_limits(
      distributions, p,
      [&](double probability, Tail tail) {
        return compute_prediction_limits(distributions, estimation_error,
                                         error.prediction_correction, probability, tail,
                                         options.execution);
      },
      table);
}

void add_tail_means(const Distribution& distributions, ConstSpan probabilities, Tail tail,
                    Table& table) {
  for (const double probability : probabilities) {
    Vector means(table.rows());
    distributions.tail_mean({&probability, 1}, tail, means);
    table.add(fmt::format("{}_tail_mean_{}", tail == Tail::lower ? "lower" : "upper", probability),
              std::move(means));
  }
}

void add_draws(const Distribution& distributions, const PredictOptions& options, Table& table) {
  if (static_cast<double>(table.rows()) * options.draws > max_drawn_values) {
    throw_input_error("{} draws for each of {} rows are past the limit of {:.0f} values",
                      options.draws, table.rows(), max_drawn_values);
  }
  for (int draw = 0; draw < options.draws; ++draw) {
    Vector values(table.rows());
    distributions.sample(options.seed, values, draw);
    table.add(fmt::format("draw_{}", draw + 1), std::move(values));
  }
}

}  // namespace

void check_predict_options(const PredictOptions& options) {
  static const std::vector<std::string> intervals{"confidence", "prediction", "plugin"};
  if (!options.interval.empty()) require_name_index("interval", options.interval, intervals);
  check_level(options.level);
  check_probabilities(options.quantiles, "quantiles");
  check_probabilities(options.lower_tail_means, "lower_tail_means");
  check_probabilities(options.upper_tail_means, "upper_tail_means");
  if (options.draws < 0 || options.draws > max_draw_count) {
    throw_input_error("draws is {}, but must be from 0 to {}", options.draws, max_draw_count);
  }
  if (options.horizon && *options.horizon < 1) {
    throw_input_error("horizon is {}, but must be at least 1", *options.horizon);
  }
  get_thread_count(options.execution);
}

bool needs_full_distribution(const PredictOptions& options) {
  return !options.quantiles.empty() || !options.lower_tail_means.empty() ||
         !options.upper_tail_means.empty() || options.zero_probability || options.draws > 0 ||
         options.interval == "prediction" || options.interval == "plugin" || options.conditional;
}

CentreError CentreError::from_fit(const Fit& fit) {
  return {.confidence_correction = compute_median_correction(fit),
          .prediction_correction = make_residual_df_correction(fit),
          .residual_df_multiplier = fit.residual_df_multiplier};
}

Centre::Centre(const Distribution& distributions, std::size_t rows)
    : name("mean"), values(distributions.property(name)) {
  if (!std::ranges::all_of(values, [](double mean) { return std::isfinite(mean); })) {
    name = "median";
    values = distributions.property(name);
  }
  if (values.size() == 1) values = Vector(rows, values[0]);
}

Table make_prediction_table(const Distribution& distributions, Centre centre,
                            const CentreError& error, const PredictOptions& options) {
  Table table;
  table.add(centre.name, std::move(centre.values));
  if (!options.interval.empty()) add_interval(distributions, error, options, table);
  for (const double p : options.quantiles) {
    table.add(fmt::format("quantile_{}", p),
              compute_quantiles(distributions, table.rows(), p, Tail::lower));
  }
  add_tail_means(distributions, options.lower_tail_means, Tail::lower, table);
  add_tail_means(distributions, options.upper_tail_means, Tail::upper, table);
  if (options.zero_probability) {
    Vector masses(table.rows());
    distributions.mass(Vector{0}, masses);
    table.add("zero_probability", std::move(masses));
  }
  add_draws(distributions, options, table);
  return table;
}

}  // namespace skewfit
