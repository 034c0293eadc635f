#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/design.hpp"
#include "base/random.hpp"
#include "fit/fit.hpp"
#include "inference/covariance.hpp"
#include "model/response.hpp"
#include "skewfit/distribution.hpp"
#include "skewfit/options.hpp"
#include "skewfit/predict.hpp"

namespace skewfit {

struct RequiredValue;

struct ObservedData;
struct ParameterSpace;

/// The names and labels of a model, for summaries and saved files.
struct ModelDescription {
  std::string model;  ///< Its kind, which also names it in a saved file: "regression".
  std::string family;
  std::string formula;
  std::string title;  ///< "Generalized Tukey Lambda regression by maximum likelihood"
  /// The parameter whose coefficients are the main formula's.
  std::string primary_parameter;
  /// Further lines under the formula, each a label and its text: {"Exposure", "years"}.
  std::vector<std::pair<std::string, std::string>> details;
};

/// The options of a refit, as for a bootstrap or a profile likelihood.
struct Refit {
  /// The estimates of an earlier fit, as starting values. May be empty.
  ConstSpan warm_start;
  /// The index and value of an estimate that is fixed for this fit.
  std::optional<std::pair<std::size_t, double>> fixed_estimate;
  /// If set, the response is simulated from the model at `warm_start`.
  std::optional<RandomKey> simulate;
  /// If not empty, replaces the rows' counts. See Estimator::accepts_refit_counts.
  Array<double> counts;
  Execution execution;
  /// If set, called with the response after any simulation and before the fit. It may modify it.
  std::function<void(MutableSpan)> edit_response;
};

/// The response of some rows and its fitted distribution on each.
struct Outcomes {
  Response response;
  Array<double> counts;
  Distribution distributions;
};

/// The inputs of residuals. `sds` and `quantile_residuals` are evaluated lazily.
struct FittedRows {
  Response response;  ///< NaN on a row whose outcome is not observed.
  Array<double> counts;
  std::string centre_name;  ///< "mean" or "median"
  Vector centres;
  std::function<Vector()> sds;  ///< One for each row, or one for all.
  std::function<Vector(std::uint64_t seed)> quantile_residuals;
};

/// A model specification: its options and data-dependent structure, such as factor levels, but not
/// its estimates. It is immutable and holds no rows.
///
/// Inference, prediction and saving use every model through this interface only. The `rows` passed
/// in must have every value of `list_required_values`.
class Estimator {
 public:
  virtual ~Estimator() = default;

  virtual ModelDescription describe_model() const = 0;

  /// Gives the same estimates, in the same order, for any rows.
  virtual Fit fit(const Table& rows, const Refit& refit) const = 0;
  /// Applies model-specific small-sample corrections. See small_sample_correction.hpp.
  virtual void add_small_sample_corrections(const Covariance& /*covariance*/, Fit& /*fit*/) const {}
  /// Sets ParameterEstimate::confidence_curve of the estimates whose Wald tests are not valid.
  virtual void add_confidence_curves(const Table& /*rows*/, const ErrorOptions& /*options*/,
                                     const Covariance& /*covariance*/, Fit& /*fit*/) const {}
  /// The indices of the estimates that the null hypothesis of `test` restricts, if it is a
  /// likelihood ratio test.
  virtual std::vector<std::size_t> list_restricted_estimates(const Test& /*test*/) const {
    return {};
  }
  /// Adds the notes, statistics and tables for the user. Refits skip this.
  virtual void annotate_fit(const Table& /*rows*/, const Covariance& /*covariance*/,
                            Fit& /*fit*/) const {}

  /// The values without which a row cannot be fitted. See formula/required_value.hpp.
  virtual std::vector<RequiredValue> list_required_values() const = 0;
  /// The indices of the rows that the model uses, such as those with a positive count; nullopt for
  /// all rows.
  virtual std::optional<std::vector<std::size_t>> find_usable_rows(const Table& /*rows*/) const {
    return std::nullopt;
  }
  /// False if the order of the rows matters, so that they can be neither resampled nor dropped.
  virtual bool has_independent_rows() const { return true; }
  /// The frequency weight of each row. Empty if all are 1.
  virtual Array<double> evaluate_counts(const Table& /*rows*/) const { return {}; }
  /// True if `evaluate_counts` returns probability weights, scaled to a mean of 1, and not
  /// frequencies. Each row is then one observation, and the log-likelihood is a
  /// pseudo-log-likelihood.
  virtual bool has_sampling_weights() const { return false; }
  /// True if `fit` uses Refit::counts, which is required to resample rows that have counts.
  virtual bool accepts_refit_counts() const { return false; }

  /// False if the log-likelihood treats first-stage estimates as known, so that likelihood ratio
  /// tests and profile intervals are invalid.
  virtual bool has_full_likelihood() const { return true; }
  /// False if `compute_outcomes` throws, because no single Distribution describes the response.
  virtual bool has_outcomes() const { return true; }

  /// The responses that the likelihood describes. `rows` may be empty: see ObservedData.
  virtual ObservedData read_observed_data(const Table& rows) const;
  /// The parameter values that a fit can reach. `rows` may be empty: see ParameterSpec.
  virtual ParameterSpace build_parameter_space(const Table& rows) const;

  /// Each row's term of the log-likelihood, not multiplied by its count.
  virtual Vector compute_row_logliks(const Table& rows, ConstSpan estimates) const = 0;
  /// For a time series, the distributions are those given the past, and the first rows may be left
  /// out.
  virtual Outcomes compute_outcomes(const Table& rows, ConstSpan estimates) const = 0;
  /// The default is derived from `compute_outcomes`.
  virtual FittedRows compute_fitted_rows(const Table& rows, ConstSpan estimates) const;

  /// The columns that `predict_distributions` and `predict` read.
  virtual std::vector<std::string> list_predictor_columns() const = 0;
  /// The columns that `predict` reads for the mean or median alone.
  virtual std::vector<std::string> list_centre_columns() const { return list_predictor_columns(); }
  virtual Distribution predict_distributions(const Table& rows, ConstSpan estimates) const = 0;
  /// Throws InputError for a row on which `predict_distributions` depends on an aliased coefficient
  /// of `fit`.
  virtual void check_estimability(const Table& /*rows*/, const Fit& /*fit*/) const {}
  /// The options are already checked, and the fit is usable. See inference/prediction.hpp.
  ///
  /// For a time series, `horizon` is set to request the steps after `rows`. Then `rows` is an empty
  /// table if the result holds none.
  virtual Table predict(const Table& rows, const Fit& fit, const Covariance& covariance,
                        const PredictOptions& options) const = 0;

  /// The design of the main formula, with one column for each of `Result::coefficients()`.
  /// Throws InputError if the model has none.
  virtual Design build_design(const Table& rows, ConstSpan estimates) const;
  /// The columns that `build_design` reads.
  virtual std::vector<std::string> list_design_columns() const { return list_centre_columns(); }

  /// Writes what the loader for `describe_model().model` needs to reconstruct this estimator.
  virtual void to_json(nlohmann::json& saved) const = 0;
};

}  // namespace skewfit
