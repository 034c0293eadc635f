#include "models/series/series_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/checked_count.hpp"
#include "base/input_error.hpp"
#include "base/saved_values.hpp"
#include "formula/required_value.hpp"
#include "inference/delta_method.hpp"
#include "inference/observed_data.hpp"
#include "inference/small_sample_correction.hpp"
#include "models/regression/response_reader.hpp"
#include "models/series/forecast.hpp"
#include "numeric/special.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr int max_ljung_box_lags = 1000;

Vector compute_autocorrelations(Vector x, std::size_t lags) {
  arrays::standardise(x, arrays::sum(x) / static_cast<double>(x.size()), 1, x);
  const double squares = arrays::dot(x, x);
  Vector r(lags);
  for (std::size_t k = 1; k <= lags; ++k) {
    r[k - 1] = arrays::dot(ConstSpan(x).subspan(k), ConstSpan(x).first(x.size() - k)) / squares;
  }
  return r;
}

Test run_ljung_box_test(std::string name, ConstSpan r, double n, std::size_t fitted_lags) {
  Test test{.name = std::move(name), .statistic = 0, .method = "chi-square"};
  for (std::size_t k = 1; k <= r.size(); ++k) {
    test.statistic += n * (n + 2) * square(r[k - 1]) / (n - static_cast<double>(k));
  }
  if (r.size() <= fitted_lags) {
    test.note = "The test needs more lags than the model has; raise ljung_box_lags.";
    return test;
  }
  test.df = static_cast<double>(r.size() - fitted_lags);
  test.p_value = chi_square_upper_tail(test.statistic, test.df);
  return test;
}

}  // namespace

SeriesEstimator::SeriesEstimator(const std::string& family, Formula formula,
                                 const SeriesOptions& options)
    : family_(&find_family(family)),
      formula_(std::move(formula)),
      index_(options.index),
      ljung_box_lags_(
          check_count("ljung_box_lags", options.ljung_box_lags, 1, max_ljung_box_lags)) {
  if (!formula_.get_response()) {
    throw_input_error("the formula '{}' needs a response on the left of '~'", formula_.get_text());
  }
  if (family_->info().equivariance != Equivariance::location_scale) {
    throw_input_error(
        "innovations need a family with a location and a scale, such as t or gtl, not {}", family);
  }
}

Array<double> SeriesEstimator::read_response(const Table& rows) const {
  return evaluate_finite(*formula_.get_response(), rows, "the response");
}

Array<double> SeriesEstimator::build_refit_response(
    const Table& rows, const Refit& refit,
    const std::function<std::unique_ptr<ForecastProcess>()>& process) const {
  Array<double> y = refit.simulate ? Array<double>(simulate_path(*process(), *refit.simulate))
                                   : read_response(rows);
  if (!refit.edit_response) return y;
  Vector edited(y.begin(), y.end());
  refit.edit_response(edited);
  return edited;
}

void SeriesEstimator::check_series(ConstSpan y, std::size_t min_row_count) const {
  if (y.size() < min_row_count) {
    throw_input_error("the series has {} values, but this model needs at least {}", y.size(),
                      min_row_count);
  }
  const Interval range = arrays::finite_range(y);
  const std::string& name = formula_.get_response()->get_text();
  if (range.low == range.high) {
    throw_input_error("the response '{}' is {} on every row, so there is nothing to fit", name,
                      range.low);
  }
  const double width = range.high - range.low;
  if (width > 1e140 || width < 1e-140) {
    throw_input_error(
        "the response '{}' has a range of {:g}, too far from 1 to square; change its unit", name,
        width);
  }
}

void SeriesEstimator::declare_parameter(const std::string& name, Interval range, Link link) {
  declare_estimate({{name, "", name}, link, range});
}

void SeriesEstimator::declare_family(std::size_t first_parameter) {
  for (const ParameterInfo& parameter : family_->info().parameters.subspan(first_parameter)) {
    declare_parameter(std::string(parameter.name), {parameter.domain.low, parameter.domain.high},
                      get_constant_link(parameter));
  }
}

void SeriesEstimator::fix_estimates(const NamedNumbers& fixed) {
  const auto parameters = family_->info().parameters.subspan(1);
  for (const auto& [name, value] : fixed) {
    ParameterEstimate& estimate = declared_.estimates[declared_.find_estimate(name)];
    const auto own = std::ranges::find(parameters, estimate.name, &ParameterInfo::name);
    const Interval range = estimate.range;
    const Domain domain =
        own != parameters.end()
            ? own->domain
            : Domain{range.low, range.high, range.low == 0 && estimate.link == Link::identity};
    if (!domain.contains(value)) {
      throw_input_error("'{}' cannot be fixed at {}; it must be {}", name, value,
                        format_domain(domain));
    }
    estimate.value = value;
    estimate.kind = Estimate::Kind::fixed;
  }
}

