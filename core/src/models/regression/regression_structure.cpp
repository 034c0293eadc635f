// The data and the parameter space of a RegressionEstimator, for comparisons of likelihoods.

#include "inference/observed_data.hpp"
#include "models/parameter_spec.hpp"
#include "models/regression/regression_estimator.hpp"

namespace skewfit {

ObservedData RegressionEstimator::read_observed_data(const Table& rows) const {
  const ResponseReader& reader = formulas_.reader;
  ObservedData data{.expressions = {{"response", reader.response().get_text()}}};
  for (const auto& [option, expression] : reader.list_given_options()) {
    data.expressions.emplace(option, expression.get_text());
  }
  if (rows.rows() > 0) data.responses.push_back(reader.read(rows));
  return data;
}

ParameterSpace RegressionEstimator::build_parameter_space(const Table& rows) const {
  const Vector fixed = declared_.get_values();
  DistributionSpec distribution{&get_family()};
  for (std::size_t k = 0; k < get_family().info().size(); ++k) {
    const Equation& equation = equations_[k];
    const std::string name(get_family().info().parameters[k].name);
    distribution.parameters.push_back(
        equation.design_spec
            ? specify_formula(name, *equation.design_spec,
                              ConstSpan(fixed).subspan(equation.first, equation.size()), rows)
            : ParameterSpec{name, fixed[equation.first]});
  }
  return {.equations = {std::move(distribution)}};
}

}  // namespace skewfit
