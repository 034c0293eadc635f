#include "report/plot_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace skewfit {
namespace {

constexpr std::size_t max_unthinned_points = 2500;
constexpr std::size_t grid_cells = 100;  // per axis
constexpr std::size_t trace_bin_count = 400;
constexpr double max_coordinate = 1e300;  // so that a range has a finite length

bool is_drawable(double value, bool is_log = false) {
  return std::abs(value) < max_coordinate && (!is_log || value > 1 / max_coordinate);
}

void extend_range(Interval& range, ConstSpan values) {
  for (const double value : values) {
    if (is_drawable(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  }
}

void drop_undrawable(Layer& layer, const Plot& plot) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < layer.x.size(); ++i) {
    if (!is_drawable(layer.x[i], plot.x.is_log) || !is_drawable(layer.y[i], plot.y.is_log)) {
      continue;
    }
    if (!layer.y_low.empty()) {
      if (!is_drawable(layer.y_low[i], plot.y.is_log)) continue;
      layer.y_low[kept] = layer.y_low[i];
    }
    layer.x[kept] = layer.x[i];
    layer.y[kept++] = layer.y[i];
  }
  layer.x.resize(kept);
  layer.y.resize(kept);
  if (!layer.y_low.empty()) layer.y_low.resize(kept);
}

Interval pad_range(Interval range, bool is_log) {
  if (range.low > range.high) range = {1, 1};
  if (is_log) {
    const double factor = std::max(1.1, std::pow(range.high, 0.04) / std::pow(range.low, 0.04));
    return {std::max(range.low / factor, 1 / max_coordinate),
            std::min(range.high * factor, max_coordinate)};
  }
  const double margin = std::max(0.04 * (range.high - range.low), 1e-12 * std::abs(range.high));
  return margin > 1e-300 ? Interval{range.low - margin, range.high + margin} : Interval{-1, 1};
}

// 1, 2 or 5 times a power of ten.
double round_tick_step(double min_step) {
  const double power = std::pow(10, std::floor(std::log10(min_step)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * power >= min_step) return multiple * power;
  }
  return 10 * power;
}

// `step` is the least difference that the text must show.
std::string format_tick(double value, double step) {
  if (value == 0) return "0";
  const auto decade = [](double x) { return static_cast<int>(std::floor(std::log10(x) + 1e-9)); };
  const int size = decade(std::abs(value));
  if (size < 6 && size >= -4) return fmt::format("{:.{}f}", value, std::max(0, -decade(step)));
  const std::string text = fmt::format("{:.{}e}", value, std::max(0, size - decade(step)));
  const std::size_t mark = text.find('e');
  return fmt::format("{}e{}", text.substr(0, mark), std::stoi(text.substr(mark + 1)));
}

void add_even_ticks(Axis& axis, double max_tick_count) {
  const double step = round_tick_step((axis.high - axis.low) / max_tick_count);
  const double first = std::ceil(axis.low / step);
  for (int k = 0; k <= max_tick_count && (first + k) * step <= axis.high; ++k) {
    axis.ticks.push_back((first + k) * step);
    axis.tick_labels.push_back(format_tick(axis.ticks.back(), step));
  }
}

void add_log_ticks(Axis& axis) {
  const double low = std::log10(axis.low);
  const double high = std::log10(axis.high);
  const int stride = static_cast<int>(std::ceil((high - low) / 7));
  for (int power = stride * static_cast<int>(std::floor(low / stride)); power <= high;
       power += stride) {
    for (const double multiple : {1, 2, 5}) {
      const double tick = multiple * std::pow(10, power);
      if (tick < axis.low || tick > axis.high || (multiple > 1 && high - low > 2.3)) continue;
      axis.ticks.push_back(tick);
      axis.tick_labels.push_back(format_tick(tick, tick));
    }
  }
}

void finalise_axis(Axis& axis, Interval data) {
  if (axis.low >= axis.high || !is_drawable(axis.low, axis.is_log) || !is_drawable(axis.high)) {
    const Interval range = pad_range(data, axis.is_log);
    axis.low = range.low;
    axis.high = range.high;
  }
  if (!axis.ticks.empty()) return;
  if (axis.is_log && axis.high > 5 * axis.low) return add_log_ticks(axis);
  // Use fewer ticks if the labels are long.
  for (const double max_tick_count : {8, 5, 3}) {
    axis.ticks.clear();
    axis.tick_labels.clear();
    add_even_ticks(axis, max_tick_count);
    std::size_t character_count = 0;
    for (const std::string& label : axis.tick_labels) character_count += label.size() + 2;
    if (character_count <= 48) break;
  }
}

}  // namespace

