#pragma once

#include <vector>

#include "inference/delta_method.hpp"
#include "inference/estimator.hpp"
#include "inference/model_selection.hpp"
#include "inference/prediction.hpp"
#include "models/choice/choice_fit.hpp"
#include "models/choice/choice_formulas.hpp"
#include "models/choice/copula_selection.hpp"
#include "models/choice/selected_errors.hpp"

namespace skewfit {

/// A binary model, a selection model or a switching regression: a binary choice with 0, 1 or 2
/// outcome equations (regimes). Equation 0 is the choice equation, and equation r + 1 belongs to
/// regime r.
class ChoiceEstimator final : public Estimator, public SelectedModel {
 public:
  ChoiceEstimator(ChoiceFormulas formulas, ChoiceReader reader,
                  std::vector<DesignSpec> design_specs, const NamedNumbers& fixed,
                  std::optional<CopulaSelection> copula_selection = {});

  /// The estimates with their names, and with their values if they are fixed.
  const std::vector<ParameterEstimate>& get_declared_estimates() const {
    return declared_.estimates;
  }
  const ChoiceReader& get_reader() const { return reader_; }
  /// The probability that each row's choice is 1.
  Vector compute_choice_probabilities(const Table& rows, ConstSpan estimates) const;

  ModelDescription describe_model() const override;
  Fit fit(const Table& rows, const Refit& refit) const override;
  void correct_for_selection(const Covariance& covariance, Fit& fit) const override;
  std::vector<std::size_t> list_restricted_estimates(const Test& test) const override;
  void annotate_fit(const Table& rows, const Covariance& covariance, Fit& fit) const override;
  std::optional<std::vector<std::size_t>> find_usable_rows(const Table& rows) const override;
  Array<double> evaluate_counts(const Table& rows) const override {
    return formulas_.weights.evaluate_weights(rows);
  }
  bool has_sampling_weights() const override { return formulas_.weights.has_sampling_weights(); }
  bool accepts_refit_counts() const override { return true; }
  bool has_outcomes() const override { return false; }
  std::vector<RequiredValue> list_required_values() const override;
  ObservedData read_observed_data(const Table& rows) const override;
  ParameterSpace build_parameter_space(const Table& rows) const override;
  Vector compute_row_logliks(const Table& rows, ConstSpan estimates) const override;
  Outcomes compute_outcomes(const Table& rows, ConstSpan estimates) const override;
  /// For the choice in a binary model; otherwise for the outcome, conditional on the choice.
  FittedRows compute_fitted_rows(const Table& rows, ConstSpan estimates) const override;
  std::vector<std::string> list_predictor_columns() const override;
  std::vector<std::string> list_centre_columns() const override;
  /// The marginal distribution of the first regime's outcome.
  Distribution predict_distributions(const Table& rows, ConstSpan estimates) const override;
  void check_estimability(const Table& rows, const Fit& fit) const override;
  Table predict(const Table& rows, const Fit& fit, const Covariance& covariance,
                const PredictOptions& options) const override;
  Design build_design(const Table& rows, ConstSpan estimates) const override;
  void to_json(nlohmann::json& saved) const override;

 private:
  const ChoiceForm& get_form() const { return formulas_.form; }
  /// The index in the ChoiceForm of the parameter that `equation` models.
  std::size_t get_primary_parameter(std::size_t equation) const {
    return equation == 0 ? 0 : get_form().get_regime_offset(equation - 1);
  }
  /// The estimates of the form's parameters from `first` up to `end`.
  ConstSpan slice_estimates(ConstSpan estimates, std::size_t first, std::size_t end) const {
    return estimates.first(estimate_offsets_[end]).subspan(estimate_offsets_[first]);
  }

  void name_estimates();
  void check_fixed(ConstSpan fixed) const;
  /// The choices, and each regime's outcomes on its own rows.
  struct Responses {
    Array<double> chosen;
    std::vector<Array<double>> outcomes;
  };
  Responses read_responses(const Table& rows) const;
  Responses simulate_responses(const Table& rows, ConstSpan estimates, const RandomKey& key) const;
  ChoiceProblem build_problem(const Table& rows, Responses responses, Array<double> counts,
                              ConstSpan fixed) const;

  ChoiceLink make_link(ConstSpan estimates) const;
  Vector compute_log_odds_against(const Table& rows, ConstSpan estimates) const;
  SelectedErrors make_selected_errors(std::size_t regime, ConstSpan estimates) const;
  Vector compute_linear_predictor(std::size_t equation, const Table& rows,
                                  ConstSpan estimates) const;
  Distribution make_regime_distribution(std::size_t regime, Array<double> loc,
                                        ConstSpan estimates) const;
  std::vector<Sensitivity> compute_error_sensitivities(std::size_t regime,
                                                       const std::string& centre, std::size_t rows,
                                                       const Fit& fit) const;
  Table predict_choice(const Table& rows, const Fit& fit, const Covariance& covariance,
                       const PredictOptions& options) const;

  void add_canonical_coefficients(const Covariance& covariance, Fit& fit) const;
  void add_choice_effects(const Table& rows, const Covariance& covariance, Fit& fit) const;
  void add_kendall_tau(const Covariance& covariance, Fit& fit) const;
  void add_treatment_effect(const Table& rows, const Covariance& covariance, Fit& fit) const;
  void check_exclusion_restriction(Fit& fit) const;

  ChoiceFormulas formulas_;
  ChoiceReader reader_;
  std::vector<DesignSpec> design_specs_;
  std::optional<CopulaSelection> copula_selection_;  // set if the copula was selected by AIC
  std::vector<std::size_t>
      estimate_offsets_;  // of each parameter's first estimate, and then the end
  Fit declared_;
};

}  // namespace skewfit
