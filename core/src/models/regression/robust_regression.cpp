#include "models/regression/robust_regression.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "criterion/power_integral.hpp"
#include "models/regression/automatic_q.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

using Kind = EstimationMethod::Kind;

constexpr std::size_t max_suspect_row_count = 10;

void check_formulas(const EstimationMethod& method, const RegressionFormulas& formulas) {
  const FamilyInfo& info = formulas.family->info();
  if (formulas.reader.get_exposure() && info.equivariance != Equivariance::mean_dispersion) {
    if (method.kind != Kind::lq) {
      throw_input_error(
          "exposure gives each row its own scale, but this criterion needs one scale; use 'lq'");
    }
    if (info.equivariance == Equivariance::scale && method.is_centred()) {
      throw_input_error(
          "exposure gives each row its own {0} shape, but criterion 'lq' needs one shape; use "
          "the tweedie family with power fixed at 2",
          info.name);
    }
  }
  for (std::size_t k = 0; k < info.size(); ++k) {
    if (!formulas.formulas[k]) continue;
    const ParameterInfo& parameter = info.parameters[k];
    if (method.kind == Kind::lid) {
      throw_input_error(
          "criterion 'lid' fits a sample without predictors; for a regression, use 'lq' or "
          "'huber'");
    }
    if (k == info.primary_parameter()) continue;
    if (method.kind == Kind::huber) {
      throw_input_error(
          "criterion 'huber' has one scale for all rows; to give it a formula, use 'lq'");
    }
    if (method.is_centred() && k != get_scale_parameter(info) &&
        parameter.role != ParameterRole::dispersion) {
      throw_input_error(
          "criterion 'lq' needs the same {} on every row, so it cannot have a formula",
          parameter.name);
    }
  }
}

// The rows with the least weight, the least first. A full weight is not suspect.
std::vector<std::size_t> find_lowest_weight_rows(ConstSpan weights) {
  std::vector<std::size_t> rows;
  double threshold = 1;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] >= threshold) continue;
    const auto weight_of = [&](std::size_t row) { return weights[row]; };
    rows.insert(std::ranges::upper_bound(rows, weights[i], {}, weight_of), i);
    if (rows.size() > max_suspect_row_count) rows.pop_back();
    if (rows.size() == max_suspect_row_count) threshold = weights[rows.back()];
  }
  return rows;
}

Table make_suspect_table(const RegressionEstimator& estimator, const Table& rows, const Fit& fit) {
  const Array<double> weights = compute_robust_weights(estimator, rows, fit);
  const std::vector<std::size_t> chosen = find_lowest_weight_rows(weights);
  if (chosen.empty()) return {};
  const Table taken = rows.take(chosen);
  const Outcomes fitted = estimator.compute_outcomes(taken, fit.get_values());
  Vector tail(chosen.size());
  Vector upper(chosen.size());
  fitted.distributions.probability(fitted.response.y, Tail::lower, Scale::plain, tail);
  fitted.distributions.probability(fitted.response.y, Tail::upper, Scale::plain, upper);
  for (std::size_t i = 0; i < tail.size(); ++i) tail[i] = std::min(tail[i], upper[i]);
  Table table;
  table.add("row", list_row_numbers(taken))
      .add("observed", fitted.response.y)
      .add("weight", weights.take(chosen))
      .add("tail_probability", std::move(tail));
  return table;
}

}  // namespace

void check_method(const EstimationMethod& method, const RegressionFormulas& formulas,
                  const FitOptions& options) {
  if (method.kind == Kind::ml) return;
  for (const auto& [option, expression] : formulas.reader.list_given_options()) {
    if (option == "counts" || option == "sampling_weights" || option == "exposure") continue;
    throw_input_error(
        "criterion '{}' needs uncensored and untruncated values, so it cannot be combined with {}",
        options.criterion, option);
  }
  if (options.algorithm != "newton" || options.penalty != "auto") {
    throw_input_error("{} goes with criterion = 'ml'",
                      options.penalty != "auto" ? "penalty" : "algorithm");
  }
  check_formulas(method, formulas);
}

