#include "report/svg.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/input_error.hpp"
#include "report/escape.hpp"
#include "report/text.hpp"

namespace skewfit {
namespace {

// In the units of one plot, which scales with the page.
constexpr double width = 420;
constexpr double height = 310;
constexpr double right = width - 16;
constexpr double bottom = height - 44;
constexpr double character_width = 7;  // an upper estimate of the mean
constexpr double line_height = 16;
constexpr std::size_t max_legend_rows = 4;

std::string truncate_label(std::string_view raw, double max_width) {
  std::string text = replace_invalid_utf8(printable(raw));
  const auto max_length = static_cast<std::size_t>(max_width / character_width);
  if (count_utf8_characters(text) <= max_length) return text;
  std::size_t end = 0;
  while (count_utf8_characters(std::string_view(text).substr(0, end + 1)) < max_length) ++end;
  return text.substr(0, end) + "…";
}

double estimate_text_width(std::string_view text) {
  const auto wide = std::ranges::count_if(text, [](char c) { return c == 'm' || c == 'w'; });
  return character_width *
         (static_cast<double>(count_utf8_characters(text)) + 0.6 * static_cast<double>(wide));
}

std::string format_text_element(double x, double y, std::string_view attributes,
                                std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes,
                     escape_xml(text));
}

// Maps axis values to SVG coordinates.
struct AxisTransform {
  const Axis* axis;
  double start;
  double end;

  double operator()(double value) const {
    const auto on_scale = [&](double v) { return axis->is_log ? std::log(v) : v; };
    const double fraction =
        (on_scale(value) - on_scale(axis->low)) / (on_scale(axis->high) - on_scale(axis->low));
    return std::lerp(start, end, std::clamp(fraction, -50.0, 50.0));
  }
};

std::string format_path(const Layer& layer, std::string_view path_data) {
  constexpr std::array dashes{"none", "7 4", "1 4", "9 4 1 4"};
  const bool is_dense = layer.x.size() > 600;
  std::string paint;
  if (layer.kind == Layer::Kind::line) {
    paint = fmt::format(R"(fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}")",
                        escape_xml(layer.colour), is_dense ? 0.9 : 1.8, dashes.at(layer.dash));
  } else if (layer.kind == Layer::Kind::points) {
    const double size = is_dense ? 2.9 : layer.x.size() > 30 ? 3.8 : 6.5;
    paint = fmt::format(R"(stroke="{}" stroke-width="{}" stroke-opacity="{}")",
                        escape_xml(layer.colour), size, is_dense ? 0.6 : 0.9);
  } else {
    paint = fmt::format(R"(fill="{}" fill-opacity="{}")", escape_xml(layer.colour),
                        layer.kind == Layer::Kind::band ? 0.24 : 0.6);
  }
  return fmt::format(R"(<path {} d="{}"/>)", paint, path_data);
}

std::string format_path_data(const Layer& layer, const AxisTransform& x_transform,
                             const AxisTransform& y_transform) {
  std::string path_data;
  for (std::size_t i = 0; i < layer.x.size(); ++i) {
    const double x = x_transform(layer.x[i]);
    const double y = y_transform(layer.y[i]);
    if (layer.kind == Layer::Kind::points) {
      path_data += fmt::format("M{:.1f} {:.1f}h.01", x, y);  // a round cap makes it a dot
    } else if (layer.kind == Layer::Kind::bars) {
      const double half = std::max(0.3, x_transform(layer.x[i] + layer.width / 2) - x - 0.3);
      path_data += fmt::format("M{:.1f} {:.1f}V{:.1f}h{:.1f}V{:.1f}z", x - half, y_transform(0), y,
                               2 * half, y_transform(0));
    } else {
      path_data += fmt::format("{}{:.1f} {:.1f}", i == 0 ? 'M' : 'L', x, y);
    }
  }
  for (std::size_t i = layer.y_low.size(); i-- > 0;) {
    path_data +=
        fmt::format("L{:.1f} {:.1f}", x_transform(layer.x[i]), y_transform(layer.y_low[i]));
  }
  return path_data;
}

// In rows under the title, where it can cover no data.
struct Legend {
  Legend(const Plot& plot, double left) {
    double x = left;
    for (std::size_t rows = 1; const Layer& layer : plot.layers) {
      if (layer.label.empty()) continue;
      const std::string label = truncate_label(layer.label, right - left - 26);
      if (x > left && x + 26 + estimate_text_width(label) > right + character_width) {
        if (++rows > max_legend_rows) break;
        x = left;
        y += line_height;
      }
      const std::string key = layer.kind == Layer::Kind::line ? fmt::format("M{} {}h21", x, y - 4)
                              : layer.kind == Layer::Kind::points
                                  ? fmt::format("M{} {}h.01", x + 15, y - 4)
                                  : fmt::format("M{} {}h16v10h-16z", x + 5, y - 9);
      svg += format_path({.kind = layer.kind, .colour = layer.colour, .dash = layer.dash}, key) +
             format_text_element(x + 26, y, "", label);
      x += 36 + estimate_text_width(label);
    }
  }

