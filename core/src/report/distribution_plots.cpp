#include "report/distribution_plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/plot_layout.hpp"

namespace skewfit {
namespace {

constexpr std::size_t curve_point_count = 241;

Vector compute_probabilities(const Distribution& distribution, ConstSpan x, Tail tail) {
  Vector p(x.size());
  distribution.probability(x, tail, Scale::plain, p);
  return p;
}

Vector compute_quantiles(const Distribution& distribution, ConstSpan p) {
  Vector x(p.size());
  distribution.quantile(p, Tail::lower, Scale::plain, x);
  return x;
}

Vector compute_masses(const Distribution& distribution, ConstSpan x) {
  Vector mass(x.size());
  distribution.mass(x, mass);
  return mass;
}

// Order statistics, with their medians and 95% intervals under a distribution.
struct OrderStatistics {
  OrderStatistics(const OrderedSample& sample, const Distribution& distribution) {
    const double n = std::round(sample.size());
    for (const double rank : sample.select_plotted_ranks()) {
      const Interval interval = compute_order_statistic_interval(rank, n);
      observed.push_back(sample.get_value_at_rank(rank - 0.5));
      expected.push_back((rank - 1.0 / 3) / (n + 1.0 / 3));  // near the rank's median
      low.push_back(interval.low);
      high.push_back(interval.high);
    }
    for (Vector* p : {&expected, &low, &high}) *p = compute_quantiles(distribution, *p);
  }

  Vector observed;
  Vector expected;
  Vector low;
  Vector high;
};

// The range of the values above the lowest `skipped`, truncated at 4 interquartile ranges beyond
// the quartiles so that outliers do not compress the histogram.
Interval compute_central_range(const OrderedSample& sample, double skipped) {
  const auto at = [&](double p) {
    return sample.get_value_at_rank(std::lerp(skipped + 0.5, sample.size(), p));
  };
  const double fence_distance = 4 * (at(0.75) - at(0.25));
  Interval central_range{at(0), at(1)};
  if (fence_distance > 0)
    central_range = {std::max(at(0), at(0.25) - fence_distance),
                     std::min(at(1), at(0.75) + fence_distance)};
  return central_range.low < central_range.high
             ? central_range
             : Interval{central_range.low - 0.5, central_range.low + 0.5};
}

// Bars of equal width over a range, on the scale of the whole sample's density.
struct Histogram {
  // The number of bars is chosen for a sample of `size` values.
  Histogram(const OrderedSample& sample, Interval range, double size) {
    const auto count = static_cast<std::size_t>(std::clamp(3 * std::cbrt(size), 6.0, 60.0));
    const Vector edges = make_linspace(range, count + 1);
    width = edges[1] - edges[0];
    for (std::size_t i = 0; i < count; ++i) {
      const double before = i == 0 ? sample.count_below(edges[0]) : sample.count_up_to(edges[i]);
      const double inside = sample.count_up_to(edges[i + 1]) - before;
      centres.push_back(edges[i] + width / 2);
      heights.push_back(inside / sample.size() / width);
      included_count += inside;
    }
  }

