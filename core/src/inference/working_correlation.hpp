#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inference/covariance.hpp"

namespace skewfit {

/// A Gaussian model of the dependence among rows, from which tests of a marginal distribution
/// simulate their null. Clusters have random effects, which give the exchangeable correlation of
/// Liang and Zeger (1986), and lags an autoregression, as in the sieve bootstrap (Buhlmann 1997).
class WorkingCorrelation {
 public:
  /// Independent rows.
  WorkingCorrelation() = default;
  /// Estimates the correlations of `residuals` by moments. `terms` come from `build_dependence`.
  WorkingCorrelation(std::span<const Dependence> terms, Vector residuals);

  /// Fills `values` with draws that are standard normal on each row and have this correlation.
  void draw_normals(std::uint64_t seed, std::uint64_t replicate, MutableSpan values) const;

 private:
  struct RandomEffect {
    Array<std::int32_t> groups;
    std::size_t group_count = 0;
    double variance = 0;
  };
  // The best linear predictor of a value from as many earlier ones as it has coefficients.
  struct LagPredictor {
    Vector coefficients;
    double error_variance = 1;
  };

  void estimate_random_effects(std::span<const Dependence> terms, ConstSpan standardized);
  void estimate_autoregression(std::size_t order, ConstSpan standardized);

  std::vector<RandomEffect> effects_;
  std::vector<LagPredictor> predictors_{{}};  // by order
};

}  // namespace skewfit
