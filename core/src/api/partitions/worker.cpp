// The worker side of a fit over partitions.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "api/partitions/pilot.hpp"
#include "api/partitions/protocol.hpp"
#include "api/partitions/shared_basis.hpp"
#include "api/pipeline.hpp"
#include "base/input_error.hpp"
#include "fit/regression_fit.hpp"
#include "fit/regression_objective.hpp"
#include "inference/score_sums.hpp"
#include "model/regression_scores.hpp"
#include "models/regression/regression_checks.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace partitions {
namespace {

constexpr std::size_t max_witness_rows = 32;

ModelFrame build_partition_frame(const Table& partition, const RegressionFormulas& formulas,
                                 const FitOptions& options) {
  ModelFrame model_frame = build_partial_model_frame(
      partition, formulas.list_columns(), formulas.list_required_values(), options.subset);
  if (model_frame.selection.rows == 0) return model_frame;
  const auto usable = formulas.reader.find_usable_rows(model_frame.rows);
  if (usable && usable->empty()) {
    model_frame.selection.unusable = std::exchange(model_frame.selection.rows, 0);
  } else {
    model_frame.keep_usable_rows(usable);
  }
  return model_frame;
}

Message summarise_partition(const ModelFrame& model_frame, const RegressionFormulas& formulas,
                            double size) {
  const RowSelection& selection = model_frame.selection;
  Message answer{.numbers = Vector(RowCounts::unusable + 1)};
  answer.numbers[RowCounts::used] = static_cast<double>(selection.rows);
  answer.numbers[RowCounts::outside_subset] = static_cast<double>(selection.outside_subset);
  answer.numbers[RowCounts::missing] = static_cast<double>(selection.missing);
  answer.numbers[RowCounts::unusable] = static_cast<double>(selection.unusable);
  if (selection.rows == 0) return answer;

  formulas.reader.read(model_frame.rows);  // validates the rows while their numbers are known
  const Array<double> counts = formulas.reader.evaluate_counts(model_frame.rows);
  answer.numbers[RowCounts::observations] =
      counts.empty() ? answer.numbers[RowCounts::used] : arrays::sum(counts);
  append_fingerprint(compute_fingerprint(model_frame.rows), answer);
  answer.rows = draw_pilot(formulas, model_frame.rows, static_cast<std::size_t>(size));
  return answer;
}

Table select_largest_departures(const Table& rows, ConstSpan departures) {
  std::vector<std::size_t> order(rows.rows());
  std::iota(order.begin(), order.end(), 0);
  const auto size = static_cast<std::ptrdiff_t>(std::min(max_witness_rows, order.size()));
  std::ranges::partial_sort(order, order.begin() + size, std::greater(),
                            [&](std::size_t row) { return departures[row]; });
  return make_pilot_rows(rows, std::span(order).first(size));
}

Vector append_matrix(Vector numbers, const BlockArrowheadMatrix& matrix) {
  numbers.insert(numbers.end(), matrix.dense_columns.entries().begin(),
                 matrix.dense_columns.entries().end());
  numbers.insert(numbers.end(), matrix.diagonal.begin(), matrix.diagonal.end());
  return numbers;
}

Vector compute_partition_sums(const Regression& model, const ParameterMap& layout,
                              const Request& request) {
  const EvaluationSettings settings = layout.get_settings();
  if (request.type == RequestType::expected || request.type == RequestType::products) {
    const Information kind =
        request.type == RequestType::expected ? Information::expected : Information::outer_product;
    return append_matrix({}, model.compute_information(request.x, settings, kind));
  }
  if (request.type == RequestType::leverages) {
    const ConstSpan x =
        ConstSpan(request.x).first(std::min(model.get_predictor_model().size(), request.x.size()));
    return reply_to_score_request(compute_index_scores(model, x, settings),
                                  ConstSpan(request.x).subspan(x.size()));
  }
  LocalOptimum optimum{{.x = request.x, .termination = Termination::converged}, settings};
  Derivatives& local = optimum.derivatives;
  RegressionObjective(layout, model, settings, false).compute_derivatives(optimum.x, local);
  if (request.type == RequestType::diagnostics) {
    const OptimizationProblem optimization = OptimizationProblem(layout).with_model(model);
    bool is_out_of_range = false;
    for (std::size_t k = 0; k < model.info().size(); ++k) {
      is_out_of_range |= optimization.find_out_of_range_values(k, optimum.x).has_value();
    }
    return {make_fit(optimization, {.optimum = std::move(optimum), .is_pilot_sample = true}).loglik,
            is_out_of_range ? 1.0 : 0.0};
  }
  if (!std::isfinite(local.value)) return {-infinity};
  local.gradient.insert(local.gradient.begin(), local.value);
  return append_matrix(std::move(local.gradient), local.negative_hessian);
}

Message handle_request(const Table& partition, const std::string& formula,
                       const FitOptions& options, const Request& request) {
  if (partition.rows() == 0) return {};
  const auto formulas = RegressionFormulas::parse(formula, options, partition.names());
  const ModelFrame model_frame = build_partition_frame(partition, formulas, options);
  if (request.type == RequestType::summary)
    return summarise_partition(model_frame, formulas, request.size);
  if (model_frame.selection.rows == 0) return {};

  const RegressionEstimator estimator(formulas, options, request.pilot);
  const auto part =
      estimator.build_unchecked_problem(model_frame.rows, {.execution = options.execution});
  check_rows(part, model_frame.rows, formulas.reader.response().get_text());
  if (request.type == RequestType::check) return {};

  const SharedBasis frame(estimator, request.pilot, request.size, options.execution);
  if (request.type == RequestType::witnesses) {
    return {select_largest_departures(model_frame.rows, frame.compute_departures(part))};
  }
  return {.numbers =
              compute_partition_sums(frame.make_model(part), frame.get_parameter_map(), request)};
}

}  // namespace
}  // namespace partitions

Message answer_for(const Table& partition, std::size_t index, const std::string& formula,
                   const FitOptions& options, const Message& request) try {
  return partitions::handle_request(partition, formula, options,
                                    partitions::Request::from_message(request));
} catch (const InputError& error) {
  throw_input_error("in partition {}: {}", index, error.what());
}

}  // namespace skewfit