  double width;
  Vector centres;
  Vector heights;
  double included_count = 0;  // the number of values in the bins
};

// The number of values at an atom at zero, which a density cannot show.
double count_zeros(const PooledSample& pooled) {
  const bool has_atom = compute_masses(pooled.distributions[0].second, Vector{0})[0] > 0;
  return has_atom ? pooled.sample.count_up_to(0) : 0;
}

// A uniform grid plus sample quantiles, so that a narrow peak is not missed.
Vector make_grid(Interval range, const OrderedSample& sample) {
  Vector grid = make_linspace(range, curve_point_count);
  for (const double p : make_linspace({0, 1}, 41)) {
    if (range.contains(sample.quantile(p))) grid.push_back(sample.quantile(p));
  }
  if (range.low == 0) grid.push_back(1e-6 * range.high);  // just past an atom
  std::ranges::sort(grid);
  return grid;
}

Vector select_plotted_values(const OrderedSample& sample) {
  Vector values = sample.select_plotted_ranks();
  for (double& value : values) value = sample.get_value_at_rank(value - 0.5);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

void set_range(Axis& axis, Interval range) {
  axis.low = range.low;
  axis.high = range.high;
}

Plot make_mass_plot(const PooledSample& pooled) {
  const OrderedSample& sample = pooled.sample;
  const Vector values = select_plotted_values(sample);
  Vector fractions;
  double gap = values.size() > 1 ? infinity : 1;
  for (std::size_t i = 0; i < values.size(); ++i) {
    fractions.push_back((sample.count_up_to(values[i]) - sample.count_below(values[i])) /
                        sample.size());
    if (i > 0) gap = std::min(gap, values[i] - values[i - 1]);
  }
  Plot plot{.name = "density",
            .title = "Observed and fitted probabilities",
            .caption = "The fitted distribution is discrete. Each bar should reach its point.",
            .x = {pooled.label},
            .y = {"probability"},
            .layers = {make_bar_layer("observed", values, fractions, 0.8 * gap)}};
  for (std::size_t k = 0; const auto& [name, distribution] : pooled.distributions) {
    plot.layers.push_back(make_point_layer(name, values, compute_masses(distribution, values),
                                           series_colours[k++ % series_colours.size()]));
  }
  return finalise_plot(std::move(plot));
}

}  // namespace

Plot make_density_plot(const PooledSample& pooled) {
  const OrderedSample& sample = pooled.sample;
  const Distribution& fitted = pooled.distributions[0].second;
  if (compute_masses(fitted, Vector{sample.quantile(1)})[0] > 0) return make_mass_plot(pooled);

  const double n = sample.size();
  const double zeros = count_zeros(pooled);
  const Interval central_range = compute_central_range(sample, zeros);
  const Histogram histogram(sample, central_range, n - zeros);

  Plot plot{.name = "density",
            .title = "Histogram and fitted density",
            .caption = "The curve should follow the tops of the bars.",
            .x = {pooled.label},
            .y = {"density"},
            .layers = {
                make_bar_layer("observed", histogram.centres, histogram.heights, histogram.width)}};
  if (zeros > 0) {
    plot.caption += fmt::format(" Zeros are not drawn: {:.3g}% of the values, and {:.3g}% fitted.",
                                100 * zeros / n, 100 * compute_masses(fitted, Vector{0})[0]);
  }
  if (const double omitted_count = n - zeros - histogram.included_count; omitted_count > 0.5) {
    plot.caption += fmt::format(" Values outside the plotted range: {:.0f}.", omitted_count);
  }
  const double max_bar_height = std::ranges::max(histogram.heights);
  double max_density = max_bar_height;
  Vector grid = make_grid(central_range, sample);
  for (std::size_t k = 0; const auto& [name, distribution] : pooled.distributions) {
    Vector density(grid.size());
    distribution.density(grid, Scale::plain, density);
    for (const double value : density) max_density = std::fmax(max_density, value);
    plot.layers.push_back(make_line_layer(name, grid, std::move(density), k++));
  }
  set_range(plot.y,
            {0, 1.05 * std::min(max_density, 1.6 * max_bar_height)});  // a density may be unbounded
  return finalise_plot(std::move(plot));
}

Plot make_cdf_plot(const PooledSample& pooled) {
  const OrderedSample& sample = pooled.sample;
  const double zeros = count_zeros(pooled);
  Interval central_range = compute_central_range(sample, zeros);
  if (zeros > 0) central_range.low = 0;
  Layer steps{.label = "observed", .colour = grey};
  for (const double value : select_plotted_values(sample)) {
    if (!central_range.contains(value)) continue;
    steps.x.insert(steps.x.end(), {value, value});
    steps.y.insert(steps.y.end(), {sample.count_below(value) / sample.size(),
                                   sample.count_up_to(value) / sample.size()});
  }
  Plot plot{.name = "cdf",
            .title = "Observed and fitted distribution functions",
            .caption = "The largest gap between them is the Kolmogorov-Smirnov distance.",
            .x = {pooled.label},
            .y = {"cumulative probability"},
            .layers = {steps}};
  const Vector grid = make_grid(central_range, sample);
  for (std::size_t k = 0; const auto& [name, distribution] : pooled.distributions) {
    plot.layers.push_back(
        make_line_layer(name, grid, compute_probabilities(distribution, grid, Tail::lower), k++));
  }
  return finalise_plot(std::move(plot));
}

Plot make_qq_plot(const PooledSample& pooled) {
  const auto& [name, distribution] = pooled.distributions[0];
  const OrderStatistics order_statistics(pooled.sample, distribution);
  Plot plot = finalise_plot(
      {.name = "qq",
       .title = "QQ plot",
       .caption = "The points should follow the line. The band is a pointwise 95% "
                  "interval under the fitted distribution.",
       .x = {"quantile of " + name},
       .y = {pooled.label},
       .layers = {make_reference_line(order_statistics.expected, order_statistics.expected),
                  make_point_layer("observed", order_statistics.expected, order_statistics.observed,
                                   blue)}});
  // The band comes after the axes are set, because it becomes very wide in a heavy tail.
  plot.layers.insert(plot.layers.begin(),
                     make_band_layer("95% band", order_statistics.expected, order_statistics.low,
                                     order_statistics.high));
  return finalise_plot(std::move(plot));
}

Plot make_tails_plot(const PooledSample& pooled) {
  const OrderedSample& sample = pooled.sample;
  const double n = sample.size();
  const Vector values = select_plotted_values(sample);
  Vector fractions;
  for (const double value : values) {
    fractions.push_back(std::min(sample.count_up_to(value), n - sample.count_below(value)) / n);
  }
  Plot plot{.name = "tails",
            .title = "Tails on a log scale",
            .caption = "Points above a curve are more extreme than that distribution predicts.",
            .x = {pooled.label},
            .y = {.label = "tail probability", .is_log = true, .low = 0.2 / n, .high = 1},
            .layers = {make_point_layer("observed", values, fractions)}};
  const Vector grid = make_grid({sample.quantile(0), sample.quantile(1)}, sample);
  for (std::size_t k = 0; const auto& [name, distribution] : pooled.distributions) {
    Vector tail = compute_probabilities(distribution, grid, Tail::lower);
    const Vector upper = compute_probabilities(distribution, grid, Tail::upper);
    const Vector mass = compute_masses(distribution, grid);
    for (std::size_t i = 0; i < grid.size(); ++i) tail[i] = std::min(tail[i], upper[i] + mass[i]);
    plot.layers.push_back(make_line_layer(name, grid, std::move(tail), k++));
  }
  return finalise_plot(std::move(plot));
}

Plot make_worm_plot(std::span<const std::pair<std::string, OrderedSample>> residuals) {
  Plot plot{.name = "worm",
            .title = "Worm plot",
            .caption =
                "A detrended QQ plot of the quantile residuals. A slope indicates misfit in scale, "
                "a U shape in skewness, and an S shape in tail weight.",
            .x = {"normal quantile"},
            .y = {"residual minus normal quantile"}};
  for (std::size_t k = 0; const auto& [name, sample] : residuals) {
    OrderStatistics order_statistics(sample, Distribution("normal", {}));
    const Vector& z = order_statistics.expected;
    for (Vector* y : {&order_statistics.observed, &order_statistics.low, &order_statistics.high}) {
      for (std::size_t i = 0; i < z.size(); ++i) (*y)[i] -= z[i];
    }
    if (k == 0) {
      plot.layers = {make_band_layer("95% band", z, order_statistics.low, order_statistics.high),
                     make_reference_line(z, Vector(z.size()))};
    }
    plot.layers.push_back(residuals.size() == 1
                              ? make_point_layer(name, z, order_statistics.observed, blue)
                              : make_line_layer(name, z, order_statistics.observed, k));
    ++k;
  }
  return finalise_plot(std::move(plot));
}

}  // namespace skewfit
