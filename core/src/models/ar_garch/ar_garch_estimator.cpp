#include "models/ar_garch/ar_garch_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/checked_count.hpp"
#include "base/input_error.hpp"
#include "base/saved_values.hpp"
#include "models/aliases.hpp"
#include "models/ar_garch/ar_fit.hpp"
#include "models/ar_garch/ar_garch_process.hpp"
#include "models/ar_garch/garch_fit.hpp"
#include "models/coefficients.hpp"
#include "models/loaders.hpp"
#include "models/parameter_spec.hpp"
#include "models/series/innovation.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr int max_ar_lags = 100;
constexpr int max_variance_lags = 30;
// Every column is stored, because each is filtered.
constexpr std::size_t max_term_count = 500;
constexpr std::size_t max_cell_count = 100'000'000;
constexpr std::string_view final_state_table = "last rows";

// The first lag has no suffix: "arch", "arch2", "arch3".
std::string make_lag_name(std::string_view kind, std::size_t lag) {
  return lag == 1 ? std::string(kind) : fmt::format("{}{}", kind, lag);
}

std::string make_term_column_name(std::size_t term) { return fmt::format("term {}", term + 1); }

Vector copy_last(ConstSpan series, std::size_t count) {
  return {series.end() - count, series.end()};
}

}  // namespace

ArGarchEstimator::ArGarchEstimator(const std::string& family, Formula formula,
                                   DesignSpec design_spec, std::vector<std::string> terms,
                                   const Lags& lags, const SeriesOptions& options)
    : SeriesEstimator(family, std::move(formula), options),
      design_spec_(std::move(design_spec)),
      terms_(std::move(terms)),
      lags_(lags) {
  declare_estimates();
  fix_estimates(options.fixed);
  if (is_garch()) check_fixed_values();
}

std::shared_ptr<const ArGarchEstimator> ArGarchEstimator::from_data(const std::string& family,
                                                                    const Formula& formula,
                                                                    const Lags& lags,
                                                                    const SeriesOptions& options,
                                                                    const Table& rows) {
  DesignSpec design_spec = DesignSpec::from_data(formula, rows, {});
  std::vector<std::string> terms = design_spec.build_design(rows.take({})).names;
  if (terms.size() > max_term_count || (terms.size() + lags.ar) * rows.rows() > max_cell_count) {
    throw_input_error(
        "{} terms and lags on {} rows are past the limit of {} terms and {} values in all",
        terms.size() + lags.ar, rows.rows(), max_term_count, max_cell_count);
  }
  return std::make_shared<ArGarchEstimator>(family, formula, std::move(design_spec),
                                            std::move(terms), lags, options);
}

Lags ArGarchEstimator::parse_lags(const ArOptions& options) {
  return {.ar = check_count("ar", options.ar, 1, max_ar_lags)};
}

Lags ArGarchEstimator::parse_lags(const GarchOptions& options) {
  if (options.order.size() != 2) {
    throw_input_error("order must be two numbers: of lagged squares, and of lagged variances");
  }
  const std::size_t arch =
      check_count("the first number of order", options.order[0], 1, max_variance_lags);
  return {check_count("ar", options.ar, 0, max_ar_lags), arch, options.gjr ? arch : 0,
          check_count("the second number of order", options.order[1], 0, max_variance_lags)};
}

void ArGarchEstimator::declare_estimates() {
  std::vector<ParameterEstimate> own;
  const auto add_lags = [&](std::string_view kind, std::size_t count, Interval range) {
    for (std::size_t lag = 1; lag <= count; ++lag) {
      own.push_back(
          {{make_lag_name(kind, lag), "", make_lag_name(kind, lag)}, Link::identity, range});
    }
  };
  add_lags("phi", lags_.ar, {});
  if (is_garch()) own.push_back({{"omega", "", "omega"}, Link::log, {0, infinity}});
  add_lags("arch", lags_.arch, {0, infinity});
  add_lags("gjr", lags_.gjr, {});
  add_lags("garch", lags_.garch, {0, infinity});

  const std::string primary_name = is_garch() ? "mean" : "loc";
  for (const std::string& term : terms_) {
    const bool is_taken =
        term == primary_name || std::ranges::count(own, term, &ParameterEstimate::name) > 0 ||
        std::ranges::count(family().info().parameters, term, &ParameterInfo::name) > 0;
    declare_estimate(
        {{primary_name, term,
          formula().is_constant() ? primary_name
                                  : (is_taken ? fmt::format("{}:{}", primary_name, term) : term)}});
  }
  for (ParameterEstimate& estimate : own) declare_estimate(std::move(estimate));
  declare_family(is_garch() ? first_shape : 1);
}