std::string_view name_of(Layer::Kind kind) {
  constexpr std::array names{"line", "points", "bars", "band"};
  return names[static_cast<std::size_t>(kind)];
}

Vector copy_column_values(const Table& table, std::string_view column) {
  return {table[column].values().begin(), table[column].values().end()};
}

Vector make_linspace(Interval range, std::size_t count) {
  Vector values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] =
        std::lerp(range.low, range.high, static_cast<double>(i) / static_cast<double>(count - 1));
  }
  return values;
}

Layer make_line_layer(std::string label, Vector x, Vector y, std::size_t k) {
  return {.label = std::move(label),
          .x = std::move(x),
          .y = std::move(y),
          .colour = series_colours[k % series_colours.size()],
          .dash = static_cast<int>((k + k / 4) % 4)};
}

Layer make_reference_line(Vector x, Vector y, std::string label) {
  Layer layer = make_line_layer(std::move(label), std::move(x), std::move(y), 1);
  layer.colour = grey;
  return layer;
}

Layer make_band_layer(std::string label, Vector x, Vector low, Vector high) {
  Layer layer = make_line_layer(std::move(label), std::move(x), std::move(high));
  layer.kind = Layer::Kind::band;
  layer.y_low = std::move(low);
  return layer;
}

Layer make_bar_layer(std::string label, Vector x, Vector y, double width, const char* colour) {
  Layer layer = make_line_layer(std::move(label), std::move(x), std::move(y));
  layer.kind = Layer::Kind::bars;
  layer.width = width;
  layer.colour = colour;
  return layer;
}

Layer make_point_layer(std::string label, ConstSpan x, ConstSpan y, const char* colour) {
  Layer layer{.kind = Layer::Kind::points, .label = std::move(label), .colour = colour};
  Interval x_range{infinity, -infinity};
  Interval y_range = x_range;
  extend_range(x_range, x);
  extend_range(y_range, y);
  const auto cell = [](double value, Interval range) -> std::size_t {
    if (range.high == range.low) return 0;
    return static_cast<std::size_t>((value - range.low) / (range.high - range.low) *
                                    (grid_cells - 1));
  };
  std::vector<bool> is_occupied(grid_cells * grid_cells);
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!is_drawable(x[i]) || !is_drawable(y[i])) continue;
    const std::size_t cell_index = cell(x[i], x_range) * grid_cells + cell(y[i], y_range);
    if (x.size() > max_unthinned_points && is_occupied[cell_index]) continue;
    is_occupied[cell_index] = true;
    layer.x.push_back(x[i]);
    layer.y.push_back(y[i]);
  }
  return layer;
}

Layer make_trace_layer(std::string label, ConstSpan x, ConstSpan y, const char* colour) {
  Layer layer{.label = std::move(label), .colour = colour};
  const std::size_t length = x.size() / trace_bin_count + 1;
  for (std::size_t first = 0; first < x.size(); first += length) {
    const auto [low, high] =
        std::ranges::minmax_element(y.subspan(first, std::min(length, y.size() - first)));
    for (const auto kept : {std::min(low, high), std::max(low, high)}) {
      layer.x.push_back(x[kept - y.begin()]);
      layer.y.push_back(*kept);
      if (low == high) break;
    }
  }
  return layer;
}

Plot finalise_plot(Plot plot) {
  Interval x_range{infinity, -infinity};
  Interval y_range = x_range;
  for (Layer& layer : plot.layers) {
    drop_undrawable(layer, plot);
    extend_range(x_range, layer.x);
    extend_range(y_range, layer.y);
    extend_range(y_range, layer.y_low);
    if (layer.kind != Layer::Kind::bars || layer.x.empty()) continue;
    extend_range(x_range,
                 Vector{layer.x.front() - layer.width / 2, layer.x.back() + layer.width / 2});
    extend_range(y_range, Vector{0});
  }
  std::erase_if(plot.layers, [](const Layer& layer) { return layer.x.empty(); });
  finalise_axis(plot.x, x_range);
  finalise_axis(plot.y, y_range);
  return plot;
}

}  // namespace skewfit
