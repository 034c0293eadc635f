#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/input_error.hpp"
#include "base/parallel.hpp"
#include "inference/bootstrap.hpp"
#include "inference/profile_likelihood.hpp"
#include "inference/wald.hpp"
#include "skewfit/inference.hpp"

namespace skewfit {
namespace {

constexpr int max_profile_points = 10'000;

std::vector<std::size_t> find_estimate_indices(const Fit& fit,
                                               const std::vector<std::string>& names) {
  std::vector<std::size_t> positions(names.empty() ? fit.estimates.size() : names.size());
  std::iota(positions.begin(), positions.end(), 0);
  for (std::size_t i = 0; i < names.size(); ++i) positions[i] = fit.find_estimate(names[i]);
  return positions;
}

// The fit's own replicates, or new ones that respect its clusters.
Matrix get_bootstrap_replicates(const Result& result, const IntervalOptions& options) {
  const Result::State& state = result.state();
  if (state.draws.rows() > 0) return select_usable_draws(state.draws);
  if (state.errors.se == "newey-west") {
    throw_input_error(
        "the bootstrap assumes independent rows, but the errors are Newey-West; use method = "
        "'wald'");
  }
  const ErrorOptions errors{
      .se = state.estimator->has_independent_rows() ? "bootstrap" : "parametric",
      .cluster = state.errors.cluster,
      .replicates = options.replicates,
      .seed = options.seed};
  const Matrix draws = bootstrap_draws(result, errors, 0, options.replicates, options.execution);
  Matrix usable = select_usable_draws(draws);
  if (!has_enough_replicates(usable, draws)) {
    throw_input_error(
        "{} of {} bootstrap replicates did not converge or had an aliased term, as when a rare "
        "level is not drawn",
        draws.rows() - usable.rows(), draws.rows());
  }
  return usable;
}

// The range of the profile on the link scale: the interval at a tenth of the error rate 1 -
// `level`. An infinite end is replaced using the finite one.
Interval compute_profile_range(const ProfileLikelihood& profile, const ParameterEstimate& estimate,
                               double level) {
  const Interval wide = profile.compute_interval(1 - (1 - level) / 10);
  const double centre = apply_link(estimate.link, estimate.value);
  const double low = apply_link(estimate.link, wide.low);
  const double high = apply_link(estimate.link, wide.high);
  if (!std::isfinite(low) && !std::isfinite(high)) {
    throw_input_error(
        "'{}' is fixed, aliased or not identified, so it has no profile interval to evaluate",
        estimate.name);
  }
  return {std::isfinite(low) ? low : centre - 2 * (high - centre),
          std::isfinite(high) ? high : centre + 2 * (centre - low)};
}

}  // namespace

Options options_of(IntervalOptions& options) {
  return {{"method", &options.method, "wald, profile or bootstrap"},
          {"level", &options.level, "The intervals' coverage"},
          {"names", &options.names, "The estimates to give intervals for; by default, all"},
          {"replicates", &options.replicates, "Bootstrap replicates, unless the fit has its own"},
          {"seed", &options.seed, "Seed of the bootstrap"},
          {"threads", &options.execution.threads, "Threads; by default, all cores"}};
}

Table intervals(const Result& result, const IntervalOptions& options) {
  static const std::vector<std::string> methods{"wald", "profile", "bootstrap"};
  const Result::State& state = require_usable_state(result, "give intervals");
  const Fit& fit = state.fit;
  const bool has_curves = std::ranges::any_of(fit.estimates, [](const ParameterEstimate& estimate) {
    return estimate.confidence_curve != nullptr;
  });
  const std::string default_method = state.draws.rows() > 0 && !has_curves ? "bootstrap" : "wald";
  const std::string& method = methods[require_name_index(
      "method", options.method.empty() ? default_method : options.method, methods)];
  check_level(options.level);
  const std::vector<std::size_t> positions = find_estimate_indices(fit, options.names);

  std::vector<Interval> ends(positions.size(), {not_a_number, not_a_number});
  if (method == "profile") {
    const auto find = [&](std::size_t i) {
      ends[i] = ProfileLikelihood(result, positions[i]).compute_interval(options.level);
    };
    parallel_for(ends.size(), options.execution, find, "profile");
  } else if (method == "bootstrap") {
    const Matrix usable = get_bootstrap_replicates(result, options);
    for (std::size_t i = 0; i < ends.size(); ++i)
      ends[i] = compute_percentile_interval(fit, usable, positions[i], options.level);
  } else if (fit.regular) {
    for (std::size_t i = 0; i < ends.size(); ++i)
      ends[i] = compute_wald_interval(fit.estimates[positions[i]], options.level);
  }

  std::vector<std::string> names;
  Vector values;
  Vector lower;
  Vector upper;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    names.push_back(fit.estimates[positions[i]].name);
    values.push_back(fit.estimates[positions[i]].value);
    lower.push_back(ends[i].low);
    upper.push_back(ends[i].high);
  }
  return Table()
      .add("name", Column::text(names))
      .add("estimate", values)
      .add("lower", lower)
      .add("upper", upper);
}

Options options_of(ProfileOptions& options) {
  return {
      {"values", &options.values, "Where to evaluate the profile; by default, around the interval"},
      {"points", &options.points, "The number of evaluation points, if values is not given"},
      {"level", &options.level, "The coverage of the interval that the values span"},
      {"threads", &options.execution.threads, "Threads; by default, all cores"}};
}

Table profile(const Result& result, const std::string& name, const ProfileOptions& options) {
  check_level(options.level);
  if (options.points < 2 || options.points > max_profile_points) {
    throw_input_error("points is {}, but must be from 2 to {}", options.points, max_profile_points);
  }
  const std::size_t position = result.state().fit.find_estimate(name);
  const ParameterEstimate& estimate = result.state().fit.estimates[position];
  const ProfileLikelihood curve(result, position);
  Vector values = options.values;
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); }))
    throw_input_error("values must be numbers, not NaN");
  if (values.empty()) {
    const Interval span = compute_profile_range(curve, estimate, options.level);
    for (int i = 0; i < options.points; ++i) {
      const double index = std::lerp(span.low, span.high, i / (options.points - 1.0));
      values.push_back(std::clamp(apply_inverse_link(estimate.link, index), estimate.range.low,
                                  estimate.range.high));
    }
  }
  Vector logliks(values.size());
  Vector deviances(values.size());
  const auto evaluate = [&](std::size_t i) {
    logliks[i] = curve.compute_loglik(values[i]);
    deviances[i] = 2 * (result.loglik() - logliks[i]);
  };
  parallel_for(values.size(), options.execution, evaluate, "profile");
  return Table().add("value", values).add("loglik", logliks).add("deviance", deviances);
}

}  // namespace skewfit
