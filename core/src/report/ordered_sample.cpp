#include "report/ordered_sample.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/special.hpp"

namespace skewfit {

OrderedSample::OrderedSample(ConstSpan values, ConstSpan counts) {
  std::vector<std::pair<double, double>> rows;
  rows.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) rows.emplace_back(values[i], counts.empty() ? 1 : counts[i]);
  }
  std::ranges::sort(rows, {}, &std::pair<double, double>::first);
  for (const auto& [value, count] : rows) {
    values_.push_back(value);
    cumulative_counts_.push_back(size() + count);
  }
}

double OrderedSample::get_value_at_rank(double rank) const {
  if (values_.empty()) return not_a_number;
  const std::size_t index =
      std::ranges::lower_bound(cumulative_counts_, rank) - cumulative_counts_.begin();
  return values_[std::min(index, values_.size() - 1)];
}

double OrderedSample::count_below(double x) const {
  const auto index = std::ranges::lower_bound(values_, x) - values_.begin();
  return index == 0 ? 0 : cumulative_counts_[index - 1];
}

double OrderedSample::count_up_to(double x) const {
  return count_below(std::nextafter(x, infinity));
}

Vector OrderedSample::select_plotted_ranks() const {
  const double n = std::round(size());
  Vector ranks;
  for (double rank = 1; 2 * rank <= n + 1;) {
    ranks.push_back(rank);
    rank += std::max(1.0, std::floor(std::min(rank / 12, n / 250)));
  }
  for (std::size_t i = ranks.size(); i-- > 0;) {
    if (n + 1 - ranks[i] > ranks[i]) ranks.push_back(n + 1 - ranks[i]);
  }
  return ranks;
}

Interval compute_order_statistic_interval(double rank, double n) {
  if (2 * rank > n + 1) {
    const Interval mirrored = compute_order_statistic_interval(n + 1 - rank, n);
    return {1 - mirrored.high, 1 - mirrored.low};
  }
  // The sums of 1 / j and 1 / j^2 over the last `rank` of 1 ... n, by the midpoint rule.
  const double rest = n + 0.5 - rank;
  const double mean = std::log1p(rank / rest);
  const double variance = rank / (rest * (n + 0.5));
  const double df = 2 * square(mean) / variance;
  const auto limit = [&](double p) { return -std::expm1(-chi_square_quantile(p, df) * mean / df); };
  return {limit(0.025), limit(0.975)};
}

}  // namespace skewfit
