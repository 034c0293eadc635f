#include "models/iv/iv_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/input_error.hpp"
#include "base/saved_values.hpp"
#include "inference/prediction.hpp"
#include "models/aliases.hpp"
#include "models/coefficients.hpp"
#include "models/iv/first_stage.hpp"
#include "models/loaders.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

std::string make_control_name(const std::string& term) {
  std::string name = "residual_" + term;
  std::erase(name, '`');
  return name;
}

std::vector<std::string_view> sort_factors(std::string_view term) {
  std::vector<std::string_view> factors;
  for (std::size_t start = 0; start <= term.size(); start += factors.back().size() + 1) {
    factors.push_back(term.substr(start, term.find(':', start) - start));
  }
  std::ranges::sort(factors);
  return factors;
}

// An interaction is the same in any order.
bool contains_term(const std::vector<std::string>& terms, const std::string& term) {
  if (term.find(':') == std::string::npos) return std::ranges::count(terms, term) > 0;
  return std::ranges::count(terms, sort_factors(term), sort_factors) > 0;
}

// The sandwich needs the score's derivative, which a sharp peak does not have.
void check_family(const FamilyInfo& info) {
  if (info.equivariance == Equivariance::location_scale && !info.prefers_expected_information &&
      !info.find(ParameterRole::peak_power) && info.size() < max_parameter_count) {
    return;
  }
  throw_input_error(
      "instruments need a location-scale family with a smooth peak, such as normal, t or gtl; "
      "'{}' is not one",
      info.name);
}

}  // namespace

IvFormulas IvFormulas::parse(const std::string& formula, const std::string& instruments,
                             const IvOptions& options, std::span<const std::string> available) {
  // A dot leaves out the columns of the weights and of the clusters.
  RowWeights weights({}, options.sampling_weights, available);
  std::vector<std::string> reserved_columns;
  if (const auto& expression = weights.get_expression())
    reserved_columns = expression->list_columns();
  for (const std::string& text : options.cluster) {
    append_unique_names(Expression::parse(text, available).list_columns(), reserved_columns);
  }
  const Formula main = Formula::parse(formula, available, reserved_columns);
  if (!main.get_response())
    throw_input_error("the formula '{}' needs a response on the left of '~'", formula);
  append_unique_names(main.get_response()->list_columns(), reserved_columns);
  const bool has_tilde = instruments.find('~') != std::string::npos;
  const Formula exogenous =
      Formula::parse(has_tilde ? instruments : "~ " + instruments, available, reserved_columns);
  if (exogenous.get_response()) {
    throw_input_error(
        "the instruments '{}' must have nothing before '~': list every exogenous term and "
        "instrument after it",
        instruments);
  }
  if (main.has_intercept() && !exogenous.has_intercept()) {
    throw_input_error("the formula has an intercept, so the instruments '{}' need one too",
                      instruments);
  }
  return {main, exogenous, std::move(weights)};
}

std::vector<std::string> IvFormulas::list_columns() const {
  std::vector<std::string> names = main.list_columns();
  append_unique_names(exogenous.list_columns(), names);
  if (const auto& expression = weights.get_expression())
    append_unique_names(expression->list_columns(), names);
  return names;
}

std::optional<std::vector<std::size_t>> IvFormulas::find_usable_rows(const Table& rows) const {
  const Array<double> values = weights.evaluate_weights(rows);
  if (std::ranges::count(values, 0.0) == 0) return std::nullopt;
  std::vector<std::size_t> usable;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] > 0) usable.push_back(i);
  }
  return usable;
}

RequiredValues IvFormulas::list_required_values() const {
  RequiredValues values;
  require_formula(main, values);
  require_predictors(exogenous, values);
  if (const auto& expression = weights.get_expression()) values.push_back({*expression});
  return values;
}

RequiredValues IvEstimator::list_required_values() const {
  return formulas_.list_required_values();
}

Design IvEstimator::select_included_exogenous(const Design& exogenous) const {
  const std::vector<std::string> terms = main_.list_column_names();
  Vector fixed;
  for (const std::string& name : exogenous.names)
    fixed.push_back(contains_term(terms, name) ? not_a_number : 0);
  return move_fixed_to_offset(exogenous, fixed);
}

