#include "fit/cusp_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/binning.hpp"

namespace skewfit {
namespace {

// A larger sample is searched with its rows far from the peak merged into bins.
constexpr std::size_t max_unbinned_row_count = 5000;
// An upper bound on the binning error in the log-likelihood difference between two locations.
constexpr double binning_margin = 0.02;
constexpr std::size_t max_candidate_count = 5;

class BranchAndBound {
 public:
  BranchAndBound(const OptimizationProblem& optimization, CountedValues sample, Vector seed,
                 double cutoff, double margin)
      : optimization_(optimization),
        sample_(std::move(sample)),
        seed_(std::move(seed)),
        cutoff_(cutoff),
        margin_(margin),
        stage_{optimization.get_parameter_map().get_settings().with_fixed(0)} {
    if (const auto power = optimization.find_free_parameter(ParameterRole::peak_power)) {
      const Regression& model = optimization.get_model();
      stage_.constraints.push_back(
          {{{model.get_variable_index(*power), 1}}, apply_link(model.get_link(*power), 1)});
    }
  }

  // The optima within the margin of the best, best first.
  std::vector<LocalOptimum> run() && {
    const std::size_t last = sample_.values.size() - 1;
    const std::size_t nearest = std::min<std::size_t>(
        last, std::ranges::lower_bound(sample_.values, seed_[loc()]) - sample_.values.begin());
    search_interval(nearest, nearest);
    if (nearest > 0) search_interval(0, nearest - 1);
    if (nearest < last) search_interval(nearest + 1, last);
    std::erase_if(optima_,
                  [&](const LocalOptimum& s) { return s.get_value() < cutoff_ - margin_; });
    std::ranges::sort(optima_, std::greater(), &LocalOptimum::get_value);
    return std::move(optima_);
  }

 private:
  std::size_t loc() const { return optimization_.get_model().get_variable_index(0); }

  // The best fit with the values from `first` to `last` all moved to the location, at `end`.
  LocalOptimum compute_upper_bound(std::size_t first, std::size_t last, std::size_t end) {
    Vector values = sample_.values;
    Vector counts = sample_.counts;
    const auto from = static_cast<std::ptrdiff_t>(first);
    const auto to = static_cast<std::ptrdiff_t>(last) + 1;
    values[first] = values[end];
    counts[first] = std::accumulate(counts.begin() + from, counts.begin() + to, 0.0);
    values.erase(values.begin() + from + 1, values.begin() + to);
    counts.erase(counts.begin() + from + 1, counts.begin() + to);

    Vector x = seed_;
    x[loc()] = sample_.values[end];
    if (const auto skew = optimization_.find_free_parameter(ParameterRole::skew)) {
      // The fraction of the mass left of the mode is (1 + skew) / 2.
      const double left = std::accumulate(counts.begin(), counts.begin() + from, counts[first] / 2);
      x[optimization_.get_model().get_variable_index(*skew)] =
          2 * left / optimization_.get_model().get_observation_count() - 1;
    }
    stage_.options.cutoff_value = cutoff_ - margin_;
    stage_.options.target_value = first == last ? infinity : cutoff_ - margin_;
    return optimization_
        .with_model(optimization_.get_model().with_sample(std::move(values), std::move(counts)))
        .run_newton(std::move(x), stage_);
  }

  void search_interval(std::size_t first, std::size_t last) {
    if (first == last) {
      LocalOptimum optimum = compute_upper_bound(first, first, first);
      if (optimum.termination == Termination::cutoff || !(optimum.get_value() > cutoff_ - margin_))
        return;
      if (optimum.get_value() > cutoff_) {
        cutoff_ = optimum.get_value();
        if (!optimization_.has_collapsed(optimum.x)) seed_ = optimum.x;
      }
      optima_.push_back(std::move(optimum));
      return;
    }
    const bool lies_right = sample_.values[first] > seed_[loc()];
    const auto may_exceed_cutoff = [&](std::size_t end) {
      return compute_upper_bound(first, last, end).get_value() > cutoff_ - margin_;
    };
    if (last > first + 1 && !may_exceed_cutoff(lies_right ? first : last) &&
        !may_exceed_cutoff(lies_right ? last : first)) {
      return;
    }
    const std::size_t middle = std::midpoint(first, last);
    if (lies_right) search_interval(first, middle);
    search_interval(middle + 1, last);
    if (!lies_right) search_interval(first, middle);
  }

  const OptimizationProblem& optimization_;
  CountedValues sample_;
  Vector seed_;
  double cutoff_;
  double margin_;
  SolverStage stage_;
  std::vector<LocalOptimum> optima_;
};

CountedValues get_working_sample(const Regression& model) {
  CountedValues sample{{},
                       {model.get_predictor_model().get_counts().begin(),
                        model.get_predictor_model().get_counts().end()}};
  for (const double y : model.get_response().y) sample.values.push_back(model.to_working_units(y));
  return sample;
}

// Values are left unbinned in a window of several standard errors, which is recentred on the best
// location.
std::vector<LocalOptimum> search_binned(const OptimizationProblem& optimization, Vector seed) {
  const Regression& model = optimization.get_model();
  const std::size_t loc = model.get_variable_index(0);
  std::vector<LocalOptimum> found;
  for (int round = 0; round < 10; ++round) {
    const double scale = std::min(1.0, 4 * std::exp(seed[model.get_variable_index(1)]));
    // A lower peak power spreads the competing maxima further apart.
    const double width = optimization.get_peak_power(seed) > 0.9 ? 4 : 12;
    const Binning window{
        .centre = seed[loc],
        .core = width * scale /
                std::sqrt(static_cast<double>(model.get_predictor_model().get_row_count())),
        .keeps_core = true};
    found = BranchAndBound(optimization, merge_duplicates(bin_sample(model, window)), seed,
                           -infinity, binning_margin)
                .run();
    if (found.empty() || std::abs(found[0].x[loc] - window.centre) < 0.6 * window.core) break;
    seed = found[0].x;
  }

  return found;
}

}  // namespace

std::vector<LocalOptimum> search_cusps(const OptimizationProblem& optimization, Vector seed,
                                       double cutoff, double margin) {
  const Regression& model = optimization.get_model();
  std::vector<LocalOptimum> found =
      model.get_predictor_model().get_row_count() > max_unbinned_row_count
          ? search_binned(optimization, std::move(seed))
          : BranchAndBound(optimization, merge_duplicates(get_working_sample(model)),
                           std::move(seed), cutoff, margin)
                .run();
  found.resize(std::min(found.size(), max_candidate_count));
  for (LocalOptimum& optimum : found)
    optimum = optimization.run_newton(optimum.x, {optimum.settings});
  return found;
}

}  // namespace skewfit
