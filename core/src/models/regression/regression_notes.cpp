// The description, notes and derived statistics of a RegressionEstimator.

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "models/aliases.hpp"
#include "models/coefficients.hpp"
#include "models/regression/centred_parameters.hpp"
#include "models/regression/regression_estimator.hpp"
#include "models/regression/robust_regression.hpp"

namespace skewfit {
namespace {

std::string format_label(std::string name) {
  std::ranges::replace(name, '_', ' ');
  name[0] = static_cast<char>(std::toupper(name[0]));
  return name;
}

void describe_sample(const Family& family, const ParameterVector& point, Fit& fit) {
  const Moments moments = family.moments(point);
  // Subtracting 3 from a kurtosis of 3 leaves only rounding error.
  const double excess = std::abs(moments.excess_kurtosis) < 1e-13 ? 0 : moments.excess_kurtosis;
  fit.statistics.insert(fit.statistics.end(), {{"mean", moments.mean},
                                               {"sd", std::sqrt(moments.variance)},
                                               {"skewness", moments.skewness},
                                               {"excess_kurtosis", excess}});
}

// `errors` is the distribution of a row whose index is 0.
void describe_intercept(const Family& family, const ParameterVector& errors, double intercept,
                        Fit& fit) {
  const FamilyInfo& info = family.info();
  const double mean = family.mean(errors);
  const double shift = info.equivariance == Equivariance::location_scale ? mean : std::log(mean);
  if (shift == 0) return;
  const std::string_view subject = info.equivariance == Equivariance::location_scale ? "location"
                                   : info.equivariance == Equivariance::scale
                                       ? "log of the scale"
                                       : "mean of the logarithm";
  if (!std::isfinite(shift)) {
    fit.notes.push_back(
        fmt::format("The intercept is for the {}. The fitted distribution has no mean.", subject));
    return;
  }
  fit.statistics.emplace_back("mean_intercept", intercept + shift);
  fit.notes.push_back(
      fmt::format("The intercept is for the {}. For the {} it is {:.6g}.", subject,
                  info.equivariance == Equivariance::location_scale ? "mean" : "log of the mean",
                  intercept + shift));
}

void describe_support(const Family& family, const ParameterVector& point, std::string_view of,
                      Fit& fit) {
  const Interval support = family.support(point);
  if (family.info().equivariance != Equivariance::location_scale) return;
  if (std::isinf(support.low) && std::isinf(support.high)) return;
  fit.notes.push_back(
      fmt::format("The fitted distribution of the {} has support from {:.6g} to {:.6g}.", of,
                  support.low, support.high));
}

}  // namespace

ModelDescription RegressionEstimator::describe_model() const {
  const FamilyInfo& info = get_family().info();
  ModelDescription heading{
      .model = "regression",
      .family = std::string(info.name),
      .formula = formulas_.main.get_text(),
      .title = fmt::format("{} {} by {}", format_label(std::string(info.title)),
                           has_formula_from(0) ? "regression" : "distribution, fitted",
                           method_.get_title()),
      .primary_parameter = std::string(info.parameters[info.primary_parameter()].name)};
  for (std::size_t k = 0; k < info.size(); ++k) {
    const std::optional<Formula>& formula = formulas_.formulas[k];
    if (!formula) continue;
    const ParameterInfo& parameter = info.parameters[k];
    const std::string_view link = get_link_name(get_formula_link(parameter));
    const std::string index =
        link.empty() ? std::string(parameter.name) : fmt::format("{}({})", link, parameter.name);
    if (k != info.primary_parameter()) {
      heading.details.emplace_back("Formula", fmt::format("{} {}", index, formula->get_text()));
    } else if (!link.empty()) {
      heading.details.emplace(heading.details.begin(), "Link", index);
    }
  }
  for (const auto& [option, expression] : formulas_.reader.list_given_options()) {
    heading.details.emplace_back(format_label(option), expression.get_text());
  }
  if (method_.kind == EstimationMethod::Kind::lid) {
    heading.details.emplace_back("Contaminant", method_.contaminant.family->info().name);
  }
  return heading;
}

void RegressionEstimator::annotate_fit(const Table& rows, const Covariance& covariance,
                                       Fit& fit) const {
  warn_of_aliases(fit);
  if (!is_usable(fit.status)) return;
  for (const Equation& equation : equations_) {
    if (equation.design_spec && rows.rows() > 0)
      record_aliases(*equation.design_spec, rows, equation.first, fit);
  }
  if (method_.kind != EstimationMethod::Kind::ml) annotate_robust_fit(*this, rows, fit);
  if (!has_constant_nuisance_parameters()) return;

  const FamilyInfo& info = get_family().info();
  ParameterVector point = get_constant_parameters(fit);
  const Equation& primary = equations_[info.primary_parameter()];
  if (info.find(ParameterRole::slant) && formulas_.main.has_intercept()) {
    fit.tables.emplace_back("centred parameters",
                            compute_centred_parameters(fit, primary.first, covariance));
  }
  if (!primary.design_spec) {
    if (!formulas_.reader.get_exposure()) describe_sample(get_family(), point, fit);
    describe_support(get_family(), point, "response", fit);
  } else if (info.equivariance != Equivariance::mean_dispersion) {
    point[info.primary_parameter()] = info.equivariance == Equivariance::scale ? 1 : 0;
    if (formulas_.main.has_intercept()) {
      describe_intercept(get_family(), point, fit.estimates[primary.first].value, fit);
    }
    describe_support(get_family(), point, "errors", fit);
  }
}

}  // namespace skewfit
