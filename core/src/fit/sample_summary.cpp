#include "fit/sample_summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::size_t max_row_count = 1000;

// One value from each of `max_row_count` equal strata, at a quasi-random offset that avoids
// aliasing with periodic data.
Vector thin_values(ConstSpan values) {
  if (values.size() <= max_row_count) return {values.begin(), values.end()};
  const double stratum_size = static_cast<double>(values.size()) / max_row_count;
  Vector taken(max_row_count);
  for (std::size_t i = 0; i < max_row_count; ++i) {
    const double position = static_cast<double>(i * 618 % 1001) / 1001;
    taken[i] = values[static_cast<std::size_t>((static_cast<double>(i) + position) * stratum_size)];
  }
  return taken;
}

std::size_t get_quantile_index(double p, std::size_t size) {
  return std::min(static_cast<std::size_t>(p * static_cast<double>(size)), size - 1);
}

}  // namespace

SampleSummary::SampleSummary(ConstSpan values, ConstSpan counts, bool in_logs)
    : sorted_(thin_values(values)) {
  if (counts.empty()) {
    std::ranges::sort(sorted_);
  } else {
    cumulative_ = thin_values(counts);
    std::vector<std::pair<double, double>> rows(sorted_.size());
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {sorted_[i], cumulative_[i]};
    std::ranges::sort(rows);
    for (std::size_t i = 0; i < rows.size(); ++i) std::tie(sorted_[i], cumulative_[i]) = rows[i];
    std::partial_sum(cumulative_.begin(), cumulative_.end(), cumulative_.begin());
  }
  if (in_logs) arrays::log(sorted_, sorted_);
}

double SampleSummary::quantile(double p) const {
  if (cumulative_.empty()) return sorted_[get_quantile_index(p, sorted_.size())];
  const std::size_t position =
      std::ranges::upper_bound(cumulative_, p * cumulative_.back()) - cumulative_.begin();
  return sorted_[std::min(position, sorted_.size() - 1)];
}

double SampleSummary::estimate_scale() const {
  for (const double p : {0.25, 0.1, 0.02, 0.0}) {
    const double range = quantile(1 - p) - quantile(p);
    if (range > 0) return range / 1.349;
  }
  return 0;
}

double SampleSummary::find_min_gap() const {
  double least = infinity;
  for (std::size_t i = 1; i < sorted_.size(); ++i) {
    const double gap = sorted_[i] - sorted_[i - 1];
    if (gap > 1e-9 * std::abs(sorted_[i])) least = std::min(least, gap);
  }
  return least;
}

bool SampleSummary::has_cluster() const {
  double narrowest = infinity;
  for (int i = 0; i <= 12; ++i) {
    narrowest = std::min(narrowest, quantile(0.4 + 0.05 * i) - quantile(0.05 * i));
  }
  return narrowest < 0.5 * estimate_scale();  // for a normal distribution the ratio is 1.05
}

Mode SampleSummary::find_mode() const {
  const auto before = [&](std::size_t i) {
    return cumulative_.empty() || i == 0 ? static_cast<double>(i) : cumulative_[i - 1];
  };
  Mode mode;
  for (std::size_t first = 0, end = 1; end <= sorted_.size(); ++end) {
    if (end < sorted_.size() && sorted_[end] == sorted_[first]) continue;
    if (const double count = before(end) - before(first); count > mode.count) {
      mode = {sorted_[first], count, count / before(sorted_.size())};
    }
    first = end;
  }
  return mode;
}

double estimate_quantile(ConstSpan values, ConstSpan counts, double p) {
  if (!counts.empty()) return SampleSummary(values, counts).quantile(p);
  Vector taken = thin_values(values);
  const auto at = taken.begin() + static_cast<std::ptrdiff_t>(get_quantile_index(p, taken.size()));
  std::ranges::nth_element(taken, at);
  return *at;
}

}  // namespace skewfit
