#pragma once

#include <vector>

#include "criterion/method.hpp"
#include "optimize/objective.hpp"

namespace skewfit {

/// The expected value of a criterion under a distribution of the family.
///
/// Its score psi(y; R) is the gradient of a row's term at the parameters R. The maximum of the
/// criterion tends to the R at which psi has mean 0 under the true distribution, and that R is the
/// truth only if the criterion is consistent. Vectors and matrices run over the parameters that are
/// not held, in their coordinates. Points should have a location and a scale of order 1.
class PopulationCriterion {
 public:
  /// A null criterion is maximum likelihood.
  PopulationCriterion(const Family& family, std::shared_ptr<const Criterion> criterion,
                      std::bitset<max_parameter_count> fixed_mask);

  const std::vector<std::size_t>& get_free_indices() const { return free_; }
  ParameterVector with_coordinates(ParameterVector point, ConstSpan coordinates) const;
  Vector to_coordinates(const ParameterVector& point) const;

  /// psi(y; at), a row for each y. It is infinite where the term is.
  Matrix compute_scores(const ParameterVector& at, ConstSpan y) const;
  /// What psi tends to as the density vanishes, if it gives such rows no weight.
  Vector compute_score_offset(const ParameterVector& at) const;

  struct ScoreMoments {
    Vector mean;
    Matrix slope;   ///< Of the mean in the distribution's parameters: E psi s', with s the
                    ///< distribution's own score.
    Matrix square;  ///< E psi psi'
  };
  ScoreMoments compute_score_moments(const ParameterVector& at,
                                     const ParameterVector& distribution) const;

  /// The probability limit of the estimator under `distribution`. Unset if there is no nearby
  /// maximum.
  std::optional<ParameterVector> find_probability_limit(const ParameterVector& distribution) const;
  /// The parameters whose probability limit is `estimate`. Unset if there is no nearby solution.
  std::optional<ParameterVector> find_bias_corrected_parameters(
      const ParameterVector& estimate) const;

 private:
  class Terms;
  class CoordinateObjective;

  Derivatives compute_expected_term(const ParameterVector& at,
                                    const ParameterVector& distribution) const;

  const Family& family_;
  std::shared_ptr<const Criterion> criterion_;
  std::bitset<max_parameter_count> fixed_mask_;
  std::vector<std::size_t> free_;
};

}  // namespace skewfit
