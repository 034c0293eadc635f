// Recomputes the standard errors of an existing fit with other options.

#include <algorithm>
#include <utility>

#include "api/fitted_rows.hpp"
#include "api/pipeline.hpp"
#include "base/input_error.hpp"
#include "inference/bootstrap.hpp"
#include "inference/corrected_sandwich.hpp"
#include "inference/standard_errors.hpp"
#include "skewfit/inference.hpp"

namespace skewfit {
namespace {

// The rows in their fitted order, if it is known, so that resampling reproduces the original fit
// bitwise.
Table get_refit_rows(const Result& result, const ErrorOptions& errors) {
  const bool needs_order = errors.se == "newey-west" || errors.lags;
  if (!needs_order && !result.state().fitted_order) return result.data();
  return get_rows_in_fitted_order(result, "se = 'newey-west'");
}

// A refit uses the selected copula only, so it cannot recompute the ranking of copula = "best".
void copy_copula_ranking(const Fit& original, Fit& refit) {
  std::ranges::copy_if(original.tables, std::back_inserter(refit.tables),
                       [](const auto& table) { return table.first == "copulas"; });
  std::ranges::copy_if(original.notes, std::back_inserter(refit.notes),
                       [](const std::string& note) { return note.ends_with("table 'copulas'."); });
}

// A result stores no derivatives, so they are recomputed by refitting, which is deterministic.
Result refit_with_errors(const Result& result, const ErrorOptions& errors,
                         const Execution& execution, Matrix draws) {
  ModelOptions options;
  static_cast<ErrorOptions&>(options) = errors;
  options.execution = execution;
  const Result::State& original = result.state();
  const Result changed =
      build_result(original.estimator, {get_refit_rows(result, errors), original.selection},
                   options, std::move(draws));
  auto state = std::make_shared<Result::State>(changed.state());
  copy_copula_ranking(original.fit, state->fit);
  const bool has_fitted_order = original.fitted_order && original.fitted_order->empty();
  if (!has_fitted_order && state->errors.se != "newey-west") {
    state->rows = original.rows;
    set_fitted_order(original.fitted_order, *state);
  }
  return Result(std::move(state));
}

ErrorOptions require_bootstrap_options(ErrorOptions options) {
  if (options.se.empty()) options.se = "bootstrap";
  if (!is_bootstrap(options))
    throw_input_error("se is '{}', but must be 'bootstrap' or 'parametric'", options.se);
  return options;
}

}  // namespace

Result with_errors(const Result& result, const ErrorOptions& options, const Execution& execution) {
  return refit_with_errors(result, options, execution, {});
}

Matrix bootstrap_draws(const Result& result, const ErrorOptions& options, std::size_t first,
                       std::size_t count, const Execution& execution) {
  const Result::State& state = require_usable_state(result, "be bootstrapped");
  const ErrorOptions errors = require_bootstrap_options(options);
  check_error_options(errors, *state.estimator, result.data());
  const auto replicates = static_cast<std::size_t>(errors.replicates);
  if (first > replicates || count > replicates - first) {
    throw_input_error("count = {} from first = {} exceeds replicates = {}", count, first,
                      replicates);
  }
  return draw_replicates(*state.estimator, get_refit_rows(result, errors), state.fit, errors, first,
                         count, execution);
}

Result with_bootstrap(const Result& result, const ErrorOptions& options, Matrix draws,
                      const Execution& execution) {
  const std::size_t size = require_usable_state(result, "be bootstrapped").fit.estimates.size();
  if (std::cmp_not_equal(draws.rows(), options.replicates) || draws.columns() != size) {
    throw_input_error("the draws are {} by {}, but there are {} replicates of {} estimates",
                      draws.rows(), draws.columns(), options.replicates, size);
  }
  return refit_with_errors(result, require_bootstrap_options(options), execution, std::move(draws));
}

Scores scores(const Result& result, const Execution& execution) {
  const Result::State& state = require_usable_state(result, "give scores");
  if (!state.fit.regular)
    throw_input_error("the fit is not regular, so its scores give no covariance");
  if (state.fit.estimates.size() > Covariance::max_complete_rows) {
    throw_input_error("the scores of {} estimates exceed the limit of {}",
                      state.fit.estimates.size(), Covariance::max_complete_rows);
  }
  Fit fit = state.estimator->fit(result.data(), {.execution = execution});
  if (state.estimator->has_sampling_weights()) apply_sampling_weights(fit.covariance_inputs);
  SandwichParts parts = compute_sandwich_parts(fit.covariance_inputs);
  Scores scores{.rows = std::move(parts.scores),
                .inverse_bread = std::move(parts.inverse_bread),
                .counts = parts.counts};
  for (const std::size_t i : parts.estimates) scores.names.push_back(fit.estimates[i].name);
  return scores;
}

}  // namespace skewfit
