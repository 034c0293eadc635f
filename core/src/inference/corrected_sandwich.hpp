#pragma once

#include <span>
#include <vector>

#include "inference/bread.hpp"
#include "inference/score_sums.hpp"

namespace skewfit {

/// Makes each row one observation whose score is multiplied by its count. After this, every
/// sandwich of `fit` is design-based.
void apply_sampling_weights(CovarianceInputs& fit);

/// Degrees of freedom, at least 1, from those of the scores' squares: at most G - 1 for G clusters,
/// and fewer if lags enter.
double limit_df(const Dependence& term, double df);

/// The bias-reduced sandwich of a fit that has index scores: HC2 for independent rows, and CR2 for
/// clusters, with Satterthwaite degrees of freedom. Two ways of clustering add as in `dependence`,
/// and get the smaller degrees of freedom. Newey-West scores are not rescaled.
///
/// Where the fit interpolates the data, as for the only row of a level or the only treated cluster,
/// a sandwich has no variance. There the working model's variance is imputed (Kranz 2024).
class CorrectedSandwich {
 public:
  struct Errors {
    Covariance covariance;
    Vector df;  ///< For each estimate.
    bool has_imputed_variance = false;
  };

  /// The object refers to `fit`'s CovarianceInputs, which must outlive it.
  CorrectedSandwich(const Fit& fit, std::vector<Dependence> dependence, bool is_newey_west);

  Errors compute_errors() const;

  /// The covariance under the working model of contrasts with these derivatives in the variables.
  Matrix compute_working_covariance(std::span<const SparseVector> slopes) const;
  /// The degrees of freedom of each contrast.
  Vector compute_df(std::span<const SparseVector> slopes) const;
  /// Those of the Wishart approximation to their joint covariance. The contrasts must be
  /// orthonormal under the working model.
  double compute_joint_df(std::span<const SparseVector> slopes) const;

  /// The excess kurtosis of each contrast that comes from the scores of the mean, if that of a
  /// row's score is the reciprocal of its information. Needs quasi_likelihood_variables.
  Vector compute_kurtoses(const std::vector<SparseVector>& slopes) const;
  /// Mardia's excess kurtosis of contrasts that are orthonormal under the working model, likewise.
  double compute_joint_kurtosis(std::span<const SparseVector> slopes) const;

 private:
  struct Term;

  CorrectedSandwich(const Fit& fit, std::vector<Dependence> dependence, bool is_newey_west,
                    const BlockArrowheadMatrix& bread);

  Matrix compute_directions(std::span<const SparseVector> slopes) const;
  CumulantSums compute_mean_cumulants(std::span<const SparseVector> slopes) const;
  Vector compute_df(const ContrastDirections& contrasts) const;
  LeverageAdjustment adjust_scores(const Dependence& term,
                                   const ContrastDirections& contrasts) const;
  Term compute_term(const Dependence& term, const ContrastDirections& contrasts) const;
  Meat compute_sandwich(const Dependence& term, std::vector<Vector> scores) const;
  Covariance compute_imputed_covariance(Meat imputed) const;

  const CovarianceInputs& linear_;
  std::vector<Dependence> dependence_;
  bool is_newey_west_;
  double max_df_;  // the residual degrees of freedom
  IndexScores rows_;
  WorkingModel working_;
  Vector curvature_ratios_;  // for each block, the working information over the bread
  Bread bread_;
};

}  // namespace skewfit
