#pragma once

#include "models/ar_garch/recursion.hpp"
#include "models/series/forecast_process.hpp"

namespace skewfit {

/// The model of models/ar_garch/recursion.hpp. With a constant variance, h is 1 and the scale is in
/// `noise`.
struct ArGarchProcess final : ForecastProcess {
  std::size_t get_step_count() const override { return trend.size(); }
  LocationScaleSeries predict_next() const override;
  void propagate_paths(Matrix& paths) const override;
  std::optional<ForecastMoments> compute_moments() const override;

  const Family* family = nullptr;
  ParameterVector noise{};
  Lags lags;
  Vector phi;
  Vector variance_coefficients;
  Vector trend;  ///< x'beta at each step.

  /// The last values of u, e and h, oldest first: as many of each as the longest lag.
  Vector errors;
  Vector innovations;
  Vector variances;

 private:
  class Path;
};

}  // namespace skewfit
