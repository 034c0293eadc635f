#include "api/pipeline.hpp"

#include <fmt/core.h>

#include "api/column_notes.hpp"
#include "api/row_order.hpp"
#include "base/parallel.hpp"
#include "inference/standard_errors.hpp"

namespace skewfit {
namespace {

void add_dropped_rows_note(std::size_t count, std::string_view reason,
                           std::vector<std::string>& notes) {
  if (count == 0) return;
  notes.push_back(
      fmt::format("{} {} left out: {}.", count, count == 1 ? "row was" : "rows were", reason));
}

}  // namespace

Result build_result(std::shared_ptr<const Estimator> estimator, ModelFrame model_frame,
                    const ModelOptions& options, Matrix draws) {
  check_error_options(options, *estimator, model_frame.rows);
  Execution execution = options.execution;
  execution.threads = get_thread_count(execution);
  Fit fit = estimator->fit(model_frame.rows, {.execution = execution});
  return build_result(std::move(estimator), std::move(fit), std::move(model_frame), options,
                      std::move(draws));
}

Result build_result(std::shared_ptr<const Estimator> estimator, Fit fit, ModelFrame model_frame,
                    const ModelOptions& options, Matrix draws) {
  // The index of a series has been checked already, and may be another than the row labels.
  if (options.se == "newey-west" && estimator->has_independent_rows()) {
    check_newey_west_order(model_frame.rows);
  }
  auto state = std::make_shared<Result::State>();
  state->fit = std::move(fit);
  state->estimator = std::move(estimator);
  state->errors = static_cast<const ErrorOptions&>(options);
  state->draws = std::move(draws);
  add_standard_errors(model_frame.rows, options.execution, *state);
  if (options.correction != "none" && !state->covariance.empty()) {
    state->estimator->add_confidence_curves(model_frame.rows, state->errors, state->covariance,
                                            state->fit);
  }
  state->estimator->annotate_fit(model_frame.rows, state->covariance, state->fit);
  state->fit.covariance_inputs = {};

  add_column_notes(model_frame, state->fit);
  std::vector<std::string>& notes = state->fit.notes;
  add_dropped_rows_note(model_frame.selection.outside_subset, "outside the subset", notes);
  add_dropped_rows_note(model_frame.selection.missing, "a value is missing", notes);
  add_dropped_rows_note(model_frame.selection.unusable,
                        state->estimator->has_sampling_weights()
                            ? "the sampling weight or exposure is 0"
                            : "the count or exposure is 0",
                        notes);
  state->selection = std::move(model_frame.selection);
  if (options.keep_data) {
    state->rows = std::move(model_frame.rows);
  } else if (!state->selection.fingerprint) {
    state->selection.fingerprint = compute_fingerprint(model_frame.rows, options.execution);
  }
  return Result(std::move(state));
}

}  // namespace skewfit
