#include "inference/vuong.hpp"

#include <algorithm>
#include <cmath>

#include "inference/meat.hpp"
#include "simd/arrays.hpp"

namespace skewfit {

double compute_vuong_statistic(Vector first, ConstSpan second, const Array<double>& counts,
                               const std::vector<Dependence>& dependence,
                               bool has_sampling_weights) {
  constexpr double rounding = 1e-6;  // two fits of one distribution differ by as much
  arrays::add_multiple(-1, second, first);
  const double n = counts.empty() ? static_cast<double>(first.size()) : arrays::sum(counts);
  const double total = counts.empty() ? arrays::sum(first) : arrays::dot(first, counts);
  const double squares = arrays::sum_of_squares(first, total / n, counts);
  if (!(squares > n * square(rounding))) return not_a_number;
  if (dependence.empty()) return total / std::sqrt(squares);
  arrays::standardise(first, total / n, 1, first);
  if (has_sampling_weights) arrays::multiply(first, counts, first);
  // The first rows of a series have no likelihood, but may have a cluster.
  first.insert(first.begin(), std::max(dependence[0].group.size(), first.size()) - first.size(), 0);
  const RowScores scores{.dense_scores = {std::move(first)},
                         .counts = has_sampling_weights ? Array<double>() : counts};
  return total / std::sqrt(compute_meat(scores, 0, dependence, false).head(0, 0));
}

}  // namespace skewfit
