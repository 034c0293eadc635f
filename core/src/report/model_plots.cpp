#include "report/model_plots.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "inference/information_criteria.hpp"
#include "inference/prediction.hpp"
#include "inference/result_state.hpp"
#include "inference/standard_errors.hpp"
#include "models/choice/choice_estimator.hpp"
#include "models/partially_linear/partially_linear_estimator.hpp"
#include "models/regression/regression_estimator.hpp"
#include "report/estimate_plots.hpp"
#include "report/row_plots.hpp"
#include "report/series_plots.hpp"
#include "simd/arrays.hpp"
#include "skewfit/compare.hpp"
#include "skewfit/series.hpp"

namespace skewfit {
namespace {

constexpr std::string_view profile_prefix = "profile:";
// A profile takes about 30 refits, so by default only small models are profiled.
constexpr std::size_t max_profiled_cells = 100'000;
constexpr std::size_t max_profile_count = 2;
constexpr std::size_t max_rival_count = 2;

bool is_robust(const Result& result) {
  const auto* model = dynamic_cast<const RegressionEstimator*>(result.state().estimator.get());
  return model != nullptr && model->get_method().kind != EstimationMethod::Kind::ml;
}

bool has_variation(ConstSpan values) {
  return std::ranges::adjacent_find(values, std::not_equal_to{}) != values.end();
}

}  // namespace

ModelPlots::ModelPlots(Result result, PlotOptions options, std::string name, Rivals rivals)
    : result_(std::move(result)),
      options_(std::move(options)),
      name_(std::move(name)),
      rivals_(std::move(rivals)) {
  if (!is_usable(result_.status()) || !result_.has_data()) return;
  const Formula formula = Formula::parse(result_.formula(), result_.data().names());
  response_ = formula.get_response() ? formula.get_response()->get_text() : "response";
  const Estimator& estimator = *result_.state().estimator;
  if (estimator.has_outcomes()) {
    outcomes_ = compute_result_outcomes(result_);
    if (estimator.has_sampling_weights()) {
      // Bands and tail counts use the sum of the weights as the sample size.
      Vector weights(outcomes_->counts.size());
      arrays::standardise(outcomes_->counts, 0, 1 / get_design_effect(result_.state().fit),
                          weights);
      outcomes_->counts = std::move(weights);
    }
    positive_outcomes_ = select_positive_outcomes(*outcomes_);
    if (!estimator.has_independent_rows()) register_series_plots();
    register_distribution_plots();
    register_row_plots();
  } else if (const auto* model = dynamic_cast<const ChoiceEstimator*>(&estimator)) {
    register_plot("calibration", [this, model] {
      const Table& rows = result_.data();
      return make_probability_plot(
          model->compute_choice_probabilities(rows, result_.state().fit.get_values()),
          model->get_reader().read_choices(rows), model->evaluate_counts(rows),
          "proportion of " + model->get_reader().get_text());
    });
  }
  if (is_robust(result_)) {
    register_robust_plots();
  } else {
    register_profile_plots();
  }
}

void ModelPlots::register_plot(const std::string& name, std::function<Plot()> factory) {
  factories_.emplace_back(name, std::move(factory));
}

void ModelPlots::register_series_plots() {
  if (result_.model() == "garch") {
    register_plot("risk",
                  [this] { return make_risk_plot(result_, outcomes_->distributions, response_); });
    register_plot("volatility", [this] { return make_volatility_plot(fitted_series(result_)); });
  } else {
    register_plot("series", [this] { return make_series_plot(fitted_series(result_), response_); });
  }
  if (const auto* model =
          dynamic_cast<const PartiallyLinearEstimator*>(result_.state().estimator.get())) {
    register_plot("curve", [this, lags = model->lags()] {
      return make_curve_plot(result_, outcomes_->response.y, lags.linear, lags.curve);
    });
  }
  register_plot("autocorrelations", [this] { return make_autocorrelation_plot(result_); });
}

void ModelPlots::register_distribution_plots() {
  register_plot("density", [this] { return make_density_plot(get_pooled_sample()); });
  register_plot("tails", [this] { return make_tails_plot(get_pooled_sample()); });
  register_plot("qq", [this] { return make_qq_plot(get_pooled_sample()); });
  register_plot("worm", [this] { return build_worm_plot(); });
  register_plot("cdf", [this] { return make_cdf_plot(get_pooled_sample()); });
}

void ModelPlots::register_row_plots() {
  if (outcomes_->distributions.size() == 1 || result_.model() == "garch") return;
  const Centre centre(outcomes_->distributions, outcomes_->response.y.size());
  if (!has_variation(centre.values)) return;
  register_plot("residuals", [this] {
    return make_residuals_plot(get_diagnostic_outcomes(), get_residual_label(), options_.seed);
  });
  if (positive_outcomes_) register_plot("zeros", [this] { return make_zeros_plot(*outcomes_); });
  if (centre.name != "mean" || !outcomes_->response.is_complete()) return;
  if (!result_.state().estimator->has_independent_rows()) return;
  register_plot("calibration", [this, centre] {
    return make_calibration_plot(*outcomes_, centre.values, response_);
  });
}

void ModelPlots::register_robust_plots() {
  register_plot("weights", [this] { return make_weights_plot(result_); });
  if (outcomes_->distributions.size() > 1) return;
  register_plot("influence",
                [this] { return make_influence_plot(result_, outcomes_->response.y, response_); });
}

// The parameters of shape and of dependence, which come last, are the least likely to be normal.
void ModelPlots::register_profile_plots() {
  const Result::State& state = result_.state();
  const std::vector<ParameterEstimate>& estimates = state.fit.estimates;
  if (std::isnan(result_.loglik()) || !state.fit.regular || allows_dependence(state.errors)) return;
  if (result_.data().rows() * estimates.size() > max_profiled_cells) return;
  std::vector<std::string> names;
  for (const ParameterEstimate& estimate : estimates) {
    const std::string& parameter_name = estimate.parameter;
    const bool is_location_or_scale = parameter_name == "loc" || parameter_name == "scale" ||
                                      parameter_name == "mean" || parameter_name == "meanlog" ||
                                      parameter_name == "sdlog" || parameter_name == "dispersion" ||
                                      !estimate.term.empty();
    if (!is_location_or_scale && std::isfinite(estimate.std_error)) names.push_back(estimate.name);
  }
  for (const std::string& name : std::span(names).last(std::min(names.size(), max_profile_count))) {
    register_plot(std::string(profile_prefix) + name,
                  [this, name] { return make_profile_plot(result_, name, options_.execution); });
  }
}

std::string ModelPlots::get_residual_label() const {
  return positive_outcomes_ ? "quantile residual, without zeros" : "quantile residual";
}

const PooledSample* ModelPlots::get_residuals() {
  if (!outcomes_) return nullptr;
  if (!residuals_) {
    residuals_ = pool_residuals(get_diagnostic_outcomes(), options_.seed);
    residuals_->label = get_residual_label();
  }
  return &*residuals_;
}

const PooledSample& ModelPlots::get_pooled_sample() {
  if (pooled_) return *pooled_;
  pooled_ = pool_response(*outcomes_, response_);
  if (!pooled_) return pooled_.emplace(*get_residuals());
  pooled_->distributions[0].first = name_;
  // In a regression each fit has errors of its own, so only the worm plot can show them together.
  if (outcomes_->distributions.size() > 1) return *pooled_;
  for (const auto& [name, rival] : rivals_) {
    const Distribution distributions = compute_result_outcomes(rival).distributions;
    if (distributions.size() == 1) pooled_->distributions.emplace_back(name, distributions);
  }
  return *pooled_;
}

Plot ModelPlots::build_worm_plot() {
  std::vector<std::pair<std::string, OrderedSample>> samples{{name_, get_residuals()->sample}};
  for (const auto& [name, rival] : rivals_) {
    const Outcomes all = compute_result_outcomes(rival);
    samples.emplace_back(
        name, pool_residuals(select_positive_outcomes(all).value_or(all), options_.seed).sample);
  }
  Plot plot = make_worm_plot(samples);
  if (positive_outcomes_) plot.caption += " Zeros are left out.";
  return plot;
}

std::vector<std::string> ModelPlots::list_names() const {
  std::vector<std::string> names;
  names.reserve(factories_.size());
  for (const auto& factory : factories_) names.push_back(factory.first);
  return names;
}

std::vector<Plot> ModelPlots::make_plots(std::vector<std::string>& notes) {
  std::vector<Plot> created_plots;
  created_plots.reserve(options_.plots.size());
  for (const std::string& name : options_.plots) {
    created_plots.push_back(
        name.starts_with(profile_prefix)
            ? make_profile_plot(result_, name.substr(profile_prefix.size()), options_.execution)
            : factories_[require_name_index("plot", name, list_names())].second());
  }
  if (!created_plots.empty()) return created_plots;
  for (const auto& [name, factory] : factories_) {
    try {
      created_plots.push_back(factory());
    } catch (const InputError& error) {
      notes.push_back(fmt::format("There is no {} plot: {}.", name, error.what()));
    }
  }
  return created_plots;
}

ModelPlots make_best_model_plots(const Comparison& comparison, const PlotOptions& options) {
  if (!comparison.best)
    throw_input_error("no candidate could be ranked, so there is nothing to plot");
  ModelPlots::Rivals rivals;
  for (std::size_t i = 1; i < comparison.fits.size() && rivals.size() < max_rival_count; ++i) {
    const NamedFit& named = comparison.fits[i];
    if (named.fit && named.fit->has_data() && !comparison.table["rank"].is_missing(i)) {
      rivals.emplace_back(named.name, *named.fit);
    }
  }
  return {*comparison.best, options, comparison.fits[0].name, std::move(rivals)};
}

}  // namespace skewfit
