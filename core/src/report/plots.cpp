#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "inference/result_state.hpp"
#include "numeric/special.hpp"
#include "report/model_plots.hpp"
#include "report/plot_layout.hpp"
#include "report/series_plots.hpp"
#include "skewfit/backtest.hpp"
#include "skewfit/compare.hpp"
#include "skewfit/plot.hpp"
#include "study/divergence.hpp"

namespace skewfit {
namespace {

std::vector<Plot> select_plots(std::vector<Plot> all, const PlotOptions& options) {
  if (options.plots.empty()) return all;
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Plot::name);
  std::vector<Plot> selected;
  selected.reserve(options.plots.size());
  for (const std::string& name : options.plots)
    selected.push_back(all[require_name_index("plot", name, names)]);
  return selected;
}

Plot make_selection_plot(std::vector<Layer> layers, std::string caption) {
  return finalise_plot({.name = "selection",
                        .title = "Probability of correct selection",
                        .caption = std::move(caption),
                        .x = {"sample size", true},
                        .y = {"probability"},
                        .layers = std::move(layers)});
}

// Cox's approximation at any size, from the mean and standard deviation of each rival's
// log-likelihood ratio.
Plot plot_selection_by_rival(const Study& pcs) {
  const double n = pcs["n"];
  Vector sizes = make_linspace({std::log(std::max(1.0, n / 10)), std::log(10 * n)}, 61);
  for (double& size : sizes) size = std::exp(size);
  std::vector<Layer> layers;
  const Column& candidates = pcs.table["candidate"];
  for (std::size_t i = 1; i < pcs.table.rows(); ++i) {
    if (pcs.table["cox_probability"].is_missing(i)) continue;
    const ClosestRival rival{.ratio = {pcs.table["kl"].values()[i], pcs.table["sd"].values()[i]}};
    Vector probabilities;
    probabilities.reserve(sizes.size());
    for (const double size : sizes)
      probabilities.push_back(rival.compute_selection_probability(size));
    layers.push_back(make_line_layer("against " + candidates.levels()[candidates.codes()[i]], sizes,
                                     probabilities, layers.size()));
  }
  layers.push_back(make_point_layer("simulated", Vector{n}, Vector{pcs["probability"]}));
  return make_selection_plot(
      std::move(layers),
      "The curves are Cox's approximation for the likelihood ratio against one "
      "rival. The point is simulated, for the chosen rule against them all.");
}

Plot plot_selection_by_size(const Table& evaluations) {
  const Vector sizes = copy_column_values(evaluations, "n");
  const Vector probabilities = copy_column_values(evaluations, "probability");
  Vector low = probabilities;
  Vector high = probabilities;
  for (std::size_t i = 0; i < probabilities.size(); ++i) {
    const double margin = normal_quantile(0.975) * evaluations["std_error"].values()[i];
    low[i] = std::max(0.0, low[i] - margin);
    high[i] = std::min(1.0, high[i] + margin);
  }
  return make_selection_plot({make_band_layer("95% simulation error", sizes, low, high),
                              make_line_layer("", sizes, probabilities),
                              make_point_layer("simulated", sizes, probabilities, blue)},
                             "Each point is a sample size that the search evaluated.");
}

}  // namespace

Options options_of(PlotOptions& options) {
  return {{"plots", &options.plots, "The plots to make, by name; by default all that apply"},
          {"seed", &options.seed,
           "Seed for the randomised quantile residuals of atoms and censored rows"}};
}

std::vector<std::string> plot_names(const Result& result) {
  return ModelPlots(result, {}, {}).list_names();
}

std::vector<Plot> plots(const Result& result, const PlotOptions& options) {
  require_usable_state(result, "be plotted");
  result.data();  // throws if the result stores no data
  std::vector<std::string> unused;
  return ModelPlots(result, options, result.family()).make_plots(unused);
}

std::vector<Plot> plots(const Comparison& comparison, const PlotOptions& options) {
  std::vector<std::string> unused;
  return make_best_model_plots(comparison, options).make_plots(unused);
}

std::vector<Plot> plots(const Study& study, const PlotOptions& options) {
  std::vector<Plot> all;
  if (study.table.has("cox_probability")) all.push_back(plot_selection_by_rival(study));
  if (study.table.has("n") && study.table.has("probability")) {
    all.push_back(plot_selection_by_size(study.table));
  }
  std::erase_if(all, [](const Plot& plot) { return plot.layers.empty(); });
  return select_plots(std::move(all), options);
}

std::vector<Plot> plots(const Backtest& backtest, const PlotOptions& options) {
  std::vector<Plot> all;
  const ConstSpan levels = backtest.tests["level"].values();
  for (const std::string& name : backtest.days.names()) {
    if (!name.starts_with("var_")) continue;
    const double level = levels[all.size()];
    all.push_back(make_risk_plot(backtest.days, backtest.days[name].values(), level, "observed"));
    all.back().name += fmt::format(":{}", level);
  }
  all.push_back(make_volatility_plot(backtest.days));
  return select_plots(std::move(all), options);
}

}  // namespace skewfit