void ArGarchEstimator::check_fixed_values() const {
  const std::vector<ParameterEstimate> fixed = get_declared_estimates();
  for (std::size_t i = 0, first = terms_.size() + lags_.ar + 1; i < lags_.gjr; ++i) {
    const ParameterEstimate& arch = fixed[first + i];
    const ParameterEstimate& gjr = fixed[first + lags_.arch + i];
    if (arch.value + gjr.value < 0)
      throw_input_error("{} + {} cannot be below 0", arch.name, gjr.name);
  }
  // Free shape parameters are set to values that give light tails.
  const FamilyInfo& info = family().info();
  ParameterVector light_tail_point{};
  for (std::size_t k = first_shape; k < info.size(); ++k) {
    const ParameterInfo& shape = info.parameters[k];
    const bool is_even = shape.role == ParameterRole::skew || shape.role == ParameterRole::slant;
    const double light =
        info.name == "gtl" ? (k == first_shape ? 0.9 : 0) : shape.search_range.high;
    const double given = fixed[fixed.size() - info.size() + k].value;
    light_tail_point[k] = std::isnan(given) ? (is_even ? 0 : light) : given;
  }
  if (!standardise(family(), light_tail_point).exists()) {
    throw_input_error(
        "GARCH needs innovations with a finite variance, which these fixed shapes rule out");
  }
}

ModelDescription ArGarchEstimator::describe_model() const {
  const FamilyInfo& info = family().info();
  const std::string errors = fmt::format("AR({}) errors", lags_.ar);
  ModelDescription heading{
      .model = is_garch() ? "garch" : "ar_regression",
      .family = std::string(info.name),
      .formula = formula().get_text(),
      .title = is_garch() ? fmt::format("{}GARCH({}, {}) by maximum likelihood",
                                        lags_.gjr > 0 ? "GJR-" : "", lags_.arch, lags_.garch)
                          : fmt::format("Regression with {} by maximum likelihood", errors),
      .primary_parameter = is_garch() ? "mean" : "loc",
      .details = {{"Innovations", std::string(info.title)}}};
  if (is_garch() && lags_.ar > 0) heading.details.emplace_back("Mean", errors);
  return heading;
}

Fit ArGarchEstimator::fit(const Table& rows, const Refit& refit) const {
  const std::vector<ParameterEstimate> fixed = get_declared_estimates(refit);
  const auto free = std::ranges::count(fixed, Estimate::Kind::free, &ParameterEstimate::kind);
  const auto first_parameter = fixed.begin() + static_cast<std::ptrdiff_t>(terms_.size());
  Vector given;
  std::ranges::transform(fixed.begin(), first_parameter, std::back_inserter(given),
                         &ParameterEstimate::value);

  const auto process = [&] {
    return make_process_after(rows, refit.warm_start, rows, rows.rows());
  };
  const ArGarchProblem problem{&family(),
                               lags_,
                               build_refit_response(rows, refit, process),
                               move_fixed_to_offset(design_spec_.build_design(rows), given),
                               {first_parameter, fixed.end()},
                               refit.execution};
  check_series(problem.y, lags_.ar + get_max_lag() + free + 1);
  Vector warm_start;
  for (std::size_t i = 0; i < refit.warm_start.size(); ++i) {
    if (i >= given.size() || std::isnan(given[i])) warm_start.push_back(refit.warm_start[i]);
  }

  Fit fit = is_garch() ? fit_garch(problem, warm_start) : fit_ar_regression(problem);
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (std::isnan(given[i])) continue;
    const auto offset = static_cast<std::ptrdiff_t>(i);
    fit.estimates.insert(fit.estimates.begin() + offset, fixed[i]);
    fit.covariance_inputs.estimate_gradients.emplace(
        fit.covariance_inputs.estimate_gradients.begin() + offset);
  }
  for (std::size_t i = terms_.size(); i < fit.estimates.size(); ++i) {
    if (fit.estimates[i].kind != Estimate::Kind::aliased) continue;
    throw_input_error(
        "the other terms determine the lagged errors exactly, so {} cannot be estimated",
        fixed[i].name);
  }
  finalize_fit(fit, lags_.ar);
  return fit;
}

