#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formula/formula.hpp"
#include "inference/estimator.hpp"
#include "inference/parameter_space.hpp"
#include "models/series/forecast_process.hpp"
#include "skewfit/series.hpp"

namespace skewfit {

/// A series with its conditional distribution on each row, given the past.
struct FilteredSeries : LocationScaleSeries {
  Array<double> y;  ///< Without the first rows, which have no such distribution.
};

/// The base class of time-series models. A subclass implements fitting, filtering and forecasting.
///
/// The state that a forecast needs besides the estimates is stored in the fit's tables, and so is
/// saved.
class SeriesEstimator : public Estimator {
 public:
  const Family& family() const { return *family_; }
  const Formula& formula() const { return formula_; }
  const std::string& index() const { return index_; }
  Array<double> read_response(const Table& rows) const;

  /// `fit` may have estimates alone.
  virtual FilteredSeries filter_series(const Table& rows, const Fit& fit) const = 0;
  /// Throws InputError if the fit's tables do not match the model. `future` has a row for each step
  /// if the formula has regressors.
  virtual std::unique_ptr<ForecastProcess> make_process(const Fit& fit, const Table& future,
                                                        std::size_t steps) const = 0;

  /// Sets the state from which `fit` forecasts to the end of `rows`, at the same estimates.
  virtual void set_forecast_origin(const Table& rows, Fit& fit) const = 0;

  bool has_independent_rows() const final { return false; }
  std::vector<RequiredValue> list_required_values() const final;
  ObservedData read_observed_data(const Table& rows) const final;
  Vector compute_row_logliks(const Table& rows, ConstSpan estimates) const final;
  Outcomes compute_outcomes(const Table& rows, ConstSpan estimates) const final;
  std::vector<std::string> list_predictor_columns() const final {
    return formula_.list_predictor_columns();
  }
  Distribution predict_distributions(const Table& rows, ConstSpan estimates) const final;
  Table predict(const Table& rows, const Fit& fit, const Covariance& covariance,
                const PredictOptions& options) const final;

  /// A fit with these estimates, and nothing else.
  Fit make_fit_from_values(ConstSpan estimates) const;
  /// Throws InputError for a loaded fit that is not one of this model.
  void check_loaded(const Fit& fit) const;

 protected:
  SeriesEstimator(const std::string& family, Formula formula, const SeriesOptions& options);

  /// The response for a refit: that of `rows`, or one simulated from `process`.
  Array<double> build_refit_response(
      const Table& rows, const Refit& refit,
      const std::function<std::unique_ptr<ForecastProcess>()>& process) const;
  /// Throws InputError if `y` is constant or has fewer than `min_row_count` values.
  void check_series(ConstSpan y, std::size_t min_row_count) const;

  /// Declare the estimates in order, and then call `fix_estimates`.
  void declare_estimate(ParameterEstimate estimate) {
    declared_.estimates.push_back(std::move(estimate));
  }
  void declare_parameter(const std::string& name, Interval range = {}, Link link = Link::identity);
  void declare_family(std::size_t first_parameter);
  void fix_estimates(const NamedNumbers& fixed);
  /// The estimates with their names, and their values if they are fixed.
  std::vector<ParameterEstimate> get_declared_estimates(const Refit& refit = {}) const;
  /// The innovations' family with this location. The scale is free if the model has no estimate of
  /// that name, because its variance has other parameters.
  DistributionSpec specify_innovations(ParameterSpec location) const;
  /// Names the estimates, and gives the rows that the likelihood leaves out a score of 0.
  void finalize_fit(Fit& fit, std::size_t presample_count) const;

  /// Adds autocorrelations and Ljung-Box tests of the residuals and, if `tests_squares`, of their
  /// squares.
  void add_diagnostics(const FilteredSeries& filtered, std::size_t fitted_lags, bool tests_squares,
                       Fit& fit) const;
  /// One column of a table of the fit. Throws InputError if it is missing or not finite.
  static ConstSpan get_table_column(const Fit& fit, std::string_view table,
                                    std::string_view column);

  static void set_table(std::string_view name, Table table, Fit& fit);

  void save_common(nlohmann::json& saved) const;

  /// The fit with `step` added to one estimate and the final state updated to match; nullopt if the
  /// fit lacks the tables that this needs.
  virtual std::optional<Fit> perturb_estimate(const Fit& /*fit*/, std::size_t /*estimate*/,
                                              double /*step*/) const {
    return std::nullopt;
  }

 private:
  /// The factor by which estimation error widens each step's prediction interval. Empty if it is
  /// negligible, or if the model has no exact forecast mean and sd.
  Vector compute_width_factors(const Fit& fit, const Covariance& covariance, const Table& future,
                               std::size_t steps, double level) const;

  const Family* family_;
  Formula formula_;
  std::string index_;
  std::size_t ljung_box_lags_;
  Fit declared_;
};

/// The values that each row of a series must have: those of the formula, and the index if any.
std::vector<RequiredValue> list_series_values(const Formula& formula, const std::string& index);

/// The AuxiliarySpec::key of the linear effect of the series' value `lag` steps earlier.
std::string make_lag_key(std::size_t lag);

/// Reads what `save_common` wrote into `options`, and gives the formula.
Formula load_common(const nlohmann::json& saved, const Fit& fit, SeriesOptions& options);

}  // namespace skewfit