IvEstimator::IvEstimator(IvFormulas formulas, DesignSpec main, DesignSpec exogenous)
    : formulas_(std::move(formulas)), main_(std::move(main)), exogenous_(std::move(exogenous)) {
  const std::vector<std::string> known = exogenous_.list_column_names();
  for (const std::string& term : main_.list_column_names()) {
    if (contains_term(known, term)) continue;
    endogenous_.push_back(term);
    const std::string parameter = fmt::format("first_stage({})", term);
    for (const std::string& column : known) {
      first_stage_.push_back({{parameter, column, fmt::format("{}:{}", parameter, column)}});
    }
  }
  if (endogenous_.empty()) {
    throw_input_error("every term of the formula is among the instruments, so none is endogenous");
  }
}

std::shared_ptr<const IvEstimator> IvEstimator::from_data(const IvFormulas& formulas,
                                                          const IvOptions& options,
                                                          const Table& rows) {
  check_family(find_family(options.family).info());
  auto estimator =
      std::make_shared<IvEstimator>(formulas, DesignSpec::from_data(formulas.main, rows, {}),
                                    DesignSpec::from_data(formulas.exogenous, rows, {}));
  std::string text = formulas.main.get_text();
  for (const std::string& term : estimator->endogenous_) {
    text += " + " + quote_column_name(make_control_name(term));
  }
  FitOptions own;
  own.family = options.family;
  own.fixed = options.fixed;
  own.sampling_weights = options.sampling_weights;
  const Table all = estimator->with_zero_controls(rows);
  estimator->second_stage_ = std::make_shared<RegressionEstimator>(
      RegressionFormulas::parse(text, own, all.names()), own, all);
  return estimator;
}

std::size_t IvEstimator::find_control_index(std::size_t endogenous) const {
  const std::vector<ParameterEstimate>& all = second_stage_->get_declared_estimates();
  const std::string term = quote_column_name(make_control_name(endogenous_[endogenous]));
  return std::ranges::find(all, term, &ParameterEstimate::term) - all.begin();
}

std::size_t IvEstimator::find_coefficient(const std::string& term) const {
  const std::vector<std::string>& terms = second_stage_->get_equation(0).terms;
  const auto match =
      std::ranges::find_if(terms, [&](const auto& own) { return contains_term({own}, term); });
  return match == terms.end() ? count_second_stage_estimates() : match - terms.begin();
}

std::vector<Vector> IvEstimator::build_endogenous_columns(const Table& rows) const {
  const Design design = main_.build_design(rows);
  std::vector<Vector> columns;
  for (const std::string& term : endogenous_) {
    const auto name = std::ranges::find(design.names, term);
    columns.push_back(extract_column(design, name - design.names.begin()));
  }
  return columns;
}

Vector IvEstimator::compute_control_function(const Table& rows, ConstSpan estimates) const {
  const Table controls = with_fitted_controls(rows, estimates);
  Vector sum(rows.rows());
  for (std::size_t e = 0; e < endogenous_.size(); ++e) {
    const double coefficient = estimates[find_control_index(e)];
    if (std::isnan(coefficient)) continue;
    arrays::add_multiple(coefficient, controls[make_control_name(endogenous_[e])].values(), sum);
  }
  return sum;
}

Table IvEstimator::with_controls(Table rows, const std::vector<Array<double>>& residuals) const {
  for (std::size_t e = 0; e < residuals.size(); ++e) {
    rows.add(make_control_name(endogenous_[e]), residuals[e]);
  }
  return rows;
}

Table IvEstimator::with_zero_controls(const Table& rows) const {
  return with_controls(rows, std::vector<Array<double>>(endogenous_.size(), Vector(rows.rows())));
}

Table IvEstimator::with_fitted_controls(const Table& rows, ConstSpan estimates) const {
  const Design exogenous = exogenous_.build_design(rows);
  std::vector<Array<double>> residuals;
  for (Vector& column : build_endogenous_columns(rows)) {
    const ConstSpan own = estimates.subspan(count_second_stage_estimates() +
                                            residuals.size() * exogenous.names.size());
    arrays::add_multiple(-1, evaluate_linear_predictor(exogenous, own), column);
    residuals.emplace_back(std::move(column));
  }
  return with_controls(rows, residuals);
}