ParameterSpace ArGarchEstimator::build_parameter_space(const Table& rows) const {
  const std::vector<ParameterEstimate> fixed = get_declared_estimates();
  Vector coefficients(terms_.size());
  std::ranges::transform(std::span(fixed).first(terms_.size()), coefficients.begin(),
                         &ParameterEstimate::value);
  ParameterSpace space{{specify_innovations(
      specify_formula(describe_model().primary_parameter, design_spec_, coefficients, rows))}};
  const std::size_t variance_count = is_garch() ? lags_.get_variance_coefficient_count() : 0;
  for (std::size_t i = 0; i < lags_.ar + variance_count; ++i) {
    const ParameterEstimate& estimate = fixed[terms_.size() + i];
    // Without GARCH terms, omega is the constant variance.
    space.auxiliaries.push_back(
        {i < lags_.ar ? make_lag_key(i + 1) : fmt::format("'{}'", estimate.name), estimate.name,
         estimate.value, estimate.name == "omega" ? not_a_number : 0});
  }
  return space;
}

ArGarchEstimator::ParameterBlocks ArGarchEstimator::split_estimates(ConstSpan estimates) const {
  ParameterBlocks blocks{
      estimates.first(terms_.size()), estimates.subspan(terms_.size(), lags_.ar), {1}};
  const std::size_t size = family().info().size();
  const std::size_t first = is_garch() ? first_shape : 1;
  std::ranges::copy(estimates.last(size - first), blocks.noise.begin() + first);
  if (is_garch()) {
    const ConstSpan rule =
        estimates.subspan(terms_.size() + lags_.ar, lags_.get_variance_coefficient_count());
    blocks.variance.assign(rule.begin(), rule.end());
    blocks.noise[1] = 1;
    family().check_parameters(blocks.noise);
    blocks.noise = make_standardised_distribution(family(), blocks.noise);
  }
  family().check_parameters(blocks.noise);
  return blocks;
}

ArGarchEstimator::FilterState ArGarchEstimator::run_recursions(
    const Table& rows, const ParameterBlocks& blocks) const {
  FilterState past{read_response(rows)};
  check_series(past.y, lags_.ar + get_max_lag());
  past.errors.assign(past.y.begin(), past.y.end());
  arrays::add_multiple(
      -1, evaluate_linear_predictor(design_spec_.build_design(rows), blocks.coefficients),
      past.errors);
  past.innovations.resize(rows.rows() - lags_.ar);
  whiten(past.errors, blocks.phi, past.innovations);

  const VarianceRule rule(lags_, blocks.variance);
  VarianceDrivers drivers(lags_, past.innovations.size());
  drivers.set_squares(past.innovations, past.innovations, 1);
  drivers.compute_variances(rule, rule.omega);
  past.variances = copy_last(drivers.variances.values(), past.innovations.size());
  return past;
}

FilteredSeries ArGarchEstimator::make_filtered_series(FilterState past,
                                                      const ParameterBlocks& blocks) const {
  Vector y = copy_last(past.y, past.innovations.size());
  Vector centre = y;
  arrays::add_multiple(-1, past.innovations, centre);
  for (double& h : past.variances) h = std::sqrt(h);
  return {{&family(), blocks.noise, std::move(centre), std::move(past.variances)}, std::move(y)};
}

