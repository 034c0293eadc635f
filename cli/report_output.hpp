#pragma once

#include <functional>

#include "cli/data_file.hpp"
#include "skewfit/report.hpp"

namespace skewfit::cli {

/// The options that write an HTML report or an SVG plot.
class ReportOutput {
 public:
  /// Files to write, each after the option that names it. An empty name is none.
  using Files = std::vector<std::pair<std::string_view, std::string>>;

  Options options();

  /// Throws InputError for an output path that must not or cannot be written. Call before fitting.
  void check(const DataFile& data = {}, Files others = {}) const;

  /// Calls `make` only if --report or --plot was given.
  void write(const std::function<Report(const PlotOptions&)>& make, PlotOptions options = {}) const;

 private:
  std::string report_path_;
  std::string plot_path_;
  std::vector<std::string> plots_;
};

}  // namespace skewfit::cli
