#pragma once

#include <functional>
#include <optional>

#include "report/distribution_plots.hpp"

namespace skewfit {

/// Selects the plots that apply to a fit, and caches the intermediate results that they share.
class ModelPlots {
 public:
  using Rivals = std::vector<std::pair<std::string, Result>>;

  /// `name` labels the fit in legends. Rivals are fits to the same rows, drawn beside it.
  ModelPlots(Result result, PlotOptions options, std::string name, Rivals rivals = {});
  ModelPlots(const ModelPlots&) = delete;
  ModelPlots& operator=(const ModelPlots&) = delete;

  std::vector<std::string> list_names() const;
  /// The plots that the options name or, by default, all that can be made. The reason for leaving
  /// one out is added to `notes`.
  std::vector<Plot> make_plots(std::vector<std::string>& notes);

  /// Unset for a binary choice model.
  const std::optional<Outcomes>& get_outcomes() const { return outcomes_; }
  /// If true, residuals are those of the values above zero.
  bool has_zeros() const { return positive_outcomes_.has_value(); }
  /// The quantile residuals. Null if there are no outcomes.
  const PooledSample* get_residuals();

 private:
  void register_plot(const std::string& name, std::function<Plot()> factory);
  void register_series_plots();
  void register_row_plots();
  void register_distribution_plots();
  void register_robust_plots();
  void register_profile_plots();

  const Outcomes& get_diagnostic_outcomes() const {
    return positive_outcomes_ ? *positive_outcomes_ : *outcomes_;
  }
  std::string get_residual_label() const;
  const PooledSample& get_pooled_sample();
  Plot build_worm_plot();

  Result result_;
  PlotOptions options_;
  std::string name_;
  Rivals rivals_;
  std::string response_;
  std::optional<Outcomes> outcomes_;
  std::optional<Outcomes> positive_outcomes_;
  std::optional<PooledSample> pooled_;
  std::optional<PooledSample> residuals_;
  std::vector<std::pair<std::string, std::function<Plot()>>> factories_;
};

struct Comparison;

/// The plots of the best candidate, with the next `max_rival_count` overlaid. `comparison.best`
/// must be set.
ModelPlots make_best_model_plots(const Comparison& comparison, const PlotOptions& options);

}  // namespace skewfit