FilteredSeries ArGarchEstimator::filter_series(const Table& rows, const Fit& fit) const {
  const Vector estimates = fit.get_values();
  const ParameterBlocks blocks = split_estimates(estimates);
  return make_filtered_series(run_recursions(rows, blocks), blocks);
}

Table ArGarchEstimator::make_final_state(const FilterState& past) const {
  Table table;
  table.add("error", copy_last(past.errors, get_max_lag()));
  if (is_garch()) {
    table.add("innovation", copy_last(past.innovations, get_max_lag()));
    table.add("variance", copy_last(past.variances, get_max_lag()));
  }
  return table;
}

void ArGarchEstimator::add_last_terms(const Table& rows, Table& table) const {
  std::vector<std::size_t> last(get_max_lag());
  std::iota(last.begin(), last.end(), rows.rows() - get_max_lag());
  const Design design = design_spec_.build_design(rows.take(last));
  for (std::size_t j = 0; j < terms_.size(); ++j) {
    Vector unit(terms_.size());
    unit[j] = 1;
    table.add(make_term_column_name(j), evaluate_linear_predictor(design, unit));
  }
}

void ArGarchEstimator::store_final_state(const Table& rows, const FilterState& past,
                                         Fit& fit) const {
  Table last = make_final_state(past);
  if (lags_.ar > 0) add_last_terms(rows, last);
  set_table(final_state_table, std::move(last), fit);
}

void ArGarchEstimator::set_forecast_origin(const Table& rows, Fit& fit) const {
  const Vector estimates = fit.get_values();
  store_final_state(rows, run_recursions(rows, split_estimates(estimates)), fit);
}

// Raising a coefficient raises the trend and lowers the last errors by the same term. In a
// persistent series the two effects nearly cancel.
std::optional<Fit> ArGarchEstimator::perturb_estimate(const Fit& fit, std::size_t estimate,
                                                      double step) const {
  Fit perturbed = make_fit_from_values(fit.get_values());
  perturbed.estimates[estimate].value += step;
  const auto stored =
      std::ranges::find(fit.tables, final_state_table, [](const auto& t) { return t.first; });
  const Table& last = stored->second;
  Vector errors = copy_last(last["error"].values(), get_max_lag());
  if (estimate < terms_.size() && lags_.ar > 0) {
    if (!last.has(make_term_column_name(estimate))) return std::nullopt;
    arrays::add_multiple(
        -step, get_table_column(fit, final_state_table, make_term_column_name(estimate)), errors);
  }
  std::vector<std::string> others = last.names();
  std::erase(others, "error");
  perturbed.tables.emplace_back(final_state_table,
                                last.select(others).add("error", std::move(errors)));
  return perturbed;
}

std::unique_ptr<ForecastProcess> ArGarchEstimator::make_process(const Fit& fit, const Table& future,
                                                                std::size_t steps) const {
  const Vector estimates = fit.get_values();
  const ParameterBlocks blocks = split_estimates(estimates);
  const auto last = [&](std::string_view column) {
    const ConstSpan values = get_table_column(fit, final_state_table, column);
    if (values.size() != get_max_lag())
      throw_input_error("the table '{}' has the wrong length", final_state_table);
    return copy_last(values, get_max_lag());
  };
  auto process = std::make_unique<ArGarchProcess>();
  process->family = &family();
  process->noise = blocks.noise;
  process->lags = lags_;
  process->phi.assign(blocks.phi.begin(), blocks.phi.end());
  process->variance_coefficients = blocks.variance;
  process->errors = last("error");
  process->innovations = is_garch() ? last("innovation") : Vector(get_max_lag());
  process->variances = is_garch() ? last("variance") : Vector(get_max_lag());

  const Design design = design_spec_.build_design(
      list_predictor_columns().empty() ? Table().add("step", Vector(steps)) : future);
  if (design.names != terms_) throw_input_error("the terms are not those of the formula");
  require_estimable(design_spec_, future, 0, fit);
  process->trend = evaluate_linear_predictor(design, blocks.coefficients);
  return process;
}

