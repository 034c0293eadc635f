#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skewfit/options.hpp"
#include "skewfit/result.hpp"

// Plots as data. All statistics, thinning, ranges, ticks and colours are settled here, so that
// whatever draws a plot needs to know only four kinds of layer.

namespace skewfit {

/// Every coordinate is finite, and positive on a log axis. What lies beyond the axes is clipped.
struct Layer {
  enum class Kind {
    line,
    points,
    bars,  ///< From 0 to y, centred on x.
    band,  ///< From y_low to y.
  };

  Kind kind = Kind::line;
  std::string label;  ///< For the legend. Empty: not in it.
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> y_low;
  double width = 0;  ///< Of each bar, in the units of x.
  /// "#rrggbb", safe for colour-blind readers, on a light page or a dark one.
  std::string colour;
  int dash = 0;  ///< Of a line: 0 solid, 1 dashed, 2 dotted, 3 dots and dashes.
};

std::string_view name_of(Layer::Kind kind);

struct Axis {
  std::string label;
  bool is_log = false;
  double low = 0;
  double high = 0;
  std::vector<double> ticks;
  std::vector<std::string> tick_labels;
};

struct Plot {
  std::string name;
  std::string title;
  std::string caption;  ///< How to read it.
  Axis x;
  Axis y;
  /// In the order of drawing. None has more than a few thousand points, however many the rows.
  std::vector<Layer> layers;
};

struct PlotOptions {
  /// The plots to make, by name. "profile:NAME" is the profile likelihood of any estimate. Empty:
  /// all that suit the model.
  std::vector<std::string> plots;
  /// The seed of the randomised quantile residuals of rows that lie on an atom or are censored.
  std::uint64_t seed = 0;
  Execution execution;
};

Options options_of(PlotOptions& options);

/// The names of the default plots. Empty if the fit is not usable or does not hold its rows.
std::vector<std::string> plot_names(const Result& result);

/// Throws InputError for a name that does not suit the model.
std::vector<Plot> plots(const Result& result, const PlotOptions& options = {});

struct Backtest;
struct Comparison;
struct Study;

/// The plots of the best fit, overlaid with the next two candidates.
std::vector<Plot> plots(const Comparison& comparison, const PlotOptions& options = {});
/// The probability of correct selection against the sample size, after `pcs` or `sample_size`.
/// Other studies have no plots.
std::vector<Plot> plots(const Study& study, const PlotOptions& options = {});
std::vector<Plot> plots(const Backtest& backtest, const PlotOptions& options = {});

/// One SVG image, two plots wide, that follows the viewer's light or dark colour scheme.
std::string to_svg(std::span<const Plot> plots);

}  // namespace skewfit