Fit IvEstimator::fit(const Table& rows, const Refit& refit) const {
  if (refit.simulate) {
    throw_input_error(
        "the first stage has no error distribution to simulate from, so a model with instruments "
        "has no simulation study, parametric bootstrap or goodness-of-fit p-values");
  }
  const Design exogenous = exogenous_.build_design(rows);
  if (!exogenous.offset.empty()) throw_input_error("the instruments cannot have an offset");
  const Array<double> weights = evaluate_counts(rows);
  const FirstStage first(exogenous, weights, refit.execution);
  const std::size_t excluded =
      first.get_rank() -
      FirstStage(select_included_exogenous(exogenous), weights, refit.execution).get_rank();
  if (excluded < endogenous_.size()) {
    throw_input_error(
        "each endogenous term needs an instrument that the formula lacks, but there {} {} for {}; "
        "list the exogenous terms among the instruments too",
        excluded == 1 ? "is" : "are", excluded, format_quoted_list(endogenous_));
  }

  std::vector<FirstStage::LinearFit> first_stage_fits;
  std::vector<Array<double>> residuals;
  std::vector<std::size_t> controls;
  for (const Vector& column : build_endogenous_columns(rows)) {
    const std::size_t e = first_stage_fits.size();
    residuals.push_back(first_stage_fits.emplace_back(first.fit(column)).residuals);
    const Interval range = arrays::finite_range(column);
    const Interval residual_range = arrays::finite_range(residuals[e]);
    if (residual_range.high - residual_range.low <= 1e-12 * std::max(range.high, -range.low)) {
      throw_input_error("the instruments fit '{}' exactly, so it is exogenous; list it among them",
                        endogenous_[e]);
    }
    controls.push_back(find_control_index(e));
  }

  const Table all = with_controls(rows, residuals);
  Refit own = refit;
  if (!own.warm_start.empty())
    own.warm_start = own.warm_start.first(count_second_stage_estimates());
  Fit fit = second_stage_->fit(all, own);
  Vector solution;
  for (const ParameterEstimate& estimate : fit.estimates) {
    const bool is_offset = estimate.kind == Estimate::Kind::fixed && !estimate.term.empty();
    if (!is_offset) solution.push_back(estimate.value);
  }
  first.append_to_fit(first_stage_fits, controls, second_stage_->build_problem(all, own), solution,
                      fit);
  for (std::size_t i = 0; i < first_stage_.size(); ++i) {
    ParameterEstimate& estimate = fit.estimates[count_second_stage_estimates() + i];
    estimate.parameter = first_stage_[i].parameter;
    estimate.term = first_stage_[i].term;
    estimate.name = first_stage_[i].name;
  }
  return fit;
}

ModelDescription IvEstimator::describe_model() const {
  ModelDescription heading = second_stage_->describe_model();
  heading.model = "iv";
  heading.formula = formulas_.main.get_text();
  heading.title += ", with a control function";
  heading.details = {{"Endogenous", format_quoted_list(endogenous_)},
                     {"Exogenous", formulas_.exogenous.get_text()}};
  if (const auto& expression = formulas_.weights.get_expression()) {
    heading.details.emplace_back("Sampling weights", expression->get_text());
  }
  return heading;
}

Vector IvEstimator::compute_row_logliks(const Table& rows, ConstSpan estimates) const {
  return second_stage_->compute_row_logliks(with_fitted_controls(rows, estimates), estimates);
}

Outcomes IvEstimator::compute_outcomes(const Table& rows, ConstSpan estimates) const {
  return second_stage_->compute_outcomes(with_fitted_controls(rows, estimates), estimates);
}

