#pragma once

#include "models/partially_linear/partially_linear_problem.hpp"
#include "models/series/series_estimator.hpp"

namespace skewfit {

/// The partially linear autoregression. Its estimates are beta, rho if the innovations are "ar1",
/// the scale and the shapes. The curve is one of the fit's tables.
class PartiallyLinearEstimator final : public SeriesEstimator {
 public:
  PartiallyLinearEstimator(Formula formula, ParametricStart guess,
                           const PartiallyLinearOptions& options);
  /// Builds the estimator, and scales a built-in parametric start (`options.guess`) to the response
  /// in `rows`.
  static std::shared_ptr<const PartiallyLinearEstimator> from_data(
      const Formula& formula, const PartiallyLinearOptions& options, const Table& rows);

  const PartiallyLinearLags& lags() const { return problem_.lags; }

  ModelDescription describe_model() const override;
  Fit fit(const Table& rows, const Refit& refit) const override;
  void annotate_fit(const Table& rows, const Covariance& covariance, Fit& fit) const override;
  ParameterSpace build_parameter_space(const Table& rows) const override;
  FilteredSeries filter_series(const Table& rows, const Fit& fit) const override;
  std::unique_ptr<ForecastProcess> make_process(const Fit& fit, const Table& future,
                                                std::size_t steps) const override;
  void set_forecast_origin(const Table& rows, Fit& fit) const override;
  void to_json(nlohmann::json& saved) const override;

 private:
  class PartiallyLinearProcess;

  PartiallyLinearProblem problem_;  // with nothing fixed
};

}  // namespace skewfit
