#include <algorithm>
#include <cmath>
#include <functional>

#include "base/input_error.hpp"
#include "inference/small_sample_correction.hpp"
#include "models/aliases.hpp"
#include "models/choice/choice_estimator.hpp"
#include "models/coefficients.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The log odds against the choice on each row, followed by their derivative in each link variable.
std::vector<Vector> compute_log_odds(const ChoiceLink& link, ConstSpan index) {
  std::vector<Vector> all(1 + link.get_variable_count(), Vector(index.size()));
  Tile tile;
  for (std::size_t first = 0; first < index.size(); first += tile_rows) {
    const std::size_t count = std::min(tile_rows, index.size() - first);
    link.compute_derivatives(index.subspan(first, count), tile);
    for (std::size_t j = 0; j < all.size(); ++j) {
      std::copy_n((j == 0 ? tile.value : tile.gradient[j - 1]).begin(), count, &all[j][first]);
    }
  }
  return all;
}

Vector to_probabilities(Vector odds_against) {
  arrays::exp(odds_against, odds_against);
  for (double& x : odds_against) x = 1 / (1 + x);
  return odds_against;
}

}  // namespace

ChoiceLink ChoiceEstimator::make_link(ConstSpan estimates) const {
  return {*get_form().link, slice_estimates(estimates, 1, get_form().get_regime_offset(0)),
          get_form().anchor_probability};
}

Vector ChoiceEstimator::compute_linear_predictor(std::size_t equation, const Table& rows,
                                                 ConstSpan estimates) const {
  return evaluate_linear_predictor(design_specs_[equation].build_design(rows),
                                   slice_estimates(estimates, get_primary_parameter(equation),
                                                   get_primary_parameter(equation) + 1));
}

Design ChoiceEstimator::build_design(const Table& rows, ConstSpan /*estimates*/) const {
  return design_specs_[get_form().regimes.empty() ? 0 : 1].build_design(rows);
}

Distribution ChoiceEstimator::make_regime_distribution(std::size_t regime, Array<double> loc,
                                                       ConstSpan estimates) const {
  return make_outcome_distribution(
      get_form().regimes[regime], std::move(loc),
      slice_estimates(estimates, get_form().get_regime_offset(regime) + 1,
                      get_form().get_regime_offset(regime + 1)));
}

SelectedErrors ChoiceEstimator::make_selected_errors(std::size_t regime,
                                                     ConstSpan estimates) const {
  return {get_form().regimes[regime],
          slice_estimates(estimates, get_form().get_regime_offset(regime) + 1,
                          get_form().get_regime_offset(regime + 1))};
}

Vector ChoiceEstimator::compute_log_odds_against(const Table& rows, ConstSpan estimates) const {
  return compute_log_odds(make_link(estimates), compute_linear_predictor(0, rows, estimates))[0];
}

Distribution ChoiceEstimator::predict_distributions(const Table& rows, ConstSpan estimates) const {
  if (get_form().regimes.empty())
    throw_input_error("a binary model has no fitted distribution; use predict for its probability");
  return make_regime_distribution(0, compute_linear_predictor(1, rows, estimates), estimates);
}

void ChoiceEstimator::check_estimability(const Table& rows, const Fit& fit) const {
  const std::size_t equation = get_form().regimes.empty() ? 0 : 1;
  require_estimable(design_specs_[equation], rows,
                    estimate_offsets_[get_primary_parameter(equation)], fit);
}

// The derivatives of the mean or median of a regime's error in its scale and shape parameters.
std::vector<Sensitivity> ChoiceEstimator::compute_error_sensitivities(std::size_t regime,
                                                                      const std::string& centre,
                                                                      std::size_t rows,
                                                                      const Fit& fit) const {
  std::vector<Sensitivity> all;
  for (std::size_t k = 1; k < get_form().regimes[regime].family->info().size(); ++k) {
    const std::size_t i = estimate_offsets_[get_form().get_regime_offset(regime) + k];
    const double step = 1e-5 * (k == 1 ? fit.estimates[i].value : 1);
    const auto compute_perturbed_centre = [&](double move) {
      Vector perturbed = fit.get_values();
      perturbed[i] += move;
      return make_regime_distribution(regime, {0.0}, perturbed).property(centre)[0];
    };
    const double slope =
        (compute_perturbed_centre(step) - compute_perturbed_centre(-step)) / (2 * step);
    all.push_back({.first = i, .slope = Vector(rows, slope)});
  }
  return all;
}

