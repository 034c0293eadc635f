#include "study/divergence.hpp"

#include <algorithm>
#include <cmath>

#include "family/quadrature.hpp"
#include "fit/regression_fit.hpp"
#include "models/regression/regression_checks.hpp"
#include "numeric/special.hpp"
#include "simd/arrays.hpp"
#include "skewfit/error.hpp"

namespace skewfit {
namespace {

// log(f / g) where f is positive. It is infinite where one distribution has a probability mass and
// the other a density, because they are mutually singular there.
class RatioFunction {
 public:
  RatioFunction(const ScalarDistribution& f, const ScalarDistribution& g)
      : f_(f.family->make_kernel({.shared = f.point, .row_count = 2 * tile_rows})),
        g_(g.family->make_kernel({.shared = g.point, .row_count = 2 * tile_rows})),
        f_atoms_(f.atoms()),
        g_atoms_(g.atoms()) {}

  void operator()(ConstSpan y, MutableSpan out) const {
    TileBuffer below;
    f_->log_density(y, {}, out);
    g_->log_density(y, {}, below.first(y.size()));
    for (std::size_t i = 0; i < y.size(); ++i) {
      const bool has_same_measure =
          is_discrete_at(f_atoms_, y[i]) == is_discrete_at(g_atoms_, y[i]);
      out[i] = has_same_measure ? out[i] - below[i] : infinity;
    }
  }

 private:
  std::unique_ptr<Kernel> f_;
  std::unique_ptr<Kernel> g_;
  Atoms f_atoms_;
  Atoms g_atoms_;
};

// The remainders of the first two moments of the log ratio beyond the quadrature, which ends at a
// tail probability of e^-100. At the tail probability e^-d, the integrand of moment k in d is e^-d
// ratio^k. If it has barely decreased since d / 2, the integral diverges; otherwise the remainder
// is approximated as geometric.
std::array<double, 2> compute_tail_remainders(const ScalarDistribution& f,
                                              const RatioFunction& ratio, Tail tail) {
  constexpr double full_depth = 100;
  const Distribution distribution = f.to_distribution();
  const Interval support = f.family->support(f.point);
  const double end = tail == Tail::lower ? support.low : support.high;
  const bool ends_at_zero =
      end == 0 && f.family->info().equivariance != Equivariance::location_scale;
  if (std::isfinite(end) && !ends_at_zero) return {};

  const double last = ends_at_zero ? 1e-300 : std::copysign(1e300, end);
  double log_tail = 0;
  distribution.probability({&last, 1}, tail, Scale::log, {&log_tail, 1});
  const double depth = std::min(full_depth, -log_tail);
  if (depth < 20 || (ends_at_zero && f.atoms().kind != Atoms::Kind::none)) return {};

  std::array<double, 2> y{};
  std::array<double, 2> at{};
  distribution.quantile(std::array{-depth / 2, -depth}, tail, Scale::log, y);
  ratio(y, at);
  std::array<double, 2> rest{};
  for (int k = 1; k <= 2; ++k) {
    const double deep = k * std::log(at[1]) - depth;
    const double fall = k * std::log(std::abs(at[0])) - depth / 2 - deep;
    if (!(deep > -30)) continue;
    rest[k - 1] = fall > 0.1 ? std::exp(deep) * depth / 2 / fall : infinity;
  }
  return rest;
}

bool contains_support(const ScalarDistribution& outer, const ScalarDistribution& inner) {
  const Interval wide = outer.family->support(outer.point);
  const Interval narrow = inner.family->support(inner.point);
  return wide.low <= narrow.low && narrow.high <= wide.high;
}

double compute_entropy(const ScalarDistribution& distribution) {
  return distribution.family->entropy(distribution.point);
}

// Maximum likelihood on the quadrature nodes of `truth`, with their weights as counts, minimises
// the Kullback-Leibler divergence.
RegressionProblem make_quadrature_problem(const ScalarDistribution& truth, const Candidate& rival) {
  constexpr double observations = 1e4;
  constexpr double min_weight = 1e-16;
  const QuadratureRule nodes = make_quadrature_rule(*truth.family, truth.point);
  Vector y;
  Vector counts;
  for (std::size_t i = 0; i < nodes.y.size(); ++i) {
    if (nodes.weight[i] < min_weight) continue;
    y.push_back(nodes.y[i]);
    counts.push_back(observations * nodes.weight[i]);
  }
  RegressionProblem problem{.family = rival.family,
                            .response = {.y = std::move(y)},
                            .counts = std::move(counts),
                            .slant_penalty = SlantPenalty::never,
                            .execution = {.threads = 1}};
  for (const auto& [name, value] : rival.fixed) {
    problem.fixed[find_parameter(rival.family->info(), name)] = value;
  }
  return problem;
}

LogRatio compute_log_ratio_on_nodes(const RatioFunction& ratio, ConstSpan y, ConstSpan weights) {
  Vector terms(y.size());
  for (std::size_t first = 0; first < y.size(); first += tile_rows) {
    const std::size_t rows = std::min(tile_rows, y.size() - first);
    ratio(y.subspan(first, rows), MutableSpan(terms).subspan(first, rows));
  }
  const double total = arrays::sum(weights);
  // A fitted support ends at the outermost node, which rounding can then leave outside it.
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (terms[i] == infinity && weights[i] < 1e-12 * total) terms[i] = 0;
  }
  const double mean = arrays::dot(terms, weights) / total;
  return {mean, std::sqrt(arrays::sum_of_squares(terms, mean, weights) / total)};
}

}  // namespace

