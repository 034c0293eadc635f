#include "inference/resample.hpp"

#include <cmath>

#include "inference/clusters.hpp"
#include "numeric/draws.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::uint64_t resampling_purpose =
    0x626F6F74;  // a distinct from the RNG purpose of responses

// The median of n uniforms has a beta distribution, and classifies half of them at once (Devroye
// 1986, section X.4.3), so the cost is O(log n).
double draw_binomial(RandomStream& stream, double n, double p) {
  double below = 0;
  while (n > 24) {
    const double rank = std::floor(n / 2) + 1;
    const double left = draw_gamma(stream, rank);
    const double median = left / (left + draw_gamma(stream, n + 1 - rank));
    if (median >= p) {
      n = rank - 1;
      p /= median;
    } else {
      below += rank;
      n -= rank;
      p = (p - median) / (1 - median);
    }
  }
  for (int i = 0; i < n; ++i) below += stream.draw_uniform() < p ? 1 : 0;
  return below;
}

// Draws a multinomial of size `draws` with probabilities proportional to `counts`, by recursive
// binomial splits.
void draw_multinomial(RandomStream& stream, double draws, ConstSpan counts,
                      MutableSpan multiplicities) {
  if (counts.size() == 1 || draws == 0) {
    multiplicities[0] = draws;
    return;
  }
  const std::size_t half = counts.size() / 2;
  const double first =
      draw_binomial(stream, draws, arrays::sum(counts.first(half)) / arrays::sum(counts));
  draw_multinomial(stream, first, counts.first(half), multiplicities.first(half));
  draw_multinomial(stream, draws - first, counts.subspan(half), multiplicities.subspan(half));
}

Vector draw_uniform_counts(RandomStream& stream, std::size_t units) {
  Vector multiplicities(units);
  for (std::size_t i = 0; i < units; ++i) ++multiplicities[stream.draw_index(units)];
  return multiplicities;
}

}  // namespace

Resampler::Resampler(const Estimator& estimator, const Table& rows,
                     const std::vector<std::string>& cluster)
    : rows_(rows),
      counts_(estimator.evaluate_counts(rows)),
      accepts_refit_counts_(estimator.accepts_refit_counts()),
      draws_from_counts_(cluster.empty() && !counts_.empty() && !estimator.has_sampling_weights()) {
  if (!cluster.empty()) clusters_ = find_clusters(rows, cluster[0]);
}

// For each row: how often it is drawn or, with clusters, how often its cluster is.
Vector Resampler::draw_multiplicities(RandomStream& stream) const {
  if (clusters_.groups == 0 && !draws_from_counts_)
    return draw_uniform_counts(stream, rows_.rows());
  Vector multiplicities(rows_.rows());
  if (clusters_.groups == 0) {
    draw_multinomial(stream, arrays::sum(counts_), counts_, multiplicities);
  } else {
    const Vector of_cluster = draw_uniform_counts(stream, clusters_.groups);
    for (std::size_t i = 0; i < multiplicities.size(); ++i)
      multiplicities[i] = of_cluster[clusters_.group[i]];
  }
  return multiplicities;
}

Resample Resampler::draw(RandomKey key) const {
  key.purpose = resampling_purpose;
  RandomStream stream(key, 0);
  Vector multiplicities = draw_multiplicities(stream);
  if (!accepts_refit_counts_) return {repeat_rows(rows_, multiplicities)};

  // A third of the rows are not drawn, so counts make a refit that much quicker than copies.
  if (!draws_from_counts_ && !counts_.empty())
    arrays::multiply(multiplicities, counts_, multiplicities);
  std::vector<std::size_t> drawn;
  for (std::size_t i = 0; i < multiplicities.size(); ++i) {
    if (multiplicities[i] > 0) drawn.push_back(i);
  }
  return {rows_.take(drawn), Array<double>::borrow(multiplicities).take(drawn)};
}

Table repeat_rows(const Table& rows, ConstSpan counts) {
  std::vector<std::size_t> repeated;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    repeated.insert(repeated.end(), static_cast<std::size_t>(counts[i]), i);
  }
  return rows.take(repeated);
}

}  // namespace skewfit
