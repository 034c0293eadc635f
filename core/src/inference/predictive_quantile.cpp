// The tail of Y + s N at t is E tail(t - s N), for which Gauss-Hermite quadrature is accurate while
// s is not much larger than the spread of Y. For a larger s the integral is over Y instead: E
// Phi((t - Y) / s), with Y written as its quantile at Phi(N). Each row's root is found by the
// secant method on the log tail probability.

#include "inference/predictive_quantile.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/parallel.hpp"
#include "numeric/gauss_hermite.hpp"
#include "numeric/special.hpp"

namespace skewfit {
namespace {

constexpr std::size_t block_rows = 8192;
constexpr int max_iterations = 100;
constexpr double tolerance = 1e-7;  // of the last step, in spreads; the error after it is far less

// The quadrature rule for rows whose estimation error sd is at most `ratio` times the spread of Y
// near the quantile.
struct QuadratureRule {
  double ratio;
  std::size_t nodes;
};
constexpr std::array<QuadratureRule, 5> rules{
    {{0.01, 2}, {0.05, 4}, {0.15, 8}, {2, 32}, {infinity, 32}}};

struct RootSearch {
  std::size_t row;
  double sd;
  double spread;  // of Y plus the estimation error
  Interval bracket;
  double at;
  double slope;
  double last_at = not_a_number;
  double last_residual = not_a_number;

  // One safeguarded secant step. `residual` increases with `at` and is 0 at the root. Returns true
  // on convergence.
  bool step(double residual) {
    (residual < 0 ? bracket.low : bracket.high) = at;
    const double secant = (residual - last_residual) / (at - last_at);
    if (secant > 0 && secant < infinity) slope = secant;
    last_at = at;
    last_residual = residual;
    at -= residual / slope;
    if (!bracket.contains(at)) at = (bracket.low + bracket.high) / 2;
    return std::abs(at - last_at) <= tolerance * spread;
  }
};

class PredictiveQuantileSolver {
 public:
  PredictiveQuantileSolver(const Distribution& distributions, const EstimationError& error,
                           double p, Tail tail)
      : distributions_(distributions),
        error_(error),
        p_(p),
        tail_(tail),
        sign_(tail == Tail::lower ? 1 : -1),
        z_(sign_ * normal_quantile(p)) {}

  // A local normal approximation at the quantile gives the starting point and the initial slope.
  RootSearch start_search(std::size_t row, double quantile, double above) const {
    const double at = to_working_scale(quantile);
    const double sd = error_.sd[row];
    const double response_sd = (to_working_scale(above) - at) / z_step;
    const double spread = std::hypot(response_sd, sd);
    const double hazard = std::exp(-z_ * z_ / 2) / std::sqrt(2 * std::numbers::pi) / p_;
    return {row,
            sd,
            spread,
            {at - 12 * sd, at + 12 * sd},
            at + z_ * (spread - response_sd),
            hazard / spread};
  }

  // The lower probability of the second quantile that `start_search` needs.
  double get_auxiliary_probability() const { return normal_cdf(z_ + z_step); }

  void solve(std::vector<RootSearch> pending, const QuadratureRule& rule, MutableSpan out) const {
    const std::vector<QuadraturePoint> points = make_gauss_hermite_rule(rule.nodes);
    for (int step = 0; step < max_iterations && !pending.empty(); ++step) {
      const Vector tails = compute_tail_probabilities(pending, points, std::isinf(rule.ratio));
      std::vector<RootSearch> still_pending;
      for (std::size_t i = 0; i < pending.size(); ++i) {
        if (!pending[i].step(sign_ * std::log(tails[i] / p_))) still_pending.push_back(pending[i]);
        out[pending[i].row] = to_response_scale(pending[i].at);
      }
      pending = std::move(still_pending);
    }
  }

 private:
  static constexpr double z_step = 0.25;

  double to_working_scale(double y) const { return error_.is_relative ? std::log(y) : y; }
  double to_response_scale(double t) const { return error_.is_relative ? std::exp(t) : t; }

  Distribution select_distributions(const std::vector<RootSearch>& searches) const {
    std::vector<std::size_t> rows(searches.size());
    std::ranges::transform(searches, rows.begin(), &RootSearch::row);
    Distribution::Parameters parameters;
    for (const auto& [name, values] : distributions_.parameters()) {
      parameters.emplace(name, values.size() == 1 ? values : values.take(rows));
    }
    return {distributions_.family(), parameters, {.threads = 1}};
  }

  Vector compute_tail_probabilities(const std::vector<RootSearch>& searches,
                                    const std::vector<QuadraturePoint>& points,
                                    bool is_wide) const {
    const Distribution distributions = select_distributions(searches);
    Vector tails(searches.size());
    Vector y(searches.size());
    Vector terms(searches.size());
    for (const auto& [node, weight] : points) {
      if (is_wide) {
        distributions.quantile(Vector{normal_cdf(-std::abs(node))},
                               node < 0 ? Tail::lower : Tail::upper, Scale::plain, y);
        for (std::size_t i = 0; i < y.size(); ++i) {
          terms[i] = normal_cdf(sign_ * (searches[i].at - to_working_scale(y[i])) / searches[i].sd);
        }
      } else {
        for (std::size_t i = 0; i < y.size(); ++i)
          y[i] = to_response_scale(searches[i].at - searches[i].sd * node);
        distributions.probability(y, tail_, Scale::plain, terms);
      }
      for (std::size_t i = 0; i < y.size(); ++i) tails[i] += weight * terms[i];
    }
    return tails;
  }

  const Distribution& distributions_;
  const EstimationError& error_;
  double p_;
  Tail tail_;
  double sign_;
  double z_;
};

}  // namespace

Vector compute_predictive_quantiles(const Distribution& distributions, const EstimationError& error,
                                    double p, Tail tail, const Execution& execution) {
  const std::size_t rows = error.sd.size();
  const PredictiveQuantileSolver solver(distributions, error, p, tail);
  Vector quantiles(rows);
  Vector above(rows);
  Vector mass(rows);
  distributions.quantile({&p, 1}, tail, Scale::plain, quantiles);
  distributions.quantile(Vector{solver.get_auxiliary_probability()}, Tail::lower, Scale::plain,
                         above);
  distributions.mass(quantiles, mass);

  parallel_for((rows + block_rows - 1) / block_rows, execution, [&](std::size_t block) {
    std::array<std::vector<RootSearch>, rules.size()> searches;
    for (std::size_t row = block * block_rows; row < std::min(rows, (block + 1) * block_rows);
         ++row) {
      const RootSearch search = solver.start_search(row, quantiles[row], above[row]);
      if (mass[row] > 0 || !(search.sd > 0) || !std::isfinite(search.at)) continue;
      const double ratio = 1 / std::sqrt(square(search.spread / search.sd) - 1);
      const auto* const rule = std::ranges::lower_bound(rules, ratio, {}, &QuadratureRule::ratio);
      searches[rule - rules.begin()].push_back(search);
    }
    for (std::size_t r = 0; r < rules.size(); ++r) {
      if (!searches[r].empty()) solver.solve(std::move(searches[r]), rules[r], quantiles);
    }
  });
  return quantiles;
}

}  // namespace skewfit