LogRatio compute_log_ratio(const ScalarDistribution& f, const ScalarDistribution& g) {
  if (!contains_support(g, f)) return {infinity, infinity};
  // Mass so near 0 that no double resolves it can make the entropy diverge.
  if (compute_entropy(f) == -infinity && compute_entropy(g) != -infinity)
    return {infinity, infinity};

  const RatioFunction ratio(f, g);
  bool diverges = false;
  Vector moments =
      compute_expectations(*f.family, f.point, 2, [&](ConstSpan y, std::span<TileBuffer> out) {
        ratio(y, out[0].first(y.size()));
        for (std::size_t i = 0; i < y.size(); ++i) {
          diverges |= out[0][i] == infinity;
          if (diverges) out[0][i] = 0;
          out[1][i] = square(out[0][i]);
        }
      });
  for (const Tail tail : {Tail::lower, Tail::upper}) {
    const auto [first, second] = compute_tail_remainders(f, ratio, tail);
    moments[0] += first;
    moments[1] += second;
  }
  if (diverges || moments[0] == infinity) return {infinity, infinity};
  return {std::max(0.0, moments[0]), std::sqrt(std::max(0.0, moments[1] - square(moments[0])))};
}

double compute_hellinger_distance(const ScalarDistribution& f, const ScalarDistribution& g) {
  // Integrate under the narrower distribution: the nodes of the wider one could miss it.
  const auto width = [](const ScalarDistribution& distribution) {
    const double entropy = compute_entropy(distribution);
    return std::isfinite(entropy) ? entropy : infinity;
  };
  const bool swapped = width(g) < width(f);
  const ScalarDistribution& narrow = swapped ? g : f;
  const RatioFunction ratio(narrow, swapped ? f : g);
  const auto integrand = [&](ConstSpan y, std::span<TileBuffer> out) {
    ratio(y, out[0].first(y.size()));
    for (double& term : out[0].first(y.size())) term = -std::expm1(-term / 2);
  };
  return std::sqrt(
      std::clamp(compute_expectations(*narrow.family, narrow.point, 1, integrand)[0], 0., 1.));
}

ClosestRival ClosestRival::find(const ScalarDistribution& truth, const Candidate& rival) {
  const RegressionProblem problem = make_quadrature_problem(truth, rival);
  try {
    check_problem(problem, {}, "y");
  } catch (const InputError&) {
    return {.ratio = {infinity, infinity}};  // the truth has values that the rival cannot take
  }
  const Fit fit = fit_regression(problem);
  if (!is_usable(fit.status)) return {};
  ScalarDistribution distribution{rival.family};
  std::ranges::copy(fit.get_values(), distribution.point.begin());
  // If the fitted support contains every node, the true probability outside it is negligible.
  const LogRatio ratio =
      contains_support(distribution, truth)
          ? compute_log_ratio(truth, distribution)
          : compute_log_ratio_on_nodes({truth, distribution}, problem.response.y, problem.counts);
  if (ratio.mean == infinity) return {.ratio = ratio};
  return {distribution, ratio};
}

bool ClosestRival::contains_truth() const { return ratio.mean < 1e-9; }

double ClosestRival::compute_selection_probability(double n) const {
  if (contains_truth() || !std::isfinite(ratio.sd)) return not_a_number;
  return normal_cdf(std::sqrt(n) * ratio.mean / ratio.sd);
}

double ClosestRival::compute_sample_size(double probability) const {
  if (contains_truth() || !std::isfinite(ratio.sd)) return not_a_number;
  return std::ceil(square(normal_quantile(probability) * ratio.sd / ratio.mean));
}

}  // namespace skewfit
