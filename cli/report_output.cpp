#include "cli/report_output.hpp"

#include <filesystem>
#include <map>

#include "base/input_error.hpp"
#include "cli/console.hpp"
#include "io/text.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::cli {

Options ReportOutput::options() {
  return {{"report", &report_path_, "Write the status, tables and plots to this HTML file"},
          {"plot", &plot_path_, "Write the plots alone to this SVG file"},
          {"plots", &plots_, "Which plots, like qq,worm,profile:df; by default all that apply"}};
}

void ReportOutput::check(const DataFile& data, Files others) const {
  if (!plots_.empty() && report_path_.empty() && plot_path_.empty()) {
    throw_input_error("--plots picks the plots of --report or --plot, so it needs one of them");
  }
  if (!plot_path_.empty() && !plot_path_.ends_with(".svg")) {
    throw_input_error("--plot writes SVG, so '{}' must end in .svg; --plots picks plots by name",
                      plot_path_);
  }
  others.insert(others.end(), {{"--report", report_path_}, {"--plot", plot_path_}});
  std::map<std::filesystem::path, std::string_view> taken;
  for (const auto& [option, path] : others) {
    if (path.empty()) continue;
    data.check_output(option, path);
    const auto [first, is_new] =
        taken.emplace(std::filesystem::weakly_canonical(std::filesystem::absolute(path)), option);
    if (!is_new) throw_input_error("{} and {} name the same file", first->second, option);
  }
  const std::string type =
      io::to_lower_case(std::filesystem::path(report_path_).extension().string());
  if (!type.empty() && type != ".html" && type != ".htm") {
    throw_input_error(
        "--report writes HTML, so '{}' must end in .html; a browser can print it as a PDF",
        report_path_);
  }
}

void ReportOutput::write(const std::function<Report(const PlotOptions&)>& make,
                         PlotOptions options) const {
  if (report_path_.empty() && plot_path_.empty()) return;
  options.plots = plots_;
  const Report page = make(options);
  if (!report_path_.empty()) write_file(report_path_, to_html(page));
  if (plot_path_.empty()) return;
  if (page.plots.empty())
    return print_warning("There is nothing to plot, so --plot wrote no file.");
  write_file(plot_path_, to_svg(page.plots));
}

}  // namespace skewfit::cli
