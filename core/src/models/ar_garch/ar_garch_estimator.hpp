#pragma once

#include "formula/design_spec.hpp"
#include "models/ar_garch/recursion.hpp"
#include "models/series/series_estimator.hpp"

namespace skewfit {

/// A regression with autoregressive errors. Its variance is GARCH or, with no arch lag, constant.
///
/// The estimates are the coefficients; phi; omega, arch, gjr and garch, or the scale; and the
/// shapes.
class ArGarchEstimator final : public SeriesEstimator {
 public:
  ArGarchEstimator(const std::string& family, Formula formula, DesignSpec design_spec,
                   std::vector<std::string> terms, const Lags& lags, const SeriesOptions& options);

  /// Takes factor levels and spline knots from `rows`.
  static std::shared_ptr<const ArGarchEstimator> from_data(const std::string& family,
                                                           const Formula& formula, const Lags& lags,
                                                           const SeriesOptions& options,
                                                           const Table& rows);
  /// These throw InputError if a lag order is out of range.
  static Lags parse_lags(const ArOptions& options);
  static Lags parse_lags(const GarchOptions& options);

  ModelDescription describe_model() const override;
  Fit fit(const Table& rows, const Refit& refit) const override;
  void annotate_fit(const Table& rows, const Covariance& covariance, Fit& fit) const override;
  ParameterSpace build_parameter_space(const Table& rows) const override;
  FilteredSeries filter_series(const Table& rows, const Fit& fit) const override;
  std::unique_ptr<ForecastProcess> make_process(const Fit& fit, const Table& future,
                                                std::size_t steps) const override;
  Design build_design(const Table& rows, ConstSpan /*estimates*/) const override {
    return design_spec_.build_design(rows);
  }
  void set_forecast_origin(const Table& rows, Fit& fit) const override;
  void to_json(nlohmann::json& saved) const override;

  const std::vector<std::string>& get_terms() const { return terms_; }
  bool has_levels_of(const Table& rows) const { return design_spec_.has_levels_of(rows); }

  /// The process that follows `rows`, at these estimates.
  std::unique_ptr<ForecastProcess> make_process_after(const Table& rows, ConstSpan estimates,
                                                      const Table& future, std::size_t steps) const;

 private:
  // The estimates, by kind.
  struct ParameterBlocks {
    ConstSpan coefficients;
    ConstSpan phi;
    Vector variance;
    ParameterVector noise{};
  };
  // The filtered series. `errors` covers every row; `innovations` and `variances` omit the
  // presample rows.
  struct FilterState {
    Array<double> y;
    Vector errors;
    Vector innovations;
    Vector variances;
  };

  bool is_garch() const { return lags_.arch > 0; }
  std::size_t get_max_lag() const { return std::max(lags_.ar, lags_.get_max_variance_lag()); }
  void declare_estimates();
  void check_fixed_values() const;
  ParameterBlocks split_estimates(ConstSpan estimates) const;
  FilterState run_recursions(const Table& rows, const ParameterBlocks& blocks) const;
  FilteredSeries make_filtered_series(FilterState past, const ParameterBlocks& blocks) const;
  Table make_final_state(const FilterState& past) const;
  void add_last_terms(const Table& rows, Table& table) const;
  void store_final_state(const Table& rows, const FilterState& past, Fit& fit) const;
  std::optional<Fit> perturb_estimate(const Fit& fit, std::size_t estimate,
                                      double step) const override;
  void add_statistics(const ParameterBlocks& blocks, Fit& fit) const;

  DesignSpec design_spec_;
  std::vector<std::string> terms_;
  Lags lags_;
};

}  // namespace skewfit
