#include "models/row_weights.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "inference/information_criteria.hpp"
#include "models/regression/response_reader.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// A count computed by an expression such as 0.1 * 30 misses its integer by rounding error.
constexpr double count_rounding_tolerance = 1e-12;

Array<double> round_counts(Array<double> counts, const Expression& expression, const Table& rows) {
  if (std::ranges::all_of(counts, [](double count) { return count == std::floor(count); })) {
    return counts;
  }
  Vector rounded(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    rounded[i] = std::round(counts[i]);
    if (std::abs(counts[i] - rounded[i]) <= count_rounding_tolerance * rounded[i]) continue;
    throw_input_error(
        "counts '{}' is {} in row {}, but frequency weights must be whole numbers; use "
        "sampling_weights for probability weights, or exposure for precision weights",
        expression.get_text(), counts[i], rows.row_number(i));
  }
  return rounded;
}

// Dividing by the maximum first avoids overflow, and maps constant weights to exactly 1.
Array<double> scale_to_unit_mean(Array<double> weights) {
  const double max_weight = weights.empty() ? 0 : arrays::finite_range(weights).high;
  if (max_weight == 0) return weights;
  Vector scaled(weights.size());
  std::ranges::transform(weights, scaled.begin(), [&](double w) { return w / max_weight; });
  arrays::standardise(scaled, 0, static_cast<double>(scaled.size()) / arrays::sum(scaled), scaled);
  return scaled;
}

}  // namespace

RowWeights::RowWeights(const std::string& counts, const std::string& sampling_weights,
                       std::span<const std::string> available)
    : has_sampling_weights_(!sampling_weights.empty()) {
  if (has_sampling_weights_ && !counts.empty()) {
    throw_input_error(
        "counts and sampling_weights cannot both be given: design-based standard errors treat each "
        "row as one sampled unit; repeat the rows and give sampling_weights alone");
  }
  const std::string& text = has_sampling_weights_ ? sampling_weights : counts;
  if (!text.empty()) expression_ = Expression::parse(text, available);
}

std::string RowWeights::get_option_name() const {
  return has_sampling_weights_ ? "sampling_weights" : "counts";
}

Array<double> RowWeights::evaluate_weights(const Table& rows) const {
  if (!expression_) return {};
  Array<double> weights = evaluate_nonnegative(*expression_, rows, get_option_name());
  return has_sampling_weights_ ? scale_to_unit_mean(std::move(weights))
                               : round_counts(std::move(weights), *expression_, rows);
}

Array<double> RowWeights::evaluate_frequencies(const Table& rows) const {
  return has_sampling_weights_ ? Array<double>() : evaluate_weights(rows);
}

void RowWeights::record_sample_size(const Table& rows, Fit& fit) const {
  if (!has_sampling_weights_) return;
  fit.observation_count = static_cast<double>(rows.rows());
  record_design_effect(evaluate_weights(rows), fit);
}

}  // namespace skewfit