std::vector<ParameterEstimate> SeriesEstimator::get_declared_estimates(const Refit& refit) const {
  std::vector<ParameterEstimate> estimates = declared_.estimates;
  if (refit.fixed_estimate) {
    estimates[refit.fixed_estimate->first].value = refit.fixed_estimate->second;
    estimates[refit.fixed_estimate->first].kind = Estimate::Kind::fixed;
  }
  return estimates;
}

void SeriesEstimator::finalize_fit(Fit& fit, std::size_t presample_count) const {
  for (std::size_t i = 0; i < fit.estimates.size(); ++i) {
    ParameterEstimate named = declared_.estimates[i];
    named.value = fit.estimates[i].value;
    named.kind = fit.estimates[i].kind;
    fit.estimates[i] = std::move(named);
  }
  if (presample_count == 0) return;
  fit.notes.push_back(
      fmt::format("The log-likelihood is conditional on the first {}. AIC and BIC scale it to all "
                  "rows, so that they compare across lag orders.",
                  presample_count == 1 ? "row" : fmt::format("{} rows", presample_count)));
  if (!fit.covariance_inputs.scores) return;
  fit.covariance_inputs.scores = [later = std::move(fit.covariance_inputs.scores),
                                  presample_count] {
    RowScores scores = later();
    for (Vector& column : scores.dense_scores) column.insert(column.begin(), presample_count, 0);
    return scores;
  };
}

ObservedData SeriesEstimator::read_observed_data(const Table& rows) const {
  ObservedData data{.expressions = {{"response", formula_.get_response()->get_text()}}};
  if (rows.rows() > 0) data.responses.push_back({read_response(rows)});
  return data;
}

DistributionSpec SeriesEstimator::specify_innovations(ParameterSpec location) const {
  DistributionSpec innovations{family_, {std::move(location)}};
  for (const ParameterInfo& parameter : family_->info().parameters.subspan(1)) {
    const auto estimate =
        std::ranges::find(declared_.estimates, parameter.name, &ParameterEstimate::name);
    innovations.parameters.push_back(
        {std::string(parameter.name),
         estimate == declared_.estimates.end() ? not_a_number : estimate->value});
  }
  return innovations;
}

std::string make_lag_key(std::size_t lag) { return fmt::format("the coefficient of lag {}", lag); }

Fit SeriesEstimator::make_fit_from_values(ConstSpan estimates) const {
  Fit fit = declared_;
  for (std::size_t i = 0; i < estimates.size(); ++i) fit.estimates[i].value = estimates[i];
  return fit;
}

RequiredValues list_series_values(const Formula& formula, const std::string& index) {
  RequiredValues values;
  require_formula(formula, values);
  if (!index.empty()) values.push_back({Expression::parse(index, {&index, 1})});
  return values;
}

RequiredValues SeriesEstimator::list_required_values() const {
  return list_series_values(formula_, index_);
}

Outcomes SeriesEstimator::compute_outcomes(const Table& rows, ConstSpan estimates) const {
  const FilteredSeries filtered = filter_series(rows, make_fit_from_values(estimates));
  return {{.y = filtered.y}, {}, filtered.make_distributions()};
}

Vector SeriesEstimator::compute_row_logliks(const Table& rows, ConstSpan estimates) const {
  const Outcomes fitted = compute_outcomes(rows, estimates);
  Vector terms(fitted.response.y.size());
  fitted.distributions.density(fitted.response.y, Scale::log, terms);
  return terms;
}

Distribution SeriesEstimator::predict_distributions(const Table& /*rows*/,
                                                    ConstSpan /*estimates*/) const {
  throw_input_error(
      "the distribution of a series depends on its past; use predict, risk or fitted_series");
}

