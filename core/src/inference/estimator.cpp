#include "inference/estimator.hpp"

#include "base/input_error.hpp"
#include "inference/fitted_outcomes.hpp"
#include "inference/observed_data.hpp"
#include "inference/parameter_space.hpp"
#include "inference/prediction.hpp"
#include "inference/quantile_residuals.hpp"

namespace skewfit {

Design Estimator::build_design(const Table& /*rows*/, ConstSpan /*estimates*/) const {
  throw_input_error("a {} model has no design matrix", describe_model().model);
}

ObservedData Estimator::read_observed_data(const Table& /*rows*/) const {
  throw_input_error("the likelihood of the model '{}' cannot be compared with another",
                    describe_model().model);
}

ParameterSpace Estimator::build_parameter_space(const Table& /*rows*/) const {
  throw_input_error("the model '{}' has no likelihood ratio tests", describe_model().model);
}

FittedRows Estimator::compute_fitted_rows(const Table& rows, ConstSpan estimates) const {
  return make_fitted_rows(compute_outcomes(rows, estimates));
}

FittedRows make_fitted_rows(const Outcomes& fitted) {
  Centre centre(fitted.distributions, fitted.response.y.size());
  return {
      fitted.response,
      fitted.counts,
      centre.name,
      std::move(centre.values),
      [distributions = fitted.distributions] { return distributions.property("sd"); },
      [fitted](std::uint64_t seed) { return compute_randomized_quantile_residuals(fitted, seed); }};
}

}  // namespace skewfit
