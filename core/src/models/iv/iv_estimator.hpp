#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/regression/regression_estimator.hpp"
#include "skewfit/iv.hpp"

namespace skewfit {

/// The two parsed and validated formulas of a model with instruments, independent of the data.
struct IvFormulas {
  static IvFormulas parse(const std::string& formula, const std::string& instruments,
                          const IvOptions& options, std::span<const std::string> available);
  std::vector<std::string> list_columns() const;
  RequiredValues list_required_values() const;
  /// The rows whose weight is not 0, unless that is all of them.
  std::optional<std::vector<std::size_t>> find_usable_rows(const Table& rows) const;

  Formula main;
  Formula exogenous;
  RowWeights weights;
};

/// Instrumental variables by control function: each endogenous column is regressed on the exogenous
/// ones, and its residuals join the main formula as the term "residual_NAME".
///
/// The estimates are those of that regression, and then each first stage's coefficients. Its
/// distributions are given the instruments as well as the terms.
class IvEstimator final : public Estimator {
 public:
  static std::shared_ptr<const IvEstimator> from_data(const IvFormulas& formulas,
                                                      const IvOptions& options, const Table& rows);
  static std::shared_ptr<const IvEstimator> load(const nlohmann::json& saved, const Fit& fit);

  /// Leaves the second stage unset; `from_data` and `load` set it.
  IvEstimator(IvFormulas formulas, DesignSpec main, DesignSpec exogenous);

  ModelDescription describe_model() const override;
  Fit fit(const Table& rows, const Refit& refit) const override;
  void add_small_sample_corrections(const Covariance& covariance, Fit& fit) const override;
  void add_confidence_curves(const Table& rows, const ErrorOptions& options,
                             const Covariance& covariance, Fit& fit) const override;
  void annotate_fit(const Table& rows, const Covariance& covariance, Fit& fit) const override;
  std::optional<std::vector<std::size_t>> find_usable_rows(const Table& rows) const override {
    return formulas_.find_usable_rows(rows);
  }
  Array<double> evaluate_counts(const Table& rows) const override {
    return formulas_.weights.evaluate_weights(rows);
  }
  bool has_sampling_weights() const override { return formulas_.weights.has_sampling_weights(); }
  bool has_full_likelihood() const override { return false; }
  std::vector<RequiredValue> list_required_values() const override;
  Vector compute_row_logliks(const Table& rows, ConstSpan estimates) const override;
  Outcomes compute_outcomes(const Table& rows, ConstSpan estimates) const override;
  /// The centres are the predictions, which leave out the first stages' residuals.
  FittedRows compute_fitted_rows(const Table& rows, ConstSpan estimates) const override;
  std::vector<std::string> list_predictor_columns() const override;
  std::vector<std::string> list_centre_columns() const override { return main_.list_columns(); }
  Distribution predict_distributions(const Table& rows, ConstSpan estimates) const override;
  void check_estimability(const Table& rows, const Fit& fit) const override;
  Table predict(const Table& rows, const Fit& fit, const Covariance& covariance,
                const PredictOptions& options) const override;
  /// Includes the first stages' residuals.
  Design build_design(const Table& rows, ConstSpan estimates) const override;
  std::vector<std::string> list_design_columns() const override { return list_predictor_columns(); }
  void to_json(nlohmann::json& saved) const override;

 private:
  std::size_t count_second_stage_estimates() const {
    return second_stage_->get_declared_estimates().size();
  }
  /// The index of the coefficient of an endogenous column's residuals.
  std::size_t find_control_index(std::size_t endogenous) const;
  /// The index of a term's coefficient, or `count_second_stage_estimates()` if the main formula
  /// lacks the term.
  std::size_t find_coefficient(const std::string& term) const;
  std::vector<Vector> build_endogenous_columns(const Table& rows) const;
  /// The part of each row's error that the first stages' residuals predict.
  Vector compute_control_function(const Table& rows, ConstSpan estimates) const;
  std::vector<Vector> build_structural_columns(const Table& rows, const Fit& fit) const;
  void widen_confidence_intervals(const Table& rows, const Fit& fit, Covariance covariance,
                                  const PredictOptions& options, Table& predictions) const;
  Table with_controls(Table rows, const std::vector<Array<double>>& residuals) const;
  Table with_zero_controls(const Table& rows) const;
  Table with_fitted_controls(const Table& rows, ConstSpan estimates) const;
  /// The exogenous columns that the main formula has too.
  Design select_included_exogenous(const Design& exogenous) const;
  void add_first_stage_tests(const Table& rows, const Covariance& covariance, Fit& fit) const;
  void add_exogeneity_test(const Covariance& covariance, Fit& fit) const;

  IvFormulas formulas_;
  DesignSpec main_;
  DesignSpec exogenous_;
  std::vector<std::string> endogenous_;
  std::vector<ParameterEstimate> first_stage_;  // its estimates, named
  std::shared_ptr<const RegressionEstimator> second_stage_;
};

}  // namespace skewfit
