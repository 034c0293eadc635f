#include "report/estimate_plots.hpp"

#include <algorithm>

#include "inference/profile_likelihood.hpp"
#include "report/plot_layout.hpp"
#include "skewfit/inference.hpp"
#include "skewfit/robustness.hpp"

namespace skewfit {

Plot make_profile_plot(const Result& result, const std::string& name, const Execution& execution) {
  const Table table = profile(result, name, {.points = 21, .execution = execution});
  const Vector values = copy_column_values(table, "value");
  const double critical_value =
      compute_deviance_limit(result.state(), result.state().fit.find_estimate(name), 0.95);
  return finalise_plot(
      {.name = "profile:" + name,
       .title = "Profile likelihood of " + name,
       .caption = "The 95% interval is where the curve lies below the dashed line.",
       .x = {name},
       .y = {.label = "likelihood-ratio statistic",
             .low = -critical_value / 10,
             .high = 2.6 * critical_value},
       .layers = {make_line_layer("profile", values, copy_column_values(table, "deviance")),
                  make_reference_line({values.front(), values.back()},
                                      {critical_value, critical_value}, "95% limit")}});
}

Plot make_weights_plot(const Result& result) {
  const Table table = row_weights(result);
  return finalise_plot(
      {.name = "weights",
       .title = "The weight of each row",
       .caption = "A row whose weight is near 0 has almost no influence on the fit.",
       .x = {"row"},
       .y = {.label = "weight", .low = -0.04, .high = 1.04},
       .layers = {make_point_layer("", table["row"].values(), table["weight"].values(), blue)}});
}

Plot make_influence_plot(const Result& result, ConstSpan y, const std::string& response) {
  constexpr std::string_view prefix = "influence_";
  const auto [low, high] = std::ranges::minmax(y);
  const Vector grid = make_linspace({low, high}, 241);
  const Table functions = robustness(result, grid).functions;
  Plot plot{.name = "influence",
            .title = "Influence of one value",
            .caption =
                "The change in each estimate from one additional observation, times n. A bounded "
                "curve indicates robustness to outliers on that side.",
            .x = {response},
            .y = {"influence"}};
  for (const std::string& name : functions.names()) {
    if (!name.starts_with(prefix)) continue;
    plot.layers.push_back(make_line_layer(name.substr(prefix.size()), grid,
                                          copy_column_values(functions, name), plot.layers.size()));
  }
  return finalise_plot(std::move(plot));
}

}  // namespace skewfit
