#pragma once

#include "criterion/population_criterion.hpp"

namespace skewfit {

/// The large-sample behaviour of one method under one distribution, in the natural parameters that
/// are free.
///
/// With psi the score and D = E psi s' its slope in the true parameters, a consistent estimator has
/// the influence function D^-1 psi. That needs no second derivative, so it holds at a cusp too. A
/// raw estimator has that of its corrected form, times the slope of its limit in the truth.
class OutlierSensitivity {
 public:
  /// Throws InputError if the estimator has no probability limit or no variance under
  /// `distribution`.
  OutlierSensitivity(const Family& family, const ParameterVector& distribution,
                     const EstimationMethod& method, std::bitset<max_parameter_count> fixed_mask);

  const std::vector<std::size_t>& get_free_indices() const {
    return population_.get_free_indices();
  }

  /// The probability limit of the estimates.
  ParameterVector get_probability_limit() const;
  /// n times the variance of each estimate.
  Vector compute_variances() const;
  Vector compute_efficiencies() const;

  /// A row for each y.
  Matrix compute_scores(ConstSpan y) const;
  Matrix compute_influences(ConstSpan y) const;

  struct InfluenceSuprema {
    double length = 0;
    double standardised_length = 0;
    Vector sizes;
    Vector redescends;  ///< 0 or 1.
  };
  /// The suprema of the influence function.
  InfluenceSuprema compute_suprema() const;

  /// A grid of y that extends into the far tails, for plots.
  Vector make_plot_grid() const;

 private:
  ParameterVector require_probability_limit(const ParameterVector& distribution) const;
  Matrix compute_limit_jacobian() const;
  Vector standardise_response(ConstSpan y) const;
  Vector compute_quantile_grid(double max_log_odds, int steps) const;
  std::vector<Vector> make_limit_sequences() const;

  const Family& family_;
  EstimationMethod method_;
  double origin_;
  double unit_;
  ParameterVector distribution_;  // with a location of 0 and a scale of 1, if it has them
  PopulationCriterion population_;
  ParameterVector limit_;
  Vector slopes_;       // of the natural parameters in the coordinates
  Matrix information_;  // this and what follows are in the coordinates
  Matrix corrected_variance_;
  Matrix limit_jacobian_;
  Matrix influence_matrix_;  // from a score to the influence
};

}  // namespace skewfit
