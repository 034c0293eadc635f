#include "inference/profile_likelihood.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "inference/small_sample_correction.hpp"
#include "inference/standard_errors.hpp"
#include "inference/wald.hpp"

namespace skewfit {
namespace {

constexpr int max_bracket_expansions = 12;
constexpr int max_root_iterations = 60;
constexpr double tolerance = 1e-6;  // on the root of the deviance

// A distance from the estimate, and by how much the root of the deviance there exceeds its limit.
struct ProfilePoint {
  double distance;
  double excess;
};

}  // namespace

// For least squares the deviance is n log(1 + t^2 r / n), where r is the ratio of the estimate's
// variance to the inverse information. A sandwich supplies r as in Rao and Scott (1984).
double compute_deviance_limit(const Result::State& state, std::size_t index, double level) {
  const Fit& fit = state.fit;
  SmallSampleCorrection reference = make_residual_df_correction(fit);
  if (!state.inverse_information.empty() && !std::isnan(fit.estimates[index].std_error)) {
    // A likelihood ratio already reflects the kurtosis for which quasi errors reduce their df.
    reference = {fit.estimates[index].std_error / state.inverse_information.get_std_error(index),
                 state.errors.se == "quasi" ? fit.residual_df : fit.estimates[index].df};
  }
  const double limit = square(reference.compute_critical_value((1 - level) / 2));
  return std::isinf(fit.residual_df)
             ? limit
             : fit.observation_count * std::log1p(limit / fit.observation_count);
}

ProfileLikelihood::ProfileLikelihood(const Result& result, std::size_t estimate)
    : state_(require_usable_state(result, "be profiled")),
      rows_(result.data()),
      estimate_index_(estimate),
      estimate_(state_.fit.estimates[estimate]),
      warm_start_(state_.fit.get_values()) {
  if (std::isnan(result.loglik())) throw_input_error("this estimator has no likelihood to profile");
  if (!state_.estimator->has_full_likelihood()) {
    throw_input_error("a profile would ignore the first stage; use 'wald' or 'bootstrap'");
  }
  if (!state_.fit.regular) {
    throw_input_error("the fit is not regular, so a profile gives no interval; use the bootstrap");
  }
  if (state_.estimator->has_sampling_weights() && state_.inverse_information.empty()) {
    throw_input_error(
        "with sampling_weights, a profile needs se = 'sandwich' to scale the likelihood ratio");
  }
  if (allows_dependence(state_.errors)) {
    throw_input_error(
        "a profile assumes independent rows, but the standard errors are {}; use 'wald' or "
        "'bootstrap'",
        state_.error_method);
  }
}

double ProfileLikelihood::compute_loglik(double value) const try {
  const Fit restricted =
      state_.estimator->fit(rows_, {.warm_start = warm_start_,
                                    .fixed_estimate = std::pair(estimate_index_, value),
                                    .execution = {.threads = 1}});
  return is_usable(restricted.status) || restricted.loglik == -infinity ? restricted.loglik
                                                                        : not_a_number;
} catch (const InputError&) {
  return -infinity;
}

double ProfileLikelihood::to_parameter_value(double index) const {
  if (estimate_.link == Link::reciprocal) index = std::max(index, 0.0);
  return std::clamp(apply_inverse_link(estimate_.link, index), estimate_.range.low,
                    estimate_.range.high);
}

// The root of the deviance is nearly linear in the index, so secant steps need few refits.
double ProfileLikelihood::find_endpoint(double direction, double z) const {
  const double centre = apply_link(estimate_.link, estimate_.value);
  if (!std::isfinite(centre)) return not_a_number;
  const double slope = compute_inverse_link_derivative(estimate_.link, estimate_.value);
  const double link_direction = slope < 0 ? -direction : direction;
  const auto value = [&](double distance) {
    return to_parameter_value(centre + link_direction * distance);
  };
  const auto trial = [&](double distance) {
    const double loglik_drop = state_.fit.loglik - compute_loglik(value(distance));
    return ProfilePoint{distance, std::sqrt(loglik_drop < 0 ? 0 : 2 * loglik_drop) - z};
  };
  const double limit = direction < 0 ? estimate_.range.low : estimate_.range.high;
  if (estimate_.value == limit) return limit;

  const double wald = z * estimate_.std_error / std::abs(slope);
  const double max_initial_step =
      estimate_.term.empty() ? 1 : infinity;  // a shape's SE may be huge
  ProfilePoint inner{0, -z};
  ProfilePoint outer =
      trial(wald > 0 ? std::min(wald, max_initial_step) : 0.1 * std::max(1.0, std::abs(centre)));
  for (int i = 0; outer.excess < -tolerance; ++i) {
    if (i == max_bracket_expansions || value(outer.distance) == limit) return limit;
    inner = outer;
    outer = trial(inner.distance * std::clamp(1.05 * z / (inner.excess + z), 1.05, 3.0));
  }

  // The Illinois method, which halves the bracket while its outer end has no likelihood.
  ProfilePoint last = outer;
  for (int i = 0; i < max_root_iterations && std::abs(last.excess) > tolerance; ++i) {
    const double width = outer.distance - inner.distance;
    if (width <= 1e-8 * outer.distance) break;
    const double fraction =
        std::isinf(outer.excess) ? 0.5 : inner.excess / (inner.excess - outer.excess);
    const ProfilePoint next = trial(inner.distance + fraction * width);
    if ((next.excess < 0) == (last.excess < 0)) (next.excess < 0 ? outer : inner).excess /= 2;
    last = (next.excess < 0 ? inner : outer) = next;
  }
  return std::isnan(last.excess) ? not_a_number : value(last.distance);
}

Interval ProfileLikelihood::compute_interval(double level) const {
  check_level(level);
  if (estimate_.kind == Estimate::Kind::fixed || estimate_.kind == Estimate::Kind::aliased) {
    return {not_a_number, not_a_number};
  }
  const double z = std::sqrt(compute_deviance_limit(state_, estimate_index_, level));
  return {find_endpoint(-1, z), find_endpoint(1, z)};
}

}  // namespace skewfit
