#include <algorithm>
#include <cmath>

#include "inference/delta_method.hpp"
#include "inference/prediction.hpp"
#include "model/exposure.hpp"
#include "models/aliases.hpp"
#include "models/coefficients.hpp"
#include "models/regression/regression_estimator.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// An extreme predictor value must not turn a positive parameter into 0 or infinity.
constexpr double max_log_parameter = 700;

// The parameters of a regression on some rows, and the designs that gave them.
class RowParameters {
 public:
  RowParameters(const RegressionEstimator& model, const Table& rows, ConstSpan estimates,
                const Array<double>& dispersion_factor, Execution execution)
      : model_(model),
        info_(model.get_family().info()),
        rows_(rows.rows()),
        execution_(std::move(execution)) {
    for (std::size_t k = 0; k < info_.size(); ++k) {
      const RegressionEstimator::Equation& equation = model.get_equation(k);
      const ConstSpan coefficients = estimates.subspan(equation.first, equation.size());
      Vector values(coefficients.begin(), coefficients.end());
      if (equation.design_spec) {
        values = evaluate_linear_predictor(
            designs_[k].emplace(equation.design_spec->build_design(rows)), coefficients);
        const Link link = get_formula_link(info_.parameters[k]);
        for (double& index : link == Link::log ? MutableSpan(values) : MutableSpan()) {
          index = std::clamp(index, -max_log_parameter, max_log_parameter);
        }
        apply_inverse_link_in_place(link, values);
      }
      if (info_.parameters[k].exposure_exponent != 0 && !dispersion_factor.empty()) {
        values.resize(rows_, values[0]);
        apply_exposure(info_.parameters[k], dispersion_factor, values);
      }
      values_.emplace(info_.parameters[k].name, std::move(values));
    }
  }

  Distribution make_distributions() const { return {info_.name, values_, execution_}; }

  std::vector<Sensitivity> compute_sensitivities(const Centre& centre, const Fit& fit) const {
    std::vector<Sensitivity> all;
    for (std::size_t k = 0; k < info_.size(); ++k) {
      const std::optional<Design>& design = designs_[k];
      const std::size_t first = model_.get_equation(k).first;
      const bool is_primary = k == info_.primary_parameter();
      if (!is_primary && info_.equivariance == Equivariance::mean_dispersion) continue;
      if (!is_primary && !design && std::isnan(fit.estimates[first].std_error)) continue;

      const Link link = design ? get_formula_link(info_.parameters[k]) : fit.estimates[first].link;
      Sensitivity& index = all.emplace_back();
      index.first = first;
      index.slope = is_primary ? compute_primary_derivative(centre)
                               : compute_numerical_derivative(k, link, centre);
      if (design) {
        index.blocks = design->blocks;
      } else {
        const double value = fit.estimates[first].value;
        arrays::standardise(index.slope, 0, 1 / compute_inverse_link_derivative(link, value),
                            index.slope);
      }
    }
    return all;
  }

 private:
  // The primary linear predictor shifts the response or its logarithm.
  Vector compute_primary_derivative(const Centre& centre) const {
    return info_.equivariance == Equivariance::location_scale ? Vector(rows_, 1) : centre.values;
  }

  // Central differences with loc set to 0, because a large location would cause cancellation.
  Vector compute_numerical_derivative(std::size_t k, Link link, const Centre& centre) const {
    constexpr double step = 1e-5;
    const std::string name(info_.parameters[k].name);
    const auto compute_perturbed_centre = [&](double move) {
      Distribution::Parameters perturbed = values_;
      if (info_.equivariance == Equivariance::location_scale) perturbed["loc"] = {0};
      Vector values(perturbed[name].begin(), perturbed[name].end());
      for (double& value : values) value = apply_inverse_link(link, apply_link(link, value) + move);
      perturbed[name] = std::move(values);
      return Distribution(info_.name, perturbed, execution_).property(centre.name);
    };
    Vector slope = compute_perturbed_centre(step);
    arrays::add_multiple(-1, compute_perturbed_centre(-step), slope);
    arrays::standardise(slope, 0, 0.5 / step, slope);
    return slope.size() == 1 ? Vector(rows_, slope[0]) : slope;
  }

  const RegressionEstimator& model_;
  const FamilyInfo& info_;
  std::size_t rows_;
  Execution execution_;
  std::array<std::optional<Design>, max_parameter_count> designs_;
  Distribution::Parameters values_;
};

}  // namespace

Distribution RegressionEstimator::predict_distributions(const Table& rows,
                                                        ConstSpan estimates) const {
  return RowParameters(*this, rows, estimates, formulas_.reader.compute_dispersion_factors(rows),
                       {})
      .make_distributions();
}

Design RegressionEstimator::build_design(const Table& rows, ConstSpan /*estimates*/) const {
  const std::optional<DesignSpec>& design_spec =
      equations_[get_family().info().primary_parameter()].design_spec;
  if (design_spec) return design_spec->build_design(rows);
  return {.row_count = rows.rows(),
          .names = {"(Intercept)"},
          .blocks = {{.columns = {0}}},
          .term_indices = {0}};
}

std::vector<std::string> RegressionEstimator::list_design_columns() const {
  return formulas_.main.list_predictor_columns();
}

void RegressionEstimator::check_estimability(const Table& rows, const Fit& fit) const {
  for (const Equation& equation : equations_) {
    if (equation.design_spec) require_estimable(*equation.design_spec, rows, equation.first, fit);
  }
}

Table RegressionEstimator::predict(const Table& rows, const Fit& fit, const Covariance& covariance,
                                   const PredictOptions& options) const {
  check_estimability(rows, fit);
  const Array<double> dispersion_factor = needs_full_distribution(options)
                                              ? formulas_.reader.compute_dispersion_factors(rows)
                                              : Array<double>();
  const RowParameters parameters(*this, rows, fit.get_values(), dispersion_factor,
                                 options.execution);
  const Distribution distributions = parameters.make_distributions();
  Centre centre(distributions, rows.rows());

  CentreError error;
  if (!covariance.empty() && !options.interval.empty() && options.interval != "plugin") {
    error = CentreError::from_fit(fit);
    const std::vector<Sensitivity> compute_sensitivities =
        parameters.compute_sensitivities(centre, fit);
    error.std_error = compute_delta_std_errors(compute_sensitivities, rows.rows(), fit, covariance,
                                               options.execution);
    error.df = compute_delta_df(compute_sensitivities, error.std_error, fit, covariance,
                                options.execution);
    const auto power = get_family().info().find(ParameterRole::variance_power);
    const bool is_normal = power && fit.estimates[equations_[*power].first].value == 0;
    error.is_relative =
        get_family().info().equivariance != Equivariance::location_scale && !is_normal;
  }
  return make_prediction_table(distributions, std::move(centre), error, options);
}

}  // namespace skewfit