Fit fit_robustly(const RegressionProblem& problem, const EstimationMethod& method) {
  const RobustSearch search(problem, method);
  return method.is_q_estimated() ? fit_with_automatic_q(search)
                                 : search.make_final_fit(search.solve_at(method.q));
}

EstimationMethod get_fitted_method(const RegressionEstimator& estimator, const Fit& fit) {
  EstimationMethod method = estimator.get_method();
  for (const auto& [name, value] : fit.statistics) {
    if (name == "q") method.q = value;
  }
  return method;
}

Vector compute_robust_weights(const RegressionEstimator& estimator, const Table& rows,
                              const Fit& fit) {
  const EstimationMethod method = get_fitted_method(estimator, fit);
  Vector weights(rows.rows(), 1);
  if (method.kind == Kind::ml || method.q == 1) return weights;
  const FamilyInfo& info = estimator.get_family().info();
  const Outcomes fitted = estimator.compute_outcomes(rows, fit.get_values());
  const ConstSpan y = fitted.response.y;
  const auto parameters = fitted.distributions.parameters();

  if (method.kind == Kind::huber) {
    const ConstSpan loc = parameters[0].second;
    const double clip_threshold = method.tuning * parameters[1].second[0];
    for (std::size_t i = 0; i < y.size(); ++i) {
      weights[i] =
          clip_threshold / std::max(clip_threshold, std::abs(y[i] - loc[loc.size() > 1 ? i : 0]));
    }
    return weights;
  }

  fitted.distributions.density(y, Scale::log, weights);
  const std::size_t k = get_scale_parameter(info);
  if (info.equivariance == Equivariance::mean_dispersion) {
    const double log_unit = compute_log_positive_median(y, fitted.counts);
    for (std::size_t i = 0; i < y.size(); ++i) weights[i] += y[i] > 0 ? log_unit : 0;
  } else if (method.is_centred() && uses_log_response(info, parameters[k].second.size() > 1)) {
    Vector logs(y.size());
    arrays::log(y, logs);
    arrays::add_multiple(1, logs, weights);
  } else if (const ConstSpan size = parameters[k].second; size.size() > 1) {
    Vector log_size(size.begin(), size.end());
    if (info.parameters[k].coordinate == Coordinate::log) arrays::log(size, log_size);
    arrays::add_multiple(1, log_size, weights);
  }
  arrays::standardise(weights, std::ranges::max(weights), 1 - method.q, weights);
  arrays::exp(weights, weights);
  return weights;
}

void annotate_robust_fit(const RegressionEstimator& estimator, const Table& rows, Fit& fit) {
  const EstimationMethod& method = estimator.get_method();
  if (method.is_q_estimated()) {
    const double q = get_fitted_method(estimator, fit).q;
    fit.notes.push_back(fmt::format("q = {:g} was chosen from the data{}.", q,
                                    q == 1 ? ", and gives every row its full weight" : ""));
  }
  if (method.raw && method.has_biased_maximum()) {
    fit.notes.emplace_back(
        "Raw estimates are biased, even in large samples without outliers. RAIC and RBIC depend on "
        "the units and on q, so do not use them to choose a model or q.");
  }
  if (method.kind == Kind::lid) {
    fit.notes.emplace_back(
        "A least informative distribution is inefficient, and is not robust to a single extreme "
        "outlier. Criterion 'lq' has neither drawback.");
  }
  if (Table table = make_suspect_table(estimator, rows, fit); table.rows() > 0) {
    fit.tables.emplace_back("suspect_rows", std::move(table));
  }
}

std::string make_column_name(const Estimate& estimate, const Table& table) {
  return table.has(estimate.name) ? estimate.parameter + ':' + estimate.term : estimate.name;
}

Vector list_row_numbers(const Table& rows) {
  Vector numbers(rows.rows());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = static_cast<double>(rows.row_number(i));
  }
  return numbers;
}

}  // namespace skewfit
