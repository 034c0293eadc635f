#include "models/choice/selected_errors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "models/choice/selected_means.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// The standard normal quantile of each probability, given by its log odds.
Vector compute_normal_scores(ConstSpan log_odds) {
  Vector scores(log_odds.size());
  std::ranges::transform(log_odds, scores.begin(), [](double odds) { return -std::abs(odds); });
  Distribution("logistic", {}).probability(Vector(scores), Tail::lower, Scale::log, scores);
  Distribution("normal", {}).quantile(Vector(scores), Tail::lower, Scale::log, scores);
  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = std::copysign(scores[i], log_odds[i]);
  return scores;
}

}  // namespace

Distribution make_outcome_distribution(const Regime& regime, Array<double> loc,
                                       ConstSpan parameters) {
  const FamilyInfo& info = regime.family->info();
  Distribution::Parameters named{{"loc", std::move(loc)}};
  for (std::size_t k = 1; k < info.size(); ++k) {
    named.emplace(info.parameters[k].name, Vector{parameters[k - 1]});
  }
  return {info.name, named};
}

SelectedErrors::SelectedErrors(const Regime& regime, ConstSpan parameters)
    : regime_(regime),
      parameters_(parameters),
      distribution_(make_outcome_distribution(regime, {0.0}, parameters)) {}

// Each mean is an integral, but a smooth function of the odds. It is cached on a fixed grid; cubic
// interpolation through the nearest four nodes is accurate to about 1e-8 of the scale.
Vector SelectedErrors::compute_means(double side, ConstSpan odds_against) const {
  constexpr double spacing = 1.0 / 128;  // in asinh(odds)
  const SelectedMeans exact(regime_, parameters_);
  std::unordered_map<std::int64_t, double> cache;
  const auto at = [&](double node) {
    const auto [entry, is_new] = cache.try_emplace(static_cast<std::int64_t>(node));
    if (is_new) entry->second = exact.compute_conditional_mean(side, std::sinh(node * spacing));
    return entry->second;
  };
  Vector means(odds_against.size());
  std::ranges::transform(odds_against, means.begin(), [&](double odds) {
    if (!std::isfinite(odds)) return exact.compute_conditional_mean(side, odds);
    const double grid_position = std::asinh(odds) / spacing;
    const double k = std::floor(grid_position);
    const double t = grid_position - k;
    return t * (t - 1) * ((t + 1) * at(k + 2) - (t - 2) * at(k - 1)) / 6 +
           (t + 1) * (t - 2) * ((t - 1) * at(k) - t * at(k + 1)) / 2;
  });
  return means;
}

// P(choice | v), from the log odds of v.
Vector SelectedErrors::compute_choice_probabilities(ConstSpan odds_against,
                                                    ConstSpan error_odds) const {
  const Copula& copula = *regime_.copula;
  const double coordinate =
      copula.has_parameter() ? apply_link(regime_.get_theta_link(), parameters_.back()) : 0;
  Vector chances(odds_against.size());
  Tile tile;
  for (std::size_t first = 0; first < chances.size(); first += tile_rows) {
    const std::size_t count = std::min(tile_rows, chances.size() - first);
    copula.compute_derivatives(odds_against.subspan(first, count), error_odds.subspan(first, count),
                               coordinate, tile);
    arrays::standardise(tile.value.first(count), 0, regime_.side == 1 ? 1 : -1,
                        MutableSpan(chances).subspan(first, count));
  }
  arrays::exp(chances, chances);
  for (double& odds : chances) odds = 1 / (1 + odds);
  return chances;
}

// Rejection sampling. A row whose choice has probability p needs 1 / p proposals, which averages to
// two per row over both choices.
Vector SelectedErrors::draw(ConstSpan odds_against, const RandomKey& key) const {
  std::vector<RandomStream> streams;
  streams.reserve(odds_against.size());
  for (std::size_t i = 0; i < odds_against.size(); ++i) streams.emplace_back(key, i);
  std::vector<std::size_t> pending(streams.size());
  std::iota(pending.begin(), pending.end(), 0);
  Vector uniforms(streams.size());
  while (!pending.empty()) {
    Vector odds;
    Vector error_odds;
    for (const std::size_t i : pending) {
      uniforms[i] = streams[i].draw_uniform();
      odds.push_back(odds_against[i]);
      error_odds.push_back(std::log(uniforms[i] / (1 - uniforms[i])));
    }
    const Vector accepted = compute_choice_probabilities(odds, error_odds);
    std::vector<std::size_t> rejected;
    for (std::size_t j = 0; j < pending.size(); ++j) {
      if (streams[pending[j]].draw_uniform() > accepted[j]) rejected.push_back(pending[j]);
    }
    pending = std::move(rejected);
  }
  Vector errors(uniforms.size());
  distribution_.quantile(uniforms, Tail::lower, Scale::plain, errors);
  return errors;
}

// log P(choice, error in `tail` beyond the given value), up to a constant. Tanh-sinh quadrature:
// the fraction w = 1 / (1 + exp(-2 sinh s)) of the tail is integrated by the trapezoid rule in s.
Vector SelectedErrors::compute_log_tail_mass(ConstSpan odds_against, ConstSpan errors,
                                             Tail tail) const {
  constexpr int max_node_index = 18;
  constexpr double step = 1.0 / 6;
  const std::size_t n = errors.size();
  Vector beyond(n);
  Vector within(n);
  distribution_.probability(errors, tail, Scale::plain, beyond);
  distribution_.probability(errors, tail == Tail::lower ? Tail::upper : Tail::lower, Scale::plain,
                            within);
  Vector mass(n);
  Vector odds(n);
  for (int k = -max_node_index; k <= max_node_index; ++k) {
    const double w = 1 / (1 + std::exp(-2 * std::sinh(k * step)));
    for (std::size_t i = 0; i < n; ++i) odds[i] = w * beyond[i] / (within[i] + (1 - w) * beyond[i]);
    arrays::log(odds, odds);
    arrays::standardise(odds, 0, tail == Tail::lower ? 1 : -1, odds);
    arrays::add_multiple(w * (1 - w) * std::cosh(k * step),
                         compute_choice_probabilities(odds_against, odds), mass);
  }
  arrays::log(mass, mass);
  distribution_.probability(errors, tail, Scale::log, beyond);
  arrays::add_multiple(1, beyond, mass);
  return mass;
}

Vector SelectedErrors::compute_quantile_residuals(ConstSpan odds_against, ConstSpan errors) const {
  Vector odds = compute_log_tail_mass(odds_against, errors, Tail::lower);
  arrays::add_multiple(-1, compute_log_tail_mass(odds_against, errors, Tail::upper), odds);
  return compute_normal_scores(odds);
}

}  // namespace skewfit
