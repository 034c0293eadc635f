// Simulated responses and residuals of a ChoiceEstimator.

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "inference/quantile_residuals.hpp"
#include "models/choice/choice_estimator.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::uint64_t first_outcome_purpose =
    0x6F757463;  // distinct from the RNG purpose of choices

// A choice gives the sign of a latent logistic variable, so it is a censored observation of that
// variable.
Vector compute_choice_residuals(const Array<double>& chosen, Vector odds_against,
                                std::uint64_t seed) {
  Vector low(chosen.size());
  Vector high(chosen.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    (chosen[i] == 1 ? high : low)[i] = chosen[i] == 1 ? infinity : -infinity;
    odds_against[i] = -std::clamp(odds_against[i], -1e300, 1e300);
  }
  return compute_randomized_quantile_residuals(
      {.response = {.y = chosen, .censoring = {low, high}},
       .distributions = {"logistic", {{"loc", std::move(odds_against)}}}},
      seed);
}

void scatter_values(ConstSpan own, std::span<const std::size_t> indices, MutableSpan all) {
  for (std::size_t j = 0; j < indices.size(); ++j) all[indices[j]] = own[j];
}

void require_complete_predictors(const DesignSpec& design_spec, const Table& rows) {
  for (const std::string& name : design_spec.list_columns()) {
    const Column& column = rows[name];
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      if (!column.is_missing(i)) continue;
      throw_input_error("any row may be selected in a simulation, but '{}' is missing in row {}",
                        name, rows.row_number(i));
    }
  }
}

}  // namespace

ChoiceEstimator::Responses ChoiceEstimator::simulate_responses(const Table& rows,
                                                               ConstSpan estimates,
                                                               const RandomKey& key) const {
  if (formulas_.weights.get_expression()) {
    throw_input_error("a response with {} cannot be simulated",
                      formulas_.weights.get_option_name());
  }
  Vector chosen = compute_choice_probabilities(rows, estimates);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    chosen[i] = RandomStream(key, i).draw_uniform() < chosen[i] ? 1 : 0;
  }
  Responses drawn{std::move(chosen)};
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    require_complete_predictors(design_specs_[r + 1], rows);
    const Table own = rows.take(find_rows_with_choice(drawn.chosen, get_form().regimes[r].side));
    Vector y = make_selected_errors(r, estimates)
                   .draw(compute_log_odds_against(own, estimates),
                         {key.seed, key.replicate, first_outcome_purpose + r});
    arrays::add_multiple(1, compute_linear_predictor(r + 1, own, estimates), y);
    drawn.outcomes.emplace_back(std::move(y));
  }
  return drawn;
}

FittedRows ChoiceEstimator::compute_fitted_rows(const Table& rows, ConstSpan estimates) const {
  const Responses observed = read_responses(rows);
  const Array<double> odds = compute_log_odds_against(rows, estimates);
  FittedRows fitted{.counts = evaluate_counts(rows), .centre_name = "mean"};
  if (get_form().regimes.empty()) {
    fitted.response.y = observed.chosen;
    fitted.centres = compute_choice_probabilities(rows, estimates);
    fitted.sds = [p = fitted.centres]() {
      Vector sds(p.size());
      std::ranges::transform(p, sds.begin(), [](double x) { return std::sqrt(x * (1 - x)); });
      return sds;
    };
    fitted.quantile_residuals = [chosen = observed.chosen, odds](std::uint64_t seed) {
      return compute_choice_residuals(chosen, {odds.begin(), odds.end()}, seed);
    };
    return fitted;
  }

  Vector y(rows.rows(), not_a_number);
  Vector scores = y;
  fitted.centres = y;
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    const double side = get_form().regimes[r].side;
    const std::vector<std::size_t> own = find_rows_with_choice(observed.chosen, side);
    const SelectedErrors selected_errors = make_selected_errors(r, estimates);
    Vector centres = compute_linear_predictor(r + 1, rows.take(own), estimates);
    Vector errors(observed.outcomes[r].begin(), observed.outcomes[r].end());
    arrays::add_multiple(-1, centres, errors);
    arrays::add_multiple(1, selected_errors.compute_means(side, odds.take(own)), centres);
    scatter_values(observed.outcomes[r], own, y);
    scatter_values(centres, own, fitted.centres);
    scatter_values(selected_errors.compute_quantile_residuals(odds.take(own), errors), own, scores);
  }
  fitted.response.y = std::move(y);
  fitted.sds = [] { return Vector{not_a_number}; };
  fitted.quantile_residuals = [scores = std::move(scores)](std::uint64_t /*seed*/) {
    return scores;
  };
  return fitted;
}

}  // namespace skewfit
