#pragma once

#include <optional>
#include <vector>

#include "model/basis.hpp"
#include "models/choice/choice_fit.hpp"
#include "models/choice/choice_model.hpp"

namespace skewfit {

/// Maps the reported parameters of a choice model to scaled variables of order 1, and back.
class ChoiceParameterMap {
 public:
  /// `units` has those of each regime's outcome.
  ChoiceParameterMap(ChoiceProblem problem, const std::vector<Units>& units);

  const ChoiceProblem& get_problem() const { return problem_; }
  const ChoiceForm& get_form() const { return problem_.form; }
  const ChoiceModel& get_model() const { return *model_; }
  const std::optional<Basis>& get_basis(std::size_t parameter) const { return bases_[parameter]; }

  LinearPredictorModel::FixedMask get_fixed_mask() const { return fixed_mask_; }
  bool is_fixed(std::size_t parameter) const { return (fixed_mask_ >> parameter & 1U) != 0; }
  /// The position of a parameter's first estimate.
  std::size_t get_estimate_offset(std::size_t parameter) const { return offsets_[parameter]; }
  std::size_t get_variable_index(std::size_t parameter) const {
    return model_->indices.get_variable_index(parameter);
  }
  /// Added to a log-likelihood in working units to give that in data units.
  double get_loglik_shift() const { return loglik_shift_; }

  /// The variables for `estimates`, with the fixed parameters at their fixed values.
  Vector to_variables(ConstSpan estimates) const;
  /// The estimates at x, with their gradients.
  Fit make_estimates(ConstSpan x) const;

 private:
  ParameterEstimate make_constant_estimate(std::size_t parameter, double index) const;

  ChoiceProblem problem_;
  std::vector<Link> links_;
  std::vector<Units> units_;
  std::vector<std::optional<Basis>> bases_;
  std::vector<std::size_t> offsets_;
  LinearPredictorModel::FixedMask fixed_mask_ = 0;
  double loglik_shift_ = 0;
  std::optional<ChoiceModel> model_;
};

/// The coefficient of a design's column, and its derivative in the variables of `indices`.
struct Coefficient {
  double value = not_a_number;
  SparseVector slope;
};
Coefficient compute_coefficient(const Basis& basis, std::size_t column, Units units,
                                const LinearPredictorModel& indices, std::size_t predictor,
                                ConstSpan x);

}  // namespace skewfit
