#include <cmath>

#include "base/input_error.hpp"
#include "inference/bootstrap.hpp"
#include "inference/confidence_curve.hpp"
#include "inference/information_criteria.hpp"
#include "inference/result_state.hpp"
#include "inference/wald.hpp"
#include "numeric/special.hpp"

namespace skewfit {
namespace {

constexpr std::size_t max_covariance_size = 20'000;

bool is_coefficient(const Estimate& estimate) { return estimate.name != estimate.parameter; }

double count_presample_rows(const Result& result) {
  return result.is_series() ? static_cast<double>(result.state().selection.rows) - result.n() : 0;
}

}  // namespace

const Result::State& require_usable_state(const Result& result, std::string_view action) {
  if (is_usable(result.status())) return result.state();
  throw_input_error("the fit's status is '{}', so it cannot {}{}{}", name_of(result.status()),
                    action, result.warnings().empty() ? "" : ". ",
                    result.warnings().empty() ? "" : result.warnings()[0]);
}

std::optional<Fingerprint> get_fingerprint(const Result::State& state) {
  if (state.selection.fingerprint || !state.rows) return state.selection.fingerprint;
  const Table rows = state.rows->select(state.selection.columns);
  const bool is_reordered = state.fitted_order && !state.fitted_order->empty();
  return compute_fingerprint(is_reordered ? rows.take(*state.fitted_order) : rows);
}

Table get_rows_in_fitted_order(const Result& result, std::string_view purpose) {
  const Table& rows = result.data();
  const std::optional<Array<std::size_t>>& order = result.state().fitted_order;
  if (!order) {
    throw_input_error(
        "{} depends on the row order, but the rows were given in another order than they were "
        "fitted in; sort the data as they were for the fit",
        purpose);
  }
  return order->empty() ? rows : rows.take(*order);
}

Outcomes compute_result_outcomes(const Result& result) {
  return result.state().estimator->compute_outcomes(result.data(), result.state().fit.get_values());
}

std::string Result::model() const { return state_->estimator->describe_model().model; }
std::string Result::family() const { return state_->estimator->describe_model().family; }
std::string Result::formula() const { return state_->estimator->describe_model().formula; }

Status Result::status() const { return state_->fit.status; }
const std::vector<std::string>& Result::warnings() const { return state_->fit.warnings; }
const std::vector<std::string>& Result::notes() const { return state_->fit.notes; }

double Result::loglik() const { return state_->fit.loglik; }
double Result::aic() const { return compute_aic(state_->fit, count_presample_rows(*this)); }
double Result::bic() const { return compute_bic(state_->fit, count_presample_rows(*this)); }
double Result::n() const { return state_->fit.observation_count; }
std::size_t Result::free_parameters() const { return state_->fit.free_parameter_count; }
std::size_t Result::dropped_rows() const {
  return state_->selection.missing + state_->selection.unusable;
}

std::vector<Estimate> Result::estimates() const {
  return {state_->fit.estimates.begin(), state_->fit.estimates.end()};
}

Table Result::estimate_table(double level) const {
  const std::vector<ParameterEstimate>& all = state_->fit.estimates;
  const auto texts = [&](const auto& of) {
    std::vector<std::string> cells;
    cells.reserve(all.size());
    for (const ParameterEstimate& estimate : all) cells.emplace_back(std::invoke(of, estimate));
    return Column::text(cells);
  };
  const auto numbers = [&](const auto& of) {
    Vector cells;
    cells.reserve(all.size());
    for (const ParameterEstimate& estimate : all) cells.push_back(std::invoke(of, estimate));
    return Column::numeric(std::move(cells));
  };
  const auto z = [&](const ParameterEstimate& e) {
    return is_coefficient(e) && state_->fit.regular ? e.value / e.std_error : not_a_number;
  };
  const auto p_value = [&](const ParameterEstimate& e) {
    if (e.confidence_curve) return e.confidence_curve->compute_p_value(0);
    const double corrected_z = (z(e) + e.shift / e.std_error) / e.se_multiplier;
    return std::isinf(e.df) ? 2 * normal_cdf(-std::abs(corrected_z))
                            : scaled_f_upper_tail(square(corrected_z), 1, e.df);
  };
  const Matrix draws = select_usable_draws(state_->draws);
  const auto interval = [&](const ParameterEstimate& e) {
    return draws.rows() > 0 && !e.confidence_curve
               ? compute_percentile_interval(state_->fit, draws, &e - all.data(), level)
               : compute_wald_interval(e, level);
  };
  Table table;
  table.add("parameter", texts(&ParameterEstimate::parameter))
      .add("term", texts(&ParameterEstimate::term))
      .add("name", texts(&ParameterEstimate::name))
      .add("estimate", numbers(&ParameterEstimate::value))
      .add("std_error", numbers(&ParameterEstimate::std_error))
      .add("z", numbers(z))
      .add("p_value", numbers(p_value))
      .add("lower", numbers([&](const ParameterEstimate& e) { return interval(e).low; }))
      .add("upper", numbers([&](const ParameterEstimate& e) { return interval(e).high; }))
      .add("kind", texts([](const ParameterEstimate& e) { return name_of(e.kind); }))
      .add("df", numbers([](const ParameterEstimate& e) {
             return std::isnan(e.std_error) ? not_a_number : e.df;
           }));
  return table;
}

NamedValues Result::coefficients() const {
  const std::string primary_name = state_->estimator->describe_model().primary_parameter;
  NamedValues values;
  for (const ParameterEstimate& estimate : state_->fit.estimates) {
    if (estimate.parameter != primary_name) continue;
    values.emplace_back(estimate.term.empty() ? "(Intercept)" : estimate.term,
                        apply_link(estimate.link, estimate.value));
  }
  return values;
}

NamedValues Result::parameters() const {
  NamedValues values;
  for (const ParameterEstimate& estimate : state_->fit.estimates) {
    if (!is_coefficient(estimate)) values.emplace_back(estimate.name, estimate.value);
  }
  return values;
}

Matrix Result::covariance() const {
  const std::vector<ParameterEstimate>& all = state_->fit.estimates;
  if (all.size() > max_covariance_size) {
    throw_input_error(
        "a covariance matrix of {} estimates is past the limit of {}; their standard errors are "
        "in the table of estimates",
        all.size(), max_covariance_size);
  }
  Matrix matrix(all.size(), all.size(), not_a_number);
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t j = 0; j < all.size(); ++j) {
      if (!std::isnan(all[i].std_error + all[j].std_error)) matrix(i, j) = state_->covariance(i, j);
    }
  }
  return matrix;
}

const std::string& Result::error_method() const { return state_->error_method; }
const std::vector<std::string>& Result::corrections() const { return state_->fit.corrections; }
const NamedValues& Result::statistics() const { return state_->fit.statistics; }
const std::vector<Test>& Result::tests() const { return state_->fit.tests; }
const std::vector<std::pair<std::string, Table>>& Result::tables() const {
  return state_->fit.tables;
}

bool Result::has_data() const { return state_->rows.has_value(); }

bool Result::has_rows() const { return state_->rows || state_->window; }

const Table& Result::get_rows() const { return state_->window ? *state_->window : data(); }

const Table& Result::data() const {
  if (state_->window) {
    throw_input_error(
        "this needs the fitted rows, but with_data was given another window of the series; give "
        "it the fitted rows, or fit that window");
  }
  const std::optional<Table>& rows = state_->rows;
  if (!rows)
    throw_input_error(
        "this needs the fitted rows, which the result does not hold; give it the data again");
  return *rows;
}

}  // namespace skewfit
