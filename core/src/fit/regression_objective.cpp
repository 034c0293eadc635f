#include "fit/regression_objective.hpp"

#include <cmath>

namespace skewfit {
namespace {

// The penalty is weight * log(1 + rate * slant^2) (Azzalini and Arellano-Valle 2013).
constexpr double penalty_weight = 0.875913;
constexpr double penalty_rate = 0.85625;

}  // namespace

double compute_slant_penalty(double slant) {
  return penalty_weight * std::log1p(penalty_rate * square(slant));
}

RegressionObjective::RegressionObjective(const ParameterMap& parameter_map, const Regression& model,
                                         EvaluationSettings settings, bool penalises_slant,
                                         const QuadraticSurrogate* surrogate)
    : parameter_map_(parameter_map), model_(model), settings_(settings), surrogate_(surrogate) {
  const auto slant = model.info().find(ParameterRole::slant);
  if (penalises_slant && slant) penalised_ = model.get_variable_index(*slant);
}

bool RegressionObjective::prepare(ConstSpan x, bool derivatives) {
  auto next = model_.make_terms(x, settings_, derivatives, terms_.get());
  if (!next) return false;
  terms_ = std::move(next);
  return true;
}

double RegressionObjective::compute_value(ConstSpan x) {
  if (!prepare(x, false)) return -infinity;
  return model_.compute_sum(x, *terms_) +
         (surrogate_ != nullptr ? surrogate_->compute_value(x) : 0) -
         (penalised_ ? compute_slant_penalty(x[*penalised_]) : 0);
}

void RegressionObjective::compute_derivatives(ConstSpan x, Derivatives& local) {
  if (!prepare(x, true)) {
    local.value = -infinity;
    return;
  }
  model_.compute_derivatives(x, *terms_, settings_, local);
  if (surrogate_ != nullptr) surrogate_->add_derivatives(x, local);
  if (model_.info().find(ParameterRole::location)) set_variable_scales(x, local);
  if (!penalised_) return;
  const std::size_t i = *penalised_;
  const double u = 1 + penalty_rate * square(x[i]);
  local.value -= compute_slant_penalty(x[i]);
  local.gradient[i] -= 2 * penalty_weight * penalty_rate * x[i] / u;
  local.negative_hessian.dense_columns(i, i) +=
      2 * penalty_weight * penalty_rate * (2 - u) / square(u);
}

// A location is measured in scales, and a slant in proportion to its size.
void RegressionObjective::set_variable_scales(ConstSpan x, Derivatives& local) const {
  const LinearPredictorModel& indices = model_.get_predictor_model();
  double log_scale = 0;
  if (model_.is_constant(1)) {
    log_scale = x[model_.get_variable_index(1)];
  } else if (const SparseVector lift = parameter_map_.get_intercept_direction(1); !lift.empty()) {
    log_scale = evaluate(lift, x) / static_cast<double>(lift.size());
  }
  const double scale = std::exp(log_scale);
  local.variable_scales.assign(x.size(), 1);
  for (std::size_t local_index = 0, size = indices.get_predictors()[0].size(); local_index < size;
       ++local_index) {
    local.variable_scales[indices.get_variable_index(0, local_index)] = scale;
  }
  if (const auto slant = model_.info().find(ParameterRole::slant);
      slant && model_.is_constant(*slant)) {
    local.variable_scales[model_.get_variable_index(*slant)] +=
        std::abs(x[model_.get_variable_index(*slant)]);
  }
}

}  // namespace skewfit
