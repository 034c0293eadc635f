#pragma once

#include <array>

#include "base/numbers.hpp"
#include "skewfit/plot.hpp"

// Construction of a Plot: layers of a bounded size, colours and axes.

namespace skewfit {

/// After Okabe and Ito, with a blue light enough for a dark page.
inline constexpr const char* blue = "#0f7fc4";
inline constexpr const char* vermilion = "#d55e00";
inline constexpr const char* grey = "#868e96";
inline constexpr std::array series_colours{blue, vermilion, "#009e73", "#cc79a7"};

Vector copy_column_values(const Table& table, std::string_view column);
Vector make_linspace(Interval range, std::size_t count);

/// The k-th of several lines, which differ in both colour and dash.
Layer make_line_layer(std::string label, Vector x, Vector y, std::size_t k = 0);
/// A grey reference line.
Layer make_reference_line(Vector x, Vector y, std::string label = {});
Layer make_band_layer(std::string label, Vector x, Vector low, Vector high);
Layer make_bar_layer(std::string label, Vector x, Vector y, double width,
                     const char* colour = grey);
/// Of many points, one is kept in each cell of a fine grid, so that no outlier is lost.
Layer make_point_layer(std::string label, ConstSpan x, ConstSpan y, const char* colour = grey);
/// A line along increasing x. Of many points, the lowest and highest of each short run are kept.
Layer make_trace_layer(std::string label, ConstSpan x, ConstSpan y, const char* colour);

/// Drops points that cannot be drawn, and sets any axis range and ticks that are unset.
Plot finalise_plot(Plot plot);

}  // namespace skewfit
