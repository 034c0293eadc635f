#include "fit/lid_correction.hpp"

#include "criterion/population_criterion.hpp"
#include "fit/regression_fit.hpp"
#include "simd/arrays.hpp"

namespace skewfit {

// With D the slope of the mean score in the true parameters, a row moves the corrected estimate by
// D^-1 psi / n. As a sandwich, that is a bread of n D'D around the scores D' psi.
Fit correct_lid_bias(const OptimizationProblem& optimization,
                     std::shared_ptr<const Criterion> criterion, LocalOptimum optimum, Fit raw) {
  const Regression& model = optimization.get_model();
  const PopulationCriterion population(model.get_family(), std::move(criterion),
                                       optimization.get_parameter_map().get_settings().fixed_mask);
  const ParameterVector estimate = model.get_parameters(optimum.x);
  const std::optional<ParameterVector> origin = population.find_bias_corrected_parameters(estimate);
  if (!origin) {
    raw.status = Status::failed;
    raw.regular = false;
    raw.warnings.emplace_back(
        "The bias correction failed: no parameter values have these raw estimates as their limit. "
        "Try another q, or criterion 'lq'.");
    return raw;
  }
  const std::vector<std::size_t>& free = population.get_free_indices();
  const Vector coordinates = population.to_coordinates(*origin);
  const PopulationCriterion::ScoreMoments expected =
      population.compute_score_moments(estimate, *origin);
  const RowScores psi = raw.covariance_inputs.scores();
  bool has_consistent_score_variance = true;
  const std::size_t size = model.info().size();
  Matrix slope(size, size);
  for (std::size_t j = 0; j < free.size(); ++j) {
    optimum.x[free[j]] = coordinates[j];
    for (std::size_t k = 0; k < free.size(); ++k) slope(free[j], free[k]) = expected.slope(j, k);
    const double observed_variance =
        arrays::sum_of_squares(psi.dense_scores[free[j]], 0, psi.counts) / raw.observation_count;
    has_consistent_score_variance &= expected.square(j, j) < 10 * observed_variance;
  }

  Fit fit = make_fit(optimization, {optimum});
  if (!has_consistent_score_variance) {
    fit.status = Status::failed;
    fit.regular = false;
    fit.warnings.emplace_back(
        "The bias correction is unreliable: it depends on rare values at which the contaminant "
        "density is high, and the data contain none. Standard errors are not available. Use "
        "criterion 'lq'.");
  }
  BlockArrowheadMatrix bread(size, 0);
  bread.dense_columns = cross_product(slope, slope);
  arrays::standardise(bread.dense_columns.entries(), 0, fit.observation_count,
                      bread.dense_columns.entries());
  fit.covariance_inputs.bread = [bread] { return bread; };
  fit.covariance_inputs.score_products = nullptr;
  fit.covariance_inputs.index_scores = nullptr;
  fit.covariance_inputs.scores = [slope, size, psi] {
    RowScores scores{.dense_scores = std::vector(size, Vector(psi.dense_scores[0].size())),
                     .counts = psi.counts};
    for (std::size_t j = 0; j < size; ++j) {
      for (std::size_t k = 0; k < size; ++k) {
        arrays::add_multiple(slope(j, k), psi.dense_scores[j], scores.dense_scores[k]);
      }
    }
    return scores;
  };
  return fit;
}

}  // namespace skewfit
