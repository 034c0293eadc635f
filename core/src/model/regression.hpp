#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "family/family.hpp"
#include "model/basis.hpp"
#include "model/index_clamp.hpp"
#include "model/linear_predictor_model.hpp"
#include "model/link.hpp"
#include "model/nonlinear_term.hpp"
#include "model/response.hpp"
#include "model/row_likelihood.hpp"

namespace skewfit {

/// How a regression is evaluated during one stage of a search.
struct EvaluationSettings {
  LinearPredictorModel::FixedMask fixed_mask = 0;  ///< A bit for each fixed parameter.
  double smoothing = 0;                            ///< See KernelPlan.

  bool is_fixed(std::size_t parameter) const { return (fixed_mask >> parameter & 1U) != 0; }
  EvaluationSettings with_fixed(std::size_t parameter) const {
    return {fixed_mask | 1U << parameter, smoothing};
  }
};

/// Which matrix estimates minus the Hessian.
enum class Information {
  observed,
  expected,  ///< Needs a location-scale family with constant shapes, and a complete response.
  outer_product,
};

/// The log-likelihood of rows that follow one family, with a predictor for each parameter; or
/// the sum of a criterion over those rows.
///
/// Everything is in working units, in which the response is (y - origin) / unit. Copies are cheap
/// and share the data.
class Regression {
 public:
  using Links = std::array<Link, max_parameter_count>;
  class Terms;

  Regression(const Family& family, LinearPredictorModel indices, const Links& links,
             Response response, Units units);

  const Family& get_family() const { return *family_; }
  const FamilyInfo& info() const { return family_->info(); }
  const LinearPredictorModel& get_predictor_model() const { return indices_; }
  const Response& get_response() const { return response_; }
  Units get_units() const { return units_; }
  Link get_link(std::size_t parameter) const { return links_[parameter]; }
  /// The number of rows, each times its count.
  double get_observation_count() const { return observations_; }

  bool is_constant(std::size_t parameter) const {
    return indices_.get_predictors()[parameter].is_constant();
  }
  bool has_criterion() const { return criterion_ != nullptr; }
  bool has_nonlinear_term() const { return nonlinear_term_ != nullptr; }
  /// The mean over the rows of the log probability of lying within the bounds of truncation.
  double compute_mean_log_inclusion_probability(ConstSpan x) const;
  /// True if the rows are exact values from one distribution.
  bool is_iid_sample() const;
  /// The position of a constant parameter's variable.
  std::size_t get_variable_index(std::size_t parameter) const {
    return indices_.get_variable_index(parameter);
  }
  /// The constant parameters at x. The others are NaN.
  ParameterVector get_parameters(ConstSpan x) const;
  /// One value of the response in working units, to the bit that the kernels see.
  double to_working_units(double y) const { return (y - units_.origin) * (1 / units_.unit); }

  /// The linear predictors, exact at x and, with `slopes`, to first order near it. They differ from
  /// `get_predictor_model()` only if the location has a nonlinear term.
  LinearPredictorModel linearise_predictors(ConstSpan x, bool slopes) const;
  /// The response less the location, in working units.
  Vector compute_residuals(ConstSpan x) const;

  /// Null if x is outside the parameter domain. Tables are reused from `previous`.
  std::unique_ptr<Terms> make_terms(ConstSpan x, EvaluationSettings settings, bool derivatives,
                                    const Terms* previous = nullptr) const;
  double compute_sum(ConstSpan x, const Terms& terms) const;
  void compute_derivatives(ConstSpan x, const Terms& terms, EvaluationSettings settings,
                           Derivatives& local) const;
  double compute_value(ConstSpan x, EvaluationSettings settings = {}) const;
  BlockArrowheadMatrix compute_information(ConstSpan x, EvaluationSettings settings,
                                           Information kind) const;
  RowScores compute_row_scores(ConstSpan x, EvaluationSettings settings) const;

  /// The same model for some of the rows, for other values in working units (of a sample only), or
  /// with another family whose parameters have the same indices.
  Regression select_rows(std::span<const std::size_t> rows, Array<double> counts) const;
  Regression with_sample(Array<double> y, Array<double> counts) const;
  Regression with_family(const Family& family) const;
  /// The same rows with other values of the response, in data units.
  Regression with_response(Array<double> y) const;
  /// The same rows under a criterion. Null is maximum likelihood, to which `with_sample` and
  /// `with_family` return.
  Regression with_criterion(std::shared_ptr<const Criterion> criterion) const;
  /// The same rows with a nonlinear term in the location, which `select_rows` drops.
  Regression with_nonlinear_term(std::shared_ptr<const NonlinearTerm> nonlinear_term) const;
  /// The same rows with the nonlinear term linearised at x.
  Regression linearise_at(ConstSpan x) const;

 private:
  const Family* family_;
  LinearPredictorModel indices_;
  Links links_;
  Response response_;
  Units units_;
  double observations_;
  std::shared_ptr<const Criterion> criterion_;
  std::shared_ptr<const NonlinearTerm> nonlinear_term_;
};

/// A regression's rows at one trial point: the links between indices and parameters.
class Regression::Terms final : public RowTerms {
 public:
  Terms(const Regression& model, const ParameterVector& point, const KernelPlan& plan,
        std::unique_ptr<RowCriterion> criterion);

  void compute_values(RowRange rows, std::span<TileBuffer> indices, MutableSpan out) const override;
  void compute_derivatives(RowRange rows, std::span<TileBuffer> indices,
                           const Receiver& receive) const override;

 private:
  friend class Regression;

  bool load_parameters(RowRange rows, std::span<TileBuffer> indices,
                       ParameterPointers& slots) const;
  void compute_unclamped_values(RowRange rows, std::span<TileBuffer> indices,
                                MutableSpan out) const;
  std::vector<ClampedIndex> clamp_indices(RowRange rows, std::span<TileBuffer> indices) const;
  void replace_hessian(std::size_t rows, const ParameterPointers& slots, Tile& tile) const;
  void apply_link_chain_rule(std::size_t parameter, std::size_t rows,
                             const ParameterPointers& slots, Tile& tile) const;

  const Regression& model_;
  ParameterVector point_;
  ParameterVector typical_indices_{};  // see IndexClamp
  RowLikelihood likelihood_;
  Information information_ = Information::observed;
  Matrix expected_;  // at a scale of 1
};

}  // namespace skewfit
