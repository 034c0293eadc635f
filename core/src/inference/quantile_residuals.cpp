#include "inference/quantile_residuals.hpp"

#include <algorithm>
#include <cmath>

namespace skewfit {
namespace {

constexpr std::uint64_t randomization_purpose =
    0x72657369;  // a distinct from the RNG purpose of responses

// The logarithms of both tails, so that neither is lost in rounding.
struct LogTailProbabilities {
  LogTailProbabilities(const Distribution& distributions, ConstSpan at)
      : lower(at.size()), upper(at.size()) {
    if (at.empty()) return;
    distributions.probability(at, Tail::lower, Scale::log, lower);
    distributions.probability(at, Tail::upper, Scale::log, upper);
  }

  Vector lower;
  Vector upper;
};

// log(exp(a) - exp(b))
double log_difference(double a, double b) {
  return a > b ? a + std::log(-std::expm1(b - a)) : -infinity;
}

double log_sum(double a, double b) {
  const auto [small, large] = std::minmax(a, b);
  return small == -infinity ? large : large + std::log1p(std::exp(small - large));
}

// The log probability from a's point on row i to b's, taken in the smaller tail.
double log_interval_probability(const LogTailProbabilities& a, const LogTailProbabilities& b,
                                std::size_t i) {
  return a.lower[i] < a.upper[i] ? log_difference(b.lower[i], a.lower[i])
                                 : log_difference(a.upper[i], b.upper[i]);
}

}  // namespace

Vector compute_randomized_quantile_residuals(const Outcomes& outcomes, std::uint64_t seed) {
  const Response& response = outcomes.response;
  const std::size_t rows = response.y.size();
  const bool is_censored = !response.censoring.empty();
  LogTailProbabilities at(outcomes.distributions,
                          is_censored ? response.censoring.high : response.y);
  const LogTailProbabilities start(outcomes.distributions, response.censoring.low);
  const LogTailProbabilities floor(outcomes.distributions, response.truncation.low);
  const LogTailProbabilities ceiling(outcomes.distributions, response.truncation.high);
  Vector mass(rows);
  outcomes.distributions.mass(response.y, mass);

  Vector smaller(rows);
  Vector sign(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    const double log_row_mass =
        response.is_exact(i) ? std::log(mass[i]) : log_interval_probability(start, at, i);
    if (log_row_mass > -infinity) {
      const double log_jitter =
          log_row_mass +
          std::log(
              RandomStream({.seed = seed, .purpose = randomization_purpose}, i).draw_uniform());
      at.lower[i] = log_difference(at.lower[i], log_jitter);
      at.upper[i] = log_sum(at.upper[i], log_jitter);
    }
    double lower = at.lower[i];
    double upper = at.upper[i];
    if (!response.truncation.empty()) {
      const double log_truncation_mass = log_interval_probability(floor, ceiling, i);
      lower = log_interval_probability(floor, at, i) - log_truncation_mass;
      upper = log_interval_probability(at, ceiling, i) - log_truncation_mass;
    }
    smaller[i] = std::min(lower, upper);
    sign[i] = lower < upper ? 1 : -1;
  }
  Vector residuals(rows);
  Distribution("normal", {}).quantile(smaller, Tail::lower, Scale::log, residuals);
  for (std::size_t i = 0; i < rows; ++i) residuals[i] *= sign[i];
  return residuals;
}

}  // namespace skewfit
