#pragma once

#include "skewfit/plot.hpp"

namespace skewfit {

/// The CSS of plots, with light and dark colour schemes.
extern const std::string_view plot_style;

/// One plot as an element of a page that has `plot_style`. `attributes` may set its position and
/// size.
std::string format_svg_element(const Plot& plot, std::string_view attributes = {});

}  // namespace skewfit
