#include "study/distances.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simd/arrays.hpp"
#include "study/candidate.hpp"

namespace skewfit {
namespace {

// A narrower interval is treated as a point mass, because its slope would cause cancellation in the
// integrals.
constexpr double min_interval_width = 1e-5;

// A probability integral transform (PIT) value u in [0, 1], as log u and log(1 - u).
using PitValue = LogTails<double>;

PitValue make_pit_value(double u) { return {std::log(u), std::log1p(-u)}; }

std::vector<PitValue> compute_pit_values(const Distribution& distributions, ConstSpan y) {
  Vector lower(y.size());
  Vector upper(y.size());
  distributions.probability(y, Tail::lower, Scale::log, lower);
  // The complement keeps enough digits unless a value is far out in the upper tail.
  if (std::ranges::max(lower) < -1e-7) {
    arrays::log1m_exp(lower, upper);
  } else {
    distributions.probability(y, Tail::upper, Scale::log, upper);
  }
  std::vector<PitValue> pit_values(y.size());
  for (std::size_t i = 0; i < y.size(); ++i) pit_values[i] = {lower[i], upper[i]};
  return pit_values;
}

double compute_probability_between(PitValue from, PitValue to) {
  return std::max(0.0, from.lower < from.upper ? std::exp(to.lower) - std::exp(from.lower)
                                               : std::exp(from.upper) - std::exp(to.upper));
}

// Each row's distribution, conditional on its truncation interval.
class TruncatedDistributions {
 public:
  TruncatedDistributions(const Distribution& distributions, const RowIntervals& truncation)
      : distributions_(distributions) {
    if (truncation.empty()) return;
    low_ = compute_pit_values(distributions, truncation.low);
    high_ = compute_pit_values(distributions, truncation.high);
  }

  double compute_retained_probability(std::size_t row) const {
    return low_.empty() ? 1 : compute_probability_between(low_[row], high_[row]);
  }

  std::vector<PitValue> compute_truncated_pit_values(ConstSpan y) const {
    std::vector<PitValue> pit_values = compute_pit_values(distributions_, y);
    for (std::size_t i = 0; i < low_.size(); ++i) {
      pit_values[i] = {std::log(compute_probability_between(low_[i], pit_values[i]) /
                                compute_retained_probability(i)),
                       std::log(compute_probability_between(pit_values[i], high_[i]) /
                                compute_retained_probability(i))};
    }
    return pit_values;
  }

 private:
  const Distribution& distributions_;
  std::vector<PitValue> low_;
  std::vector<PitValue> high_;
};

// A point at which G has a jump or a change of slope.
struct Knot {
  PitValue at;
  double jump = 0;
  double slope_change = 0;

  double logit() const { return at.lower - at.upper; }
};

std::vector<Knot> make_knots(const Outcomes& outcomes, double observations) {
  const Response& response = outcomes.response;
  const TruncatedDistributions truncated(outcomes.distributions, response.truncation);
  const std::vector<PitValue> pit_values = truncated.compute_truncated_pit_values(response.y);
  const bool is_censored = !response.censoring.empty();
  const auto lows = is_censored ? truncated.compute_truncated_pit_values(response.censoring.low)
                                : std::vector<PitValue>();
  const auto highs = is_censored ? truncated.compute_truncated_pit_values(response.censoring.high)
                                 : std::vector<PitValue>();
  Vector mass(pit_values.size());
  if (ScalarDistribution::from_first_row(outcomes.distributions).atoms().kind !=
      Atoms::Kind::none) {
    outcomes.distributions.mass(response.y, mass);
  }

  std::vector<Knot> knots;
  knots.reserve(pit_values.size() + 1);
  for (std::size_t i = 0; i < pit_values.size(); ++i) {
    const double weight = (outcomes.counts.empty() ? 1 : outcomes.counts[i]) / observations;
    const bool is_exact = response.is_exact(i);
    const double width = is_exact ? mass[i] / truncated.compute_retained_probability(i)
                                  : compute_probability_between(lows[i], highs[i]);
    if (width < min_interval_width) {
      knots.push_back({pit_values[i], weight});
      continue;
    }
    const PitValue end = is_exact ? pit_values[i] : highs[i];
    const PitValue start =
        is_exact ? make_pit_value(std::max(0.0, std::exp(end.lower) - width)) : lows[i];
    knots.push_back({start, 0, weight / width});
    knots.push_back({end, 0, -weight / width});
  }
  return knots;
}

// Bucket sort with n buckets: the PIT values of a good fit are nearly uniform.
std::vector<Knot> sort_knots(const std::vector<Knot>& knots) {
  const std::size_t n = knots.size();
  Vector pit_values(n);
  std::ranges::transform(knots, pit_values.begin(), [](const Knot& knot) { return knot.at.lower; });
  arrays::exp(pit_values, pit_values);
  const auto bin = [&](std::size_t i) {
    return static_cast<std::size_t>(std::min(pit_values[i], 1.0) * static_cast<double>(n));
  };
  std::vector<std::ptrdiff_t> starts(n + 2);
  for (std::size_t i = 0; i < n; ++i) ++starts[bin(i)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Knot> bucketed(n);
  for (std::size_t i = 0; i < n; ++i) bucketed[--starts[bin(i)]] = knots[i];
  for (std::size_t b = 1; b < starts.size(); ++b) {
    std::ranges::sort(bucketed.begin() + starts[b - 1], bucketed.begin() + starts[b], {},
                      &Knot::logit);
  }
  return bucketed;
}

// The integral of c^2 / u over one segment. At an end of [0, 1], c is 0 up to rounding.
double integrate_over_u(double c, double log_from, double log_to) {
  return std::isfinite(log_from) && std::isfinite(log_to) ? c * c * (log_to - log_from) : 0;
}

}  // namespace

Distances compute_distances(const Outcomes& outcomes) {
  const double n = outcomes.counts.empty() ? static_cast<double>(outcomes.response.y.size())
                                           : arrays::sum(outcomes.counts);
  std::vector<Knot> knots = make_knots(outcomes, n);
  if (std::ranges::any_of(knots, [](const Knot& knot) { return std::isnan(knot.logit()); })) {
    return {};
  }
  knots.push_back({make_pit_value(1)});
  knots = sort_knots(knots);

  Distances sums{0, 0, 0};
  PitValue from = make_pit_value(0);
  double u = 0;
  double gap = 0;     // G - u
  double slope = -1;  // of the gap
  for (const Knot& knot : knots) {
    const double width = std::exp(knot.at.lower) - u;
    const double next_gap = gap + slope * width;
    sums.cvm += width * (gap * gap + gap * next_gap + next_gap * next_gap) / 3;
    // A line with the values a at 0 and b at 1 gives a^2 / u + b^2 / (1 - u) - (a - b)^2.
    const double a = gap - slope * u;
    sums.ad += integrate_over_u(a, from.lower, knot.at.lower) -
               integrate_over_u(a + slope, from.upper, knot.at.upper) - slope * slope * width;
    if (knot.jump > 0 && std::isinf(knot.logit())) sums.ad = infinity;

    gap = next_gap + knot.jump;
    sums.ks = std::max({sums.ks, std::abs(next_gap), std::abs(gap)});
    slope += knot.slope_change;
    u += width;
    from = knot.at;
  }
  return {sums.ks, n * sums.ad, n * sums.cvm};
}

}  // namespace skewfit