Vector ChoiceEstimator::compute_choice_probabilities(const Table& rows, ConstSpan estimates) const {
  return to_probabilities(compute_log_odds_against(rows, estimates));
}

// The interval is symmetric in the log odds, so it stays between 0 and 1.
Table ChoiceEstimator::predict_choice(const Table& rows, const Fit& fit,
                                      const Covariance& covariance,
                                      const PredictOptions& options) const {
  if (needs_full_distribution(options)) {
    throw_input_error(
        "a binary model predicts a probability only; the only interval is interval = 'confidence'");
  }
  const Vector estimates = fit.get_values();
  const Design design = design_specs_[0].build_design(rows);
  const std::vector<Vector> odds = compute_log_odds(
      make_link(estimates), evaluate_linear_predictor(design, slice_estimates(estimates, 0, 1)));
  const Vector p = to_probabilities(odds[0]);
  Table table;
  table.add("mean", p);
  if (options.interval.empty()) return table;
  if (covariance.empty()) {
    throw_input_error(
        "a confidence interval needs standard errors, which this fit lacks; fit with se = "
        "'bootstrap'");
  }

  std::vector<Sensitivity> sensitivities{{design.blocks, 0, odds[1]}};
  for (std::size_t k = 1; k < get_form().size(); ++k) {
    sensitivities.push_back({.first = estimate_offsets_[k], .slope = odds[k + 1]});
  }
  const Vector errors =
      compute_delta_std_errors(sensitivities, p.size(), fit, covariance, options.execution);
  Vector half_widths = compute_critical_values(
      compute_delta_df(sensitivities, errors, fit, covariance, options.execution),
      (1 - options.level) / 2, compute_median_correction(fit).se_multiplier);
  std::ranges::transform(half_widths, errors, half_widths.begin(), std::multiplies{});
  const auto limit = [&](double sign) {
    Vector perturbed = odds[0];
    arrays::add_multiple(sign, half_widths, perturbed);
    return to_probabilities(std::move(perturbed));
  };
  Vector std_error(p.size());
  std::ranges::transform(p, errors, std_error.begin(), [](double probability, double error) {
    return probability * (1 - probability) * error;
  });
  table.add("std_error", std::move(std_error)).add("lower", limit(1)).add("upper", limit(-1));
  return table;
}

Table ChoiceEstimator::predict(const Table& rows, const Fit& fit, const Covariance& covariance,
                               const PredictOptions& options) const {
  check_estimability(rows, fit);
  if (get_form().regimes.empty()) return predict_choice(rows, fit, covariance, options);
  const Vector estimates = fit.get_values();
  const std::size_t n = rows.rows();
  const Distribution main = predict_distributions(rows, estimates);
  Centre centre(main, n);
  CentreError error;
  if (!covariance.empty() && !options.interval.empty()) {
    error = CentreError::from_fit(fit);
    std::vector<Sensitivity> all = compute_error_sensitivities(0, centre.name, n, fit);
    all.push_back({design_specs_[1].build_design(rows).blocks,
                   estimate_offsets_[get_primary_parameter(1)], Vector(n, 1)});
    error.std_error = compute_delta_std_errors(all, n, fit, covariance, options.execution);
    error.df = compute_delta_df(all, error.std_error, fit, covariance, options.execution);
  }
  Table table = make_prediction_table(main, std::move(centre), error, options);
  if (!options.conditional) return table;

  for (std::size_t equation = 0; equation < design_specs_.size(); ++equation) {
    require_estimable(design_specs_[equation], rows,
                      estimate_offsets_[get_primary_parameter(equation)], fit);
  }
  const Vector odds = compute_log_odds_against(rows, estimates);
  table.add("probability", to_probabilities(odds));
  for (std::size_t r = 0; r < get_form().regimes.size(); ++r) {
    const Vector loc = compute_linear_predictor(r + 1, rows, estimates);
    if (r > 0) {
      Centre other(make_regime_distribution(r, loc, estimates), n);
      table.add(get_regime_prefix(r) + other.name, std::move(other.values));
    }
    for (const double side : {1, 0}) {
      Vector means = make_selected_errors(r, estimates).compute_means(side, odds);
      arrays::add_multiple(1, loc, means);
      table.add(get_regime_prefix(r) + (side == 1 ? "mean_if_selected" : "mean_if_unselected"),
                std::move(means));
    }
  }
  return table;
}

}  // namespace skewfit
