#include "study/series/coverage_tests.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "inference/wald.hpp"
#include "numeric/special.hpp"

namespace skewfit {
namespace {

constexpr double min_asymptotic_breaches = 100;
constexpr std::uint64_t replicates = 9999;

// The days without a breach, and those with one.
using BreachCounts = std::array<double, 2>;

double compute_bernoulli_loglik(const BreachCounts& days, double p) {
  return (days[0] > 0 ? days[0] * std::log1p(-p) : 0) + (days[1] > 0 ? days[1] * std::log(p) : 0);
}

double compute_max_loglik(const BreachCounts& days) {
  return compute_bernoulli_loglik(days, days[1] / (days[0] + days[1]));
}

// The sufficient statistics of a sequence of days for the coverage tests.
struct BreachStatistics {
  BreachCounts days{};
  std::array<BreachCounts, 2> after{};  // the days that follow one without a breach, and one with
  double cumulative_violation = 0;      // the sum of (p - tail) / p over the breaches

  double compute_independence_statistic() const {
    const BreachCounts later{after[0][0] + after[1][0], after[0][1] + after[1][1]};
    const double gain =
        compute_max_loglik(after[0]) + compute_max_loglik(after[1]) - compute_max_loglik(later);
    return later == BreachCounts{} ? not_a_number : std::max(2 * gain, 0.0);
  }

  // In the order of the tests.
  std::array<double, 4> compute_statistics(double p) const {
    const double n = days[0] + days[1];
    const double share =
        n == 0 ? not_a_number
               : std::max(2 * (compute_max_loglik(days) - compute_bernoulli_loglik(days, p)), 0.0);
    const double runs = compute_independence_statistic();
    return {share, runs, share + runs,
            (cumulative_violation - n * p / 2) / std::sqrt(n * p * (1.0 / 3 - p / 4))};
  }
};

BreachStatistics count_breaches(ConstSpan breaches, ConstSpan tails, double p) {
  BreachStatistics record;
  for (std::size_t t = 0; t < breaches.size(); ++t) {
    if (std::isnan(breaches[t])) continue;
    const std::size_t kind = breaches[t] == 1 ? 1 : 0;
    ++record.days[kind];
    record.cumulative_violation += std::max(0.0, 1 - tails[t] / p);
    if (t > 0 && !std::isnan(breaches[t - 1])) ++record.after[breaches[t - 1] == 1 ? 1 : 0][kind];
  }
  return record;
}

// Under correct forecasts the durations between breaches are geometric, and the violation sizes are
// uniform.
BreachStatistics simulate_breaches(double days, double p, RandomStream stream) {
  const double rate = std::log1p(-p);
  const auto wait = [&] { return std::floor(std::log(stream.draw_uniform()) / rate); };
  BreachStatistics record;
  double last = -1;
  for (double day = wait(); day < days; day += 1 + wait()) {
    ++record.days[1];
    record.cumulative_violation += stream.draw_uniform();
    if (day > 0) ++record.after[day == last + 1 ? 1 : 0][1];
    last = day;
  }
  record.days[0] = days - record.days[1];
  record.after[1][0] = record.days[1] - record.after[1][1] - (last == days - 1 ? 1 : 0);
  record.after[0][0] = days - 1 - record.after[0][1] - record.after[1][0] - record.after[1][1];
  return record;
}

// The log of the number of compositions of `days` into `runs` positive parts.
double log_composition_count(double days, double runs) {
  if (runs < 1 || runs > days) return days == 0 && runs == 0 ? 0 : -infinity;
  return log_gamma(days) - log_gamma(runs) - log_gamma(days - runs + 1);
}

// A permutation test conditional on the number of breaches, which independence does not constrain.
// The statistic depends only on the number of runs of breaches, and on the first and last day.
double compute_exact_independence_p_value(const BreachCounts& days, double statistic) {
  const double n = days[0] + days[1];
  const double log_orders = log_composition_count(n + 1, days[1] + 1);
  double upper_tail = 0;
  for (double runs = 0; runs <= days[1]; ++runs) {
    for (const double first : {0, 1}) {
      for (const double last : {0, 1}) {
        const double gaps = runs + 1 - first - last;
        const double share = std::exp(log_composition_count(days[1], runs) +
                                      log_composition_count(days[0], gaps) - log_orders);
        const BreachStatistics order{
            days, {{{days[0] - gaps, runs - first}, {runs - last, days[1] - runs}}}};
        if (share > 0 && order.compute_independence_statistic() >= statistic - 1e-9)
          upper_tail += share;
      }
    }
  }
  return std::min(upper_tail, 1.0);
}

void simulate_p_values(double days, double p, std::array<Test, 4>& tests) {
  std::array<double, 4> upper_tail{};
  for (std::uint64_t b = 0; b < replicates; ++b) {
    const auto drawn =
        simulate_breaches(days, p, RandomStream({.replicate = b}, 0)).compute_statistics(p);
    for (std::size_t j = 0; j < tests.size(); ++j) {
      upper_tail[j] += std::abs(drawn[j]) >= std::abs(tests[j].statistic) - 1e-9 ? 1 : 0;
    }
  }
  for (std::size_t j = 0; j < tests.size(); ++j) {
    if (std::isnan(tests[j].statistic)) continue;
    tests[j].p_value = (upper_tail[j] + 1) / (replicates + 1);
    tests[j].method = "simulated";
  }
}

}  // namespace

std::array<Test, 4> run_coverage_tests(ConstSpan breaches, ConstSpan tails, double p) {
  const BreachStatistics record = count_breaches(breaches, tails, p);
  const auto [share, runs, both, z] = record.compute_statistics(p);
  std::array tests{make_chi_square_test("kupiec", share, 1),
                   make_chi_square_test("independence", runs, 1),
                   make_chi_square_test("conditional", both, 2),
                   Test{"shortfall", z, not_a_number, 2 * normal_cdf(-std::abs(z)), "normal"}};
  const double days = record.days[0] + record.days[1];
  if (days * p >= min_asymptotic_breaches) return tests;
  simulate_p_values(days, p, tests);
  if (!std::isnan(runs)) {
    tests[1].p_value = compute_exact_independence_p_value(record.days, runs);
    tests[1].method = "exact";
  }
  return tests;
}

}  // namespace skewfit
