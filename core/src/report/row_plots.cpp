#include "report/row_plots.hpp"

#include <algorithm>
#include <cmath>

#include "inference/prediction.hpp"
#include "inference/quantile_residuals.hpp"
#include "numeric/special.hpp"
#include "report/ordered_sample.hpp"
#include "report/plot_layout.hpp"

namespace skewfit {
namespace {

struct Group {
  Vector x;
  Vector y;
  Vector weights;

  double compute_mean(const Vector& values) const {
    double sum = 0;
    double total = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      sum += weights[i] * values[i];
      total += weights[i];
    }
    return sum / total;
  }
};

// Up to ten groups of nearly equal weight, in order of x. Equal values of x stay together.
std::vector<Group> group_by_quantile(ConstSpan x, ConstSpan y, ConstSpan weights) {
  const std::size_t count = std::clamp<std::size_t>(x.size() / 30, 2, 10);
  const OrderedSample sample(x, weights);
  Vector edges;
  for (std::size_t k = 1; k < count; ++k) {
    edges.push_back(sample.quantile(static_cast<double>(k) / static_cast<double>(count)));
  }
  std::vector<Group> groups(count);
  for (std::size_t i = 0; i < x.size(); ++i) {
    Group& group = groups[std::ranges::lower_bound(edges, x[i]) - edges.begin()];
    group.x.push_back(x[i]);
    group.y.push_back(y[i]);
    group.weights.push_back(weights.empty() ? 1 : weights[i]);
  }
  std::erase_if(groups, [](const Group& group) { return group.x.empty(); });
  return groups;
}

bool spans_decades(ConstSpan x) {
  const auto [low, high] = std::ranges::minmax(x);
  return low > 0 && high > 30 * low;
}

Plot make_grouped_mean_plot(ConstSpan fitted, ConstSpan observed, ConstSpan weights,
                            const std::string& response) {
  Vector expected;
  Vector actual;
  for (const Group& group : group_by_quantile(fitted, observed, weights)) {
    expected.push_back(group.compute_mean(group.x));
    actual.push_back(group.compute_mean(group.y));
  }
  const bool is_log = spans_decades(expected) && std::ranges::min(actual) > 0;
  return finalise_plot({.name = "calibration",
                        .title = "Actual against expected",
                        .caption =
                            "Rows are put in groups of equal weight by their fitted mean. Each "
                            "group's actual mean should lie near the dashed line.",
                        .x = {"fitted mean", is_log},
                        .y = {"mean of " + response, is_log},
                        .layers = {make_reference_line(expected, expected, "equal"),
                                   make_line_layer("groups", expected, actual),
                                   make_point_layer("", expected, actual, blue)}});
}

}  // namespace

Plot make_residuals_plot(const Outcomes& outcomes, const std::string& label, std::uint64_t seed) {
  const Centre centre(outcomes.distributions, outcomes.response.y.size());
  const Vector residuals = compute_randomized_quantile_residuals(outcomes, seed);
  const bool is_log = spans_decades(centre.values);
  // Points are thinned on the scale on which they are drawn.
  Vector x_coordinates = centre.values;
  if (is_log)
    std::ranges::transform(x_coordinates, x_coordinates.begin(),
                           [](double x) { return std::log(x); });
  Layer scatter = make_point_layer("rows", x_coordinates, residuals);
  if (is_log) {
    std::ranges::transform(scatter.x, scatter.x.begin(), [](double x) { return std::exp(x); });
  }

  Plot plot{.name = "residuals",
            .title = "Residuals against fitted values",
            .caption =
                "Each solid line should stay near its dashed one. Curvature indicates a missing "
                "term, and a funnel shape that the scale needs a formula.",
            .x = {"fitted " + centre.name, is_log},
            .y = {label},
            .layers = {scatter}};
  if (scatter.x.size() < residuals.size()) plot.caption += " Overlapping points are thinned.";
  const auto [low, high] = std::ranges::minmax(centre.values);
  std::array<Layer, 3> lines{make_line_layer("10%, 50% and 90% of each group", {}, {}),
                             make_line_layer("", {}, {}), make_line_layer("", {}, {})};
  constexpr std::array probabilities{0.1, 0.5, 0.9};
  for (const Group& group : group_by_quantile(centre.values, residuals, outcomes.counts)) {
    const OrderedSample sample(group.y, group.weights);
    for (std::size_t k = 0; k < probabilities.size(); ++k) {
      lines[k].x.push_back(group.compute_mean(group.x));
      lines[k].y.push_back(sample.quantile(probabilities[k]));
    }
  }
  for (std::size_t k = 0; k < probabilities.size(); ++k) {
    plot.layers.push_back(make_line_layer(k == 0 ? "expected" : "", {low, high},
                                          Vector(2, normal_quantile(probabilities[k])), 1));
    plot.layers.push_back(lines[k]);
  }
  return finalise_plot(std::move(plot));
}

Plot make_calibration_plot(const Outcomes& outcomes, ConstSpan means, const std::string& response) {
  const Response& observed = outcomes.response;
  Vector weights(observed.y.size(), 1);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (!outcomes.counts.empty()) weights[i] = outcomes.counts[i];
    if (!observed.dispersion_factor.empty()) weights[i] /= observed.dispersion_factor[i];
  }
  return make_grouped_mean_plot(means, observed.y, weights, response);
}

Plot make_probability_plot(ConstSpan fitted, ConstSpan observed, ConstSpan counts,
                           std::string fraction_label) {
  Plot plot = make_grouped_mean_plot(fitted, observed, counts, {});
  plot.caption =
      "Rows are grouped by their fitted probability. Each group's observed proportion should lie "
      "near the dashed line.";
  plot.x.label = "fitted probability";
  plot.y.label = std::move(fraction_label);
  return plot;
}

Plot make_zeros_plot(const Outcomes& outcomes) {
  const ConstSpan y = outcomes.response.y;
  Vector fitted(y.size());
  outcomes.distributions.probability(Vector{0}, Tail::upper, Scale::plain, fitted);
  Vector observed(y.size());
  std::ranges::transform(y, observed.begin(), [](double value) { return value > 0 ? 1 : 0; });
  Plot plot = make_probability_plot(fitted, observed, outcomes.counts, "proportion above zero");
  plot.name = "zeros";
  plot.title = "How often the value is not zero";
  return plot;
}

}  // namespace skewfit