Vector SeriesEstimator::compute_width_factors(const Fit& fit, const Covariance& covariance,
                                              const Table& future, std::size_t steps,
                                              double level) const {
  const auto spread = make_process(fit, future, steps)->compute_moments();
  if (!spread || covariance.empty()) return {};
  std::vector<Sensitivity> slopes;
  for (std::size_t i = 0; i < fit.estimates.size(); ++i) {
    const double step = 1e-6 * fit.estimates[i].std_error;
    if (!(step > 0)) continue;
    const std::optional<Fit> perturbed = perturb_estimate(fit, i, step);
    if (!perturbed) return {};
    Vector slope =
        make_process(*perturbed, future, steps)->compute_moments().value_or(*spread).mean;
    arrays::add_multiple(-1, spread->mean, slope);
    arrays::standardise(slope, 0, 1 / step, slope);
    slopes.push_back({.first = i, .slope = std::move(slope)});
  }
  const double p = (1 - level) / 2;
  const double df_factor = make_residual_df_correction(fit).compute_critical_value(p) /
                           SmallSampleCorrection().compute_critical_value(p);
  Vector factors = compute_delta_std_errors(slopes, steps, fit, covariance, {.threads = 1});
  for (std::size_t step = 0; step < steps; ++step) {
    factors[step] =
        df_factor * std::hypot(1.0, factors[step] / fit.residual_df_multiplier / spread->sd[step]);
  }
  return SmallSampleCorrection{.se_multiplier = arrays::finite_range(factors).high}
                 .is_nonnegligible()
             ? factors
             : Vector();
}

Table SeriesEstimator::predict(const Table& rows, const Fit& fit, const Covariance& covariance,
                               const PredictOptions& options) const {
  const std::size_t steps =
      resolve_horizon(options.horizon, rows, !list_predictor_columns().empty());
  const Vector factors = options.interval == "prediction"
                             ? compute_width_factors(fit, covariance, rows, steps, options.level)
                             : Vector();
  return make_forecast_table(*make_process(fit, rows, steps), factors, options);
}

void SeriesEstimator::add_diagnostics(const FilteredSeries& filtered, std::size_t fitted_lags,
                                      bool tests_squares, Fit& fit) const {
  Vector z(filtered.y.size());
  for (std::size_t t = 0; t < z.size(); ++t) {
    z[t] = (filtered.y[t] - filtered.centre[t]) / filtered.spread[t];
  }
  const std::size_t lags = std::min(ljung_box_lags_, z.size() - 1);
  const auto n = static_cast<double>(z.size());
  Vector numbers(lags);
  for (std::size_t k = 0; k < lags; ++k) numbers[k] = static_cast<double>(k + 1);
  Table table;
  table.add("lag", std::move(numbers)).add("residuals", compute_autocorrelations(z, lags));
  fit.tests.push_back(run_ljung_box_test("ljung_box", table["residuals"].values(), n, fitted_lags));
  if (tests_squares) {
    arrays::multiply(z, z, z);
    table.add("squares", compute_autocorrelations(std::move(z), lags));
    fit.tests.push_back(run_ljung_box_test("ljung_box_squares", table["squares"].values(), n, 0));
  }
  fit.tables.emplace(fit.tables.begin(), "autocorrelations", std::move(table));
}

ConstSpan SeriesEstimator::get_table_column(const Fit& fit, std::string_view table,
                                            std::string_view column) {
  for (const auto& [name, found] : fit.tables) {
    if (name != table || found[column].is_factor()) continue;
    const ConstSpan values = found[column].values();
    if (std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) return values;
  }
  throw_input_error("the table '{}' is missing or damaged", table);
}

void SeriesEstimator::set_table(std::string_view name, Table table, Fit& fit) {
  const auto found = std::ranges::find(fit.tables, name, [](const auto& t) { return t.first; });
  if (found == fit.tables.end()) {
    fit.tables.emplace_back(name, std::move(table));
  } else {
    found->second = std::move(table);
  }
}

void SeriesEstimator::check_loaded(const Fit& fit) const {
  if (!std::ranges::equal(declared_.estimates, fit.estimates, {}, &ParameterEstimate::name,
                          &ParameterEstimate::name)) {
    throw_input_error("the estimates are not those of the model '{}'", formula_.get_text());
  }
}

void SeriesEstimator::save_common(nlohmann::json& saved) const {
  saved = {{"family", family_->info().name},
           {"formula", save_text(formula_.get_text())},
           {"columns", save_texts(formula_.list_columns())},
           {"index", save_text(index_)},
           {"ljung_box_lags", ljung_box_lags_}};
}

Formula load_common(const nlohmann::json& saved, const Fit& fit, SeriesOptions& options) {
  options.index = load_text(saved.at("index"));
  options.ljung_box_lags =
      static_cast<int>(load_count(saved.at("ljung_box_lags"), max_ljung_box_lags));
  for (const ParameterEstimate& estimate : fit.estimates) {
    if (estimate.kind == Estimate::Kind::fixed) options.fixed[estimate.name] = estimate.value;
  }
  return Formula::parse(load_text(saved.at("formula")), load_texts(saved.at("columns")));
}

}  // namespace skewfit
