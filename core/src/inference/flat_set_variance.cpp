#include "inference/flat_set_variance.hpp"

#include <map>

#include "base/interrupt.hpp"

namespace skewfit {

void add_flat_set_variance(const CovarianceInputs& linear, Covariance& covariance) {
  if (linear.flat_directions.empty()) return;
  // The transpose of the slopes, so that a direction in one level of a wide factor costs O(1).
  std::map<std::size_t, SparseVector> dependent_estimates;
  for (std::size_t i = 0; i < linear.estimate_gradients.size(); ++i) {
    for (const auto& [variable, weight] : linear.estimate_gradients[i]) {
      dependent_estimates[variable].emplace_back(i, weight / covariance.get_unit(i));
    }
  }
  for (const SparseVector& direction : linear.flat_directions) {
    poll_interrupt();
    std::map<std::size_t, double> changes;
    for (const auto& [variable, step] : direction) {
      for (const auto& [i, weight] : dependent_estimates[variable]) changes[i] += weight * step;
    }
    for (const auto& [i, change] : changes) {
      covariance.variances[i] += square(change) / 3;
      if (covariance.row_indices[i] == Covariance::no_row) continue;
      for (const auto& [j, other_change] : changes) {
        covariance.rows(covariance.row_indices[i], j) += change * other_change / 3;
      }
    }
  }
}

}  // namespace skewfit