std::unique_ptr<ForecastProcess> ArGarchEstimator::make_process_after(const Table& rows,
                                                                      ConstSpan estimates,
                                                                      const Table& future,
                                                                      std::size_t steps) const {
  Fit fit = make_fit_from_values(estimates);
  fit.tables.emplace_back(final_state_table,
                          make_final_state(run_recursions(rows, split_estimates(estimates))));
  return make_process(fit, future, steps);
}

void ArGarchEstimator::add_statistics(const ParameterBlocks& blocks, Fit& fit) const {
  if (!is_stationary(blocks.phi)) {
    fit.warnings.emplace_back(
        "The autoregression is not stationary: its errors are not mean-reverting. Consider "
        "differencing the series.");
  } else if (!is_garch() && formula().has_intercept()) {
    const double shift = family().mean(blocks.noise) / (1 - arrays::sum(blocks.phi));
    if (shift != 0 && std::isfinite(shift)) {
      const double intercept = blocks.coefficients[0] + shift;
      fit.statistics.emplace_back("mean_intercept", intercept);
      fit.notes.push_back(
          fmt::format("The intercept is for the location. For the mean it is {:.6g}.", intercept));
    }
  }
  if (!is_garch()) return;
  const VarianceRule rule(lags_, blocks.variance);
  const double persistence = rule.compute_persistence(
      lags_.gjr > 0 ? compute_downside_variance(family(), blocks.noise) : 0);
  fit.statistics.emplace_back("persistence", persistence);
  if (persistence < 1) {
    fit.statistics.emplace_back("long_run_volatility", std::sqrt(rule.omega / (1 - persistence)));
    fit.statistics.emplace_back("half_life", std::log(0.5) / std::log(persistence));
  } else {
    fit.warnings.push_back(fmt::format(
        "The persistence is {:.6g}, at least 1: the unconditional variance is infinite, and "
        "variance forecasts grow with the horizon. Short-horizon forecasts remain valid.",
        persistence));
  }
}

void ArGarchEstimator::annotate_fit(const Table& rows, const Covariance& /*covariance*/,
                                    Fit& fit) const {
  warn_of_aliases(fit);
  if (!is_usable(fit.status)) return;
  record_aliases(design_spec_, rows, 0, fit);
  const Vector estimates = fit.get_values();
  const ParameterBlocks blocks = split_estimates(estimates);
  FilterState past = run_recursions(rows, blocks);
  add_statistics(blocks, fit);
  store_final_state(rows, past, fit);
  add_diagnostics(make_filtered_series(std::move(past), blocks), lags_.ar, true, fit);
}

void ArGarchEstimator::to_json(nlohmann::json& saved) const {
  save_common(saved);
  design_spec_.to_json(saved["recipe"]);
  saved["terms"] = save_texts(terms_);
  saved["ar"] = lags_.ar;
  saved["arch"] = lags_.arch;
  saved["gjr"] = lags_.gjr > 0;
  saved["garch"] = lags_.garch;
}

std::shared_ptr<const Estimator> load_ar_garch(const nlohmann::json& saved, const Fit& fit) {
  SeriesOptions options;
  Formula formula = load_common(saved, fit, options);
  const std::size_t arch = load_count(saved.at("arch"), max_variance_lags);
  const Lags lags{load_count(saved.at("ar"), max_ar_lags), arch,
                  saved.at("gjr").get<bool>() ? arch : 0,
                  load_count(saved.at("garch"), arch > 0 ? max_variance_lags : 0)};
  std::vector<std::string> terms = load_texts(saved.at("terms"));
  if (saved.at("recipe").at("formula") != saved.at("formula") ||
      (formula.has_intercept() && terms.empty())) {
    throw_input_error("the saved recipe does not match the formula '{}'", formula.get_text());
  }
  auto estimator = std::make_shared<ArGarchEstimator>(
      load_text(saved.at("family")), std::move(formula), DesignSpec::from_json(saved.at("recipe")),
      std::move(terms), lags, options);
  estimator->check_loaded(fit);
  return estimator;
}

}  // namespace skewfit
