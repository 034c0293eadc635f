#pragma once

#include <cstddef>

#include "fit/parameter_map.hpp"
#include "models/regression/regression_estimator.hpp"

namespace skewfit::partitions {

/// The optimisation variables defined by a pilot sample. The driver and every partition build this
/// from the same pilot sample, so that their sums can be added.
class SharedBasis {
 public:
  SharedBasis(const RegressionEstimator& estimator, const Table& pilot, double observations,
              const Execution& execution);
  SharedBasis(const SharedBasis&) = delete;
  SharedBasis& operator=(const SharedBasis&) = delete;

  const ParameterMap& get_parameter_map() const { return parameter_map_; }
  /// The number of design columns that the others determine on the pilot's rows.
  std::size_t count_aliased_columns() const;

  /// The likelihood of other rows, in these variables.
  Regression make_model(const RegressionProblem& part) const;
  /// For each row of `part`, its absolute residual from the linear dependences that alias columns
  /// in the pilot sample. All are 0, up to rounding, unless `part` increases the rank.
  Vector compute_departures(const RegressionProblem& part) const;

 private:
  RegressionProblem problem_;
  ParameterMap parameter_map_;
};

}  // namespace skewfit::partitions
