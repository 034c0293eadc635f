// Compares the observed response with samples simulated from the fit.

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "base/parallel.hpp"
#include "inference/result_state.hpp"
#include "simd/arrays.hpp"
#include "skewfit/robustness.hpp"

namespace skewfit {
namespace {

constexpr double max_draw_count = 2e9;
constexpr std::size_t max_edge_count = 1000;
// Replicates are summed in this many groups, whatever the number of threads.
constexpr std::size_t group_count = 8;

Outcomes get_uncensored_outcomes(const Result& result) {
  if (!is_usable(result.status())) {
    throw_input_error("the fit is {}, so it has no distribution to compare with the data",
                      name_of(result.status()));
  }
  Outcomes outcomes = compute_result_outcomes(result);
  if (!outcomes.response.is_complete()) {
    throw_input_error("a censored or truncated response cannot be compared with simulated data");
  }
  return outcomes;
}

// Equal-width bins, with their number from Sturges's rule.
Vector make_sturges_edges(ConstSpan y) {
  const Interval range = arrays::finite_range(y);
  const int bins = 1 + static_cast<int>(std::ceil(std::log2(static_cast<double>(y.size()))));
  Vector edges;
  for (int j = 1; j < bins; ++j) edges.push_back(std::lerp(range.low, range.high, 1.0 * j / bins));
  return edges;
}

}  // namespace

Options options_of(ArtificialDataOptions& options) {
  return {{"edges", &options.edges, "The edges between bins, in increasing order"},
          {"replicates", &options.replicates, "Samples to average the order statistics over"},
          {"seed", &options.seed, "Seed of the samples"},
          {"threads", &options.execution.threads, "Threads; by default, all cores"}};
}

Table expected_order(const Result& result, const ArtificialDataOptions& options) {
  const Outcomes outcomes = get_uncensored_outcomes(result);
  if (!outcomes.counts.empty())
    throw_input_error("rows with counts or sampling_weights have no ranks; compare counts in bins");
  Vector observed(outcomes.response.y.begin(), outcomes.response.y.end());
  const std::size_t n = observed.size();
  const double max_replicates = std::floor(max_draw_count / static_cast<double>(n));
  if (options.replicates < 1 || options.replicates > max_replicates) {
    throw_input_error("replicates is {}, but must be from 1 to {} for {} rows", options.replicates,
                      max_replicates, n);
  }
  const auto replicates = static_cast<std::size_t>(options.replicates);
  std::vector<Vector> sums(group_count, Vector(n));
  parallel_for(group_count, options.execution, [&](std::size_t group) {
    Vector sample(n);
    for (std::size_t replicate = group; replicate < replicates; replicate += group_count) {
      outcomes.distributions.sample(options.seed, sample, replicate);
      std::ranges::sort(sample);
      arrays::add_multiple(1.0 / options.replicates, sample, sums[group]);
    }
  });
  Vector expected(n);
  for (const Vector& sum : sums) arrays::add_multiple(1, sum, expected);
  Vector ranks(n);
  for (std::size_t i = 0; i < n; ++i) ranks[i] = static_cast<double>(i + 1);
  std::ranges::sort(observed);
  Table table;
  table.add("rank", ranks).add("observed", observed).add("expected", expected);
  return table;
}

Table expected_counts(const Result& result, const ArtificialDataOptions& options) {
  const Outcomes outcomes = get_uncensored_outcomes(result);
  const ConstSpan y = outcomes.response.y;
  Vector ends = options.edges.empty() ? make_sturges_edges(y) : options.edges;
  if (ends.size() > max_edge_count || std::isnan(arrays::finite_range(ends).low) ||
      !std::ranges::is_sorted(ends)) {
    throw_input_error("edges must be at most {} finite numbers, in increasing order",
                      max_edge_count);
  }
  Vector starts = ends;
  starts.insert(starts.begin(), -infinity);
  ends.push_back(infinity);

  const Vector counts = outcomes.counts.empty()
                            ? Vector(y.size(), 1)
                            : Vector(outcomes.counts.begin(), outcomes.counts.end());
  Vector observed(ends.size());
  for (std::size_t i = 0; i < y.size(); ++i) {
    observed[std::ranges::lower_bound(ends, y[i]) - ends.begin()] += counts[i];
  }
  Vector expected;
  Vector upper_tails(outcomes.distributions.size());
  const double n = arrays::sum(counts);
  for (double before = n; const double end : ends) {
    outcomes.distributions.probability({&end, 1}, Tail::upper, Scale::plain, upper_tails);
    const double after =
        upper_tails.size() == 1 ? n * upper_tails[0] : arrays::dot(upper_tails, counts);
    expected.push_back(std::exchange(before, after) - after);
  }
  Table table;
  table.add("above", starts).add("up_to", ends).add("observed", observed).add("expected", expected);
  return table;
}

}  // namespace skewfit