  std::string svg;
  double y = 36;
};

std::string format_axes(const Plot& plot, const AxisTransform& x_transform,
                        const AxisTransform& y_transform) {
  constexpr std::string_view centred = R"(text-anchor="middle")";
  std::string grid;
  std::string labels;
  const double max_width = (right - x_transform.start) / static_cast<double>(plot.x.ticks.size());
  for (std::size_t i = 0; i < plot.x.ticks.size(); ++i) {
    const double x = x_transform(plot.x.ticks[i]);
    const std::string label =
        truncate_label(plot.x.tick_labels[i], std::max(max_width, 16 * character_width));
    grid += fmt::format("M{:.1f} {}V{}", x, y_transform.end, bottom);
    labels += format_text_element(std::min(x, width - estimate_text_width(label) / 2), bottom + 16,
                                  centred, label);
  }
  for (std::size_t i = 0; i < plot.y.ticks.size(); ++i) {
    const double y = y_transform(plot.y.ticks[i]);
    grid += fmt::format("M{} {:.1f}H{}", x_transform.start, y, right);
    labels += format_text_element(x_transform.start - 6, y + 4, R"(text-anchor="end")",
                                  plot.y.tick_labels[i]);
  }
  return fmt::format(R"(<path stroke="#868e96" stroke-opacity=".2" d="{}"/>)"
                     R"(<path fill="none" stroke="#868e96" d="M{} {}V{}H{}"/>)",
                     grid, x_transform.start, y_transform.end, bottom, right) +
         labels +
         format_text_element((x_transform.start + right) / 2, bottom + 35, centred,
                             truncate_label(plot.x.label, right - x_transform.start)) +
         format_text_element(-(y_transform.end + bottom) / 2, 14,
                             R"svg(text-anchor="middle" transform="rotate(-90)")svg",
                             truncate_label(plot.y.label, height - 30));
}

}  // namespace

const std::string_view plot_style = R"css(
:root { color-scheme: light dark; --page: #fff; --ink: #1c2024; --faint: #565e66; --rule: #e3e6e9 }
@media (prefers-color-scheme: dark) {
  :root { --page: #15181b; --ink: #e8eaec; --faint: #a9b1b9; --rule: #2e3338 }
}
.page { fill: var(--page, #fff) }
.plot text { font: 12.5px Helvetica, Arial, sans-serif; fill: var(--ink, #1c2024) }
.plot .title { font-size: 14px; font-weight: bold }
.plot path { stroke-linecap: round; stroke-linejoin: round }
)css";

std::string format_svg_element(const Plot& plot, std::string_view attributes) {
  double left = 48;
  for (const std::string& label : plot.y.tick_labels)
    left = std::max(left, 28 + estimate_text_width(label));
  const Legend legend(plot, left);
  const double top = legend.y + 10;
  const AxisTransform x_transform{&plot.x, left, right};
  const AxisTransform y_transform{&plot.y, bottom, top};
  std::string layers;
  for (const Layer& layer : plot.layers)
    layers += format_path(layer, format_path_data(layer, x_transform, y_transform));
  // The inner element clips the layers to the axes.
  return fmt::format(
      R"(<svg class="plot" role="img" viewBox="0 0 {0} {1}" {2}><title>{3}</title><desc>{4}</desc>)"
      R"({5}<svg x="{6}" y="{7}" width="{8}" height="{9}" viewBox="{6} {7} {8} {9}">{10}</svg></svg>)"
      "\n",
      width, height, attributes, escape_xml(plot.title), escape_xml(plot.caption),
      format_text_element(left, 16, R"(class="title")",
                          truncate_label(plot.title, (right - left) * 0.88)) +
          legend.svg + format_axes(plot, x_transform, y_transform),
      left, top, right - left, bottom - top, layers);
}

std::string to_svg(std::span<const Plot> plots) {
  if (plots.empty()) throw_input_error("there is nothing to plot");
  constexpr double margin = 10;
  const std::size_t columns = std::min<std::size_t>(plots.size(), 2);
  const auto offset = [](std::size_t k, double size) {
    return margin + static_cast<double>(k) * (size + margin);
  };
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">)"
      R"(<style>{2}</style><rect class="page" fill="#fff" width="{0}" height="{1}"/>)"
      "\n",
      offset(columns, width), offset((plots.size() + columns - 1) / columns, height), plot_style);
  for (std::size_t i = 0; i < plots.size(); ++i) {
    svg += format_svg_element(
        plots[i], fmt::format(R"(x="{}" y="{}" width="{}" height="{}")", offset(i % columns, width),
                              offset(i / columns, height), width, height));
  }
  return svg + "</svg>\n";
}

}  // namespace skewfit
