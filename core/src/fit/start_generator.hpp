#pragma once

#include <vector>

#include "fit/optimization_problem.hpp"

namespace skewfit {

constexpr bool is_shape(ParameterRole role) {
  return role != ParameterRole::location && role != ParameterRole::scale &&
         role != ParameterRole::mean && role != ParameterRole::dispersion;
}

/// Starting points: given shapes, with the other parameters matched to the data.
class StartGenerator {
 public:
  explicit StartGenerator(const OptimizationProblem& optimization);

  /// The family's own, most promising first, with the fixed parameters put in.
  const std::vector<ParameterVector>& get_shapes() const { return shapes_; }
  /// Shapes near the ends of the range. Few rows often have a maximum there, and many rows seldom.
  std::vector<ParameterVector> list_extreme_shapes(bool rows_are_few) const;

  /// How many ways there are to match the data to one set of shapes.
  std::size_t get_variant_count() const;
  Vector make_start(const ParameterVector& shapes, std::size_t variant = 0) const;

 private:
  void match_spread(const ParameterVector& shapes, const PreliminaryFit::LinearFit& line,
                    Vector& x) const;
  void match_mean_and_dispersion(double power, std::size_t variant, Vector& x) const;

  const OptimizationProblem& optimization_;
  const ParameterMap& parameter_map_;
  double mean_ = 0;  // of the residuals
  ResidualMoments residual_moments_;
  std::vector<ParameterVector> shapes_;
};

}  // namespace skewfit
