#pragma once

#include <memory>

#include "fit/parameter_map.hpp"
#include "fit/quadratic_surrogate.hpp"

namespace skewfit {

/// The penalty subtracted from the log-likelihood in a penalised fit.
double compute_slant_penalty(double slant);

/// A regression with given evaluation settings, as the solver's Objective.
class RegressionObjective final : public Objective {
 public:
  RegressionObjective(const ParameterMap& parameter_map, const Regression& model,
                      EvaluationSettings settings, bool penalises_slant,
                      const QuadraticSurrogate* surrogate = nullptr);

  double compute_value(ConstSpan x) override;
  void compute_derivatives(ConstSpan x, Derivatives& local) override;

 private:
  bool prepare(ConstSpan x, bool derivatives);
  void set_variable_scales(ConstSpan x, Derivatives& local) const;

  const ParameterMap& parameter_map_;
  const Regression& model_;
  EvaluationSettings settings_;
  const QuadraticSurrogate* surrogate_;
  std::optional<std::size_t> penalised_;      // the slant's variable
  std::unique_ptr<Regression::Terms> terms_;  // kept, because the next point may share its tables
};

}  // namespace skewfit