// The structural error is the control function plus an independent error, so their variances add.
// Quantile residuals need a distribution, which is known only given the instruments.
FittedRows IvEstimator::compute_fitted_rows(const Table& rows, ConstSpan estimates) const {
  FittedRows fitted = Estimator::compute_fitted_rows(rows, estimates);
  fitted.centres =
      Centre(second_stage_->predict_distributions(with_zero_controls(rows), estimates), rows.rows())
          .values;
  const double control_variance =
      arrays::sum_of_squares(compute_control_function(rows, estimates), 0, fitted.counts) /
      static_cast<double>(rows.rows());
  fitted.sds = [compute_conditional_sds = fitted.sds, control_variance] {
    Vector sds = compute_conditional_sds();
    for (double& sd : sds) sd = std::hypot(sd, std::sqrt(control_variance));
    return sds;
  };
  return fitted;
}

std::vector<std::string> IvEstimator::list_predictor_columns() const {
  std::vector<std::string> names = main_.list_columns();
  append_unique_names(exogenous_.list_columns(), names);
  return names;
}

Design IvEstimator::build_design(const Table& rows, ConstSpan estimates) const {
  return second_stage_->build_design(with_fitted_controls(rows, estimates), estimates);
}

Distribution IvEstimator::predict_distributions(const Table& rows, ConstSpan estimates) const {
  return second_stage_->predict_distributions(with_fitted_controls(rows, estimates), estimates);
}

void IvEstimator::check_estimability(const Table& rows, const Fit& fit) const {
  require_estimable(exogenous_, rows, count_second_stage_estimates(), fit);
  second_stage_->check_estimability(with_fitted_controls(rows, fit.get_values()), fit);
}

// A first-stage residual has mean 0, so setting it to 0 gives the structural prediction.
Table IvEstimator::predict(const Table& rows, const Fit& fit, const Covariance& covariance,
                           const PredictOptions& options) const {
  if (needs_full_distribution(options) && !options.conditional) {
    throw_input_error(
        "the distribution of the response is known only given the instruments; set conditional to "
        "true");
  }
  if (options.conditional) require_estimable(exogenous_, rows, count_second_stage_estimates(), fit);
  Table predictions = second_stage_->predict(
      options.conditional ? with_fitted_controls(rows, fit.get_values()) : with_zero_controls(rows),
      fit, covariance, options);
  if (!options.conditional && !options.interval.empty()) {
    widen_confidence_intervals(rows, fit, covariance, options, predictions);
  }
  return predictions;
}

void IvEstimator::to_json(nlohmann::json& saved) const {
  saved = {{"columns", save_texts(formulas_.list_columns())}};
  if (const auto& expression = formulas_.weights.get_expression()) {
    saved["sampling_weights"] = save_text(expression->get_text());
  }
  main_.to_json(saved["main"]);
  exogenous_.to_json(saved["exogenous"]);
  second_stage_->to_json(saved["second_stage"]);
}

std::shared_ptr<const IvEstimator> IvEstimator::load(const nlohmann::json& saved, const Fit& fit) {
  IvOptions options;
  if (saved.contains("sampling_weights")) {
    options.sampling_weights = load_text(saved.at("sampling_weights"));
  }
  auto estimator = std::make_shared<IvEstimator>(
      IvFormulas::parse(load_text(saved.at("main").at("formula")),
                        load_text(saved.at("exogenous").at("formula")), options,
                        load_texts(saved.at("columns"))),
      DesignSpec::from_json(saved.at("main")), DesignSpec::from_json(saved.at("exogenous")));
  const std::vector<ParameterEstimate>& first = estimator->first_stage_;
  Fit second = fit;
  second.estimates.resize(fit.estimates.size() - std::min(first.size(), fit.estimates.size()));
  estimator->second_stage_ = std::static_pointer_cast<const RegressionEstimator>(
      load_regression(saved.at("second_stage"), second));
  bool matches = std::ranges::equal(std::span(fit.estimates).subspan(second.estimates.size()),
                                    first, {}, &ParameterEstimate::name, &ParameterEstimate::name);
  for (std::size_t e = 0; e < estimator->endogenous_.size(); ++e) {
    matches &= estimator->find_control_index(e) < estimator->count_second_stage_estimates();
  }
  if (!matches) throw_input_error("the estimates are not those of the instruments");
  return estimator;
}

std::shared_ptr<const Estimator> load_iv(const nlohmann::json& saved, const Fit& fit) {
  return IvEstimator::load(saved, fit);
}

}  // namespace skewfit
