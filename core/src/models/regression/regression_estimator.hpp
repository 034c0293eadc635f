#pragma once

#include <array>
#include <optional>

#include "criterion/method.hpp"
#include "fit/regression_problem.hpp"
#include "formula/design_spec.hpp"
#include "inference/estimator.hpp"
#include "models/regression/regression_formulas.hpp"

namespace skewfit {

/// A fit to an i.i.d. sample, or a regression with a formula for any parameter of a family.
class RegressionEstimator : public Estimator {
 public:
  /// The model of one family parameter. `first` is the index of its first estimate.
  struct Equation {
    std::optional<DesignSpec> design_spec;  ///< Unset for a constant.
    std::vector<std::string> terms;         ///< The names of the DesignSpec's columns.
    std::size_t first = 0;

    std::size_t size() const { return design_spec ? terms.size() : 1; }
  };

  /// Takes factor levels and spline knots from `rows`. Throws InputError if they are invalid for
  /// the family.
  RegressionEstimator(const RegressionFormulas& formulas, const FitOptions& options,
                      const Table& rows);
  /// With known levels and knots: a DesignSpec for each formula.
  using DesignSpecs = std::array<std::optional<DesignSpec>, max_parameter_count>;
  RegressionEstimator(RegressionFormulas formulas, const FitOptions& options,
                      DesignSpecs design_specs);

  const Family& get_family() const { return *formulas_.family; }
  const RegressionFormulas& formulas() const { return formulas_; }
  const EstimationMethod& get_method() const { return method_; }
  const Equation& get_equation(std::size_t parameter) const { return equations_[parameter]; }
  /// The estimates with their names, and with their values if they are fixed.
  const std::vector<ParameterEstimate>& get_declared_estimates() const {
    return declared_.estimates;
  }

  /// The problem that `fit` solves. Fixed coefficients have moved into the offsets.
  RegressionProblem build_problem(const Table& rows, const Refit& refit) const;
  /// The same without `check_problem`, for rows that are only a part of the data.
  RegressionProblem build_unchecked_problem(const Table& rows, const Refit& refit) const;
  /// Gives a problem's estimates their names, and puts the fixed coefficients back among them.
  Fit assign_names(Fit fit, const Refit& refit) const;

  ModelDescription describe_model() const override;
  Fit fit(const Table& rows, const Refit& refit) const override;
  void add_small_sample_corrections(const Covariance& covariance, Fit& fit) const override;
  void annotate_fit(const Table& rows, const Covariance& covariance, Fit& fit) const override;
  std::optional<std::vector<std::size_t>> find_usable_rows(const Table& rows) const override;
  Array<double> evaluate_counts(const Table& rows) const override;
  bool has_sampling_weights() const override {
    return formulas_.reader.get_weights().has_sampling_weights();
  }
  bool accepts_refit_counts() const override { return true; }
  std::vector<RequiredValue> list_required_values() const override;
  ObservedData read_observed_data(const Table& rows) const override;
  ParameterSpace build_parameter_space(const Table& rows) const override;
  Vector compute_row_logliks(const Table& rows, ConstSpan estimates) const override;
  Outcomes compute_outcomes(const Table& rows, ConstSpan estimates) const override;
  std::vector<std::string> list_predictor_columns() const override;
  std::vector<std::string> list_centre_columns() const override;
  Distribution predict_distributions(const Table& rows, ConstSpan estimates) const override;
  void check_estimability(const Table& rows, const Fit& fit) const override;
  Table predict(const Table& rows, const Fit& fit, const Covariance& covariance,
                const PredictOptions& options) const override;
  Design build_design(const Table& rows, ConstSpan estimates) const override;
  std::vector<std::string> list_design_columns() const override;
  void to_json(nlohmann::json& saved) const override;

 private:
  static const std::vector<std::string>& list_penalty_names();
  static const std::vector<std::string>& list_algorithm_names();
  /// The parameters that have no formula, with the others at 0.
  ParameterVector get_constant_parameters(const Fit& fit) const;
  bool has_formula_from(std::size_t parameter) const;
  /// True if only the primary parameter has a formula.
  bool has_constant_nuisance_parameters() const;
  void correct_dispersion_bias(Fit& fit) const;
  void name_estimates();
  void fix_estimates(const NamedNumbers& fixed);
  Vector get_fixed_values(const Refit& refit) const;
  bool is_in_offset(std::size_t estimate, ConstSpan fixed) const;

  RegressionFormulas formulas_;
  std::array<Equation, max_parameter_count> equations_;
  Fit declared_;
  SlantPenalty slant_penalty_;
  Algorithm algorithm_ = Algorithm::newton;
  CriterionOptions criterion_;
  EstimationMethod method_;
};

}  // namespace skewfit
