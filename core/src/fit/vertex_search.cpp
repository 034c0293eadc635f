#include "fit/vertex_search.hpp"

#include <algorithm>
#include <cmath>

#include "fit/active_set.hpp"
#include "fit/continuation.hpp"
#include "fit/piecewise_linear.hpp"
#include "fit/vertex.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr double large_sample_size = 2000;
constexpr std::size_t max_row_count = 20'000;
// The budget of one search: row evaluations, summed over the vertices.
constexpr double max_row_evaluations = 1e6;
// How many vertices other than the best are expanded, and their largest log-likelihood gap.
constexpr std::size_t max_nonimproving_expansions = 5;
constexpr double max_expansion_gap = 1;
// The largest expected gain from leaving a vertex when the peak power is slightly above 1.
constexpr double max_off_vertex_gain = 0.05;
constexpr std::size_t max_refined_count = 3;
// How many optima the search starts from, and their largest log-likelihood gap.
constexpr int max_search_count = 4;
constexpr double max_start_gap = 2;

double get_min_peak_power(const OptimizationProblem& optimization, ConstSpan x) {
  const auto k = optimization.info().find(ParameterRole::peak_power);
  if (!k || optimization.get_model().is_constant(*k)) return optimization.get_peak_power(x);
  const Interval indices =
      arrays::finite_range(optimization.get_model().get_predictor_model().compute_predictor(x, *k));
  return apply_inverse_link(optimization.get_model().get_link(*k), indices.low);
}

// The largest expected gain from refitting the other parameters at another vertex.
double estimate_refit_gain(const OptimizationProblem& optimization, EvaluationSettings settings) {
  const auto skew = optimization.info().find(ParameterRole::skew);
  if (!skew || settings.is_fixed(*skew) ||
      optimization.get_observation_count() >= large_sample_size)
    return 0.3;
  return optimization.get_model().is_constant(*skew) ? 3 : 8;
}

class BestFirstSearch {
 public:
  // While the best value is below `cutoff`, only the best vertex is expanded.
  BestFirstSearch(const OptimizationProblem& optimization, EvaluationSettings settings,
                  LocalOptimum start, double cutoff = -infinity)
      : optimization_(optimization),
        settings_(settings),
        cutoff_(cutoff),
        refit_gain_(estimate_refit_gain(optimization, settings)) {
    nodes_.push_back({std::move(start)});
  }

  // The visited vertices, best first.
  std::vector<LocalOptimum> run() && {
    for (std::size_t nonimproving_count = 0; rows_visited_ < max_row_evaluations;) {
      const auto next = std::ranges::find(nodes_, false, &Node::is_expanded);
      if (next == nodes_.end() || next->optimum.get_value() < get_best_value() - max_expansion_gap)
        break;
      if (next != nodes_.begin() &&
          (++nonimproving_count > max_nonimproving_expansions || get_best_value() < cutoff_))
        break;
      next->is_expanded = true;
      expand(Vertex(optimization_.get_model(), next->optimum.x));
    }
    std::vector<LocalOptimum> optima;
    optima.reserve(nodes_.size());
    for (Node& node : nodes_) optima.push_back(std::move(node.optimum));
    return optima;
  }

 private:
  struct Node {
    LocalOptimum optimum;
    bool is_expanded = false;
  };

  double get_best_value() const { return nodes_.front().optimum.get_value(); }

  // The value that a vertex must exceed to be expanded.
  double get_expansion_cutoff() const {
    const double last = nodes_.size() > max_nonimproving_expansions
                            ? nodes_[max_nonimproving_expansions].optimum.get_value()
                            : -infinity;
    return std::max(get_best_value() - max_expansion_gap, last);
  }

  void expand(const Vertex& vertex) {
    const Regression& model = optimization_.get_model();
    std::vector<std::pair<double, Vector>> exchanges;
    for (std::size_t pivot = 0; pivot < vertex.size(); ++pivot) {
      for (Vector& x : vertex.list_exchanges(pivot)) {
        rows_visited_ += static_cast<double>(model.get_predictor_model().get_row_count());
        const double value = optimization_.compute_value(
            x = clamp_skew_to_interior(optimization_, std::move(x), settings_));
        if (value + refit_gain_ > get_expansion_cutoff())
          exchanges.emplace_back(-value, std::move(x));
      }
    }
    std::ranges::sort(exchanges);
    for (auto& [loss, x] : exchanges) {
      if (refit_gain_ - loss < get_expansion_cutoff()) break;
      if (model.has_nonlinear_term()) x = Vertex(model, std::move(x)).compute_point();
      rows_visited_ += 4 * static_cast<double>(model.get_predictor_model().get_row_count());
      record_optimum(
          optimise_at_vertex(optimization_, std::move(x), settings_, get_expansion_cutoff()));
    }
  }

  void record_optimum(LocalOptimum optimum) {
    if (optimum.termination != Termination::converged || optimization_.has_collapsed(optimum.x))
      return;
    const auto value_of = [](const Node& node) { return node.optimum.get_value(); };
    const auto position =
        std::ranges::lower_bound(nodes_, optimum.get_value() + 1e-6, std::greater(), value_of);
    if (position != nodes_.end() && value_of(*position) > optimum.get_value() - 1e-6) return;
    nodes_.insert(position, {std::move(optimum)});
  }

  const OptimizationProblem& optimization_;
  EvaluationSettings settings_;
  double cutoff_;
  double refit_gain_;
  double rows_visited_ = 0;
  std::vector<Node> nodes_;
};

class VertexSearch {
 public:
  VertexSearch(const OptimizationProblem& optimization, SearchResult& search_result)
      : optimization_(optimization),
        model_(optimization.get_model()),
        settings_(optimization.get_parameter_map().get_settings()),
        search_result_(search_result),
        best_(search_result.optimum) {}

  void run(const std::vector<LocalOptimum>& optima) {
    int search_count = 0;
    for (const LocalOptimum& optimum : optima) {
      if (is_proper(optimum) && optimum.get_value() > best_.get_value() - max_start_gap &&
          get_min_peak_power(optimization_, optimum.x) < 1.2 && search_count++ < max_search_count) {
        search_from_vertex(optimum);
      }
    }
    const auto power = optimization_.find_free_parameter(ParameterRole::peak_power);
    if (power && Vertex::is_applicable(model_) &&
        !optimization_.get_parameter_map().can_fit_many_rows()) {
      try_sharpest_peak(*power);
    }
  }

 private:
  bool is_proper(const LocalOptimum& optimum) const {
    return optimum.termination == Termination::converged && !optimization_.has_collapsed(optimum.x);
  }

  void record_optimum(LocalOptimum optimum) {
    if (is_proper(optimum) && optimum.get_value() > best_.get_value() + 1e-7)
      best_ = std::move(optimum);
  }

  // The maximum may lie off the vertex if some row's peak power exceeds 1, or the location is
  // nonlinear.
  bool may_improve_off_vertex(const LocalOptimum& vertex) const {
    const auto k = optimization_.info().find(ParameterRole::peak_power);
    return model_.has_nonlinear_term() || (k && !model_.is_constant(*k)) ||
           optimization_.get_peak_power(vertex.x) > 1;
  }

  void search_from_vertex(LocalOptimum start) {
    const std::optional<OptimizationProblem> active_problem =
        make_active_set_problem(optimization_, start.x, settings_);
    const OptimizationProblem& rows = active_problem ? *active_problem : optimization_;
    if (!Vertex::is_applicable(rows.get_model())) return;
    const double cutoff =
        model_.get_observation_count() < large_sample_size ? best_.get_value() - 0.3 : infinity;
    std::vector<LocalOptimum> visited =
        BestFirstSearch(rows, settings_, std::move(start), cutoff).run();
    visited.resize(std::min(visited.size(), active_problem ? 1 : max_refined_count));
    for (LocalOptimum& vertex : visited) {
      if (active_problem && vertex.settings.is_fixed(0)) {
        if (model_.has_nonlinear_term())
          vertex.x = Vertex(model_, std::move(vertex.x)).compute_point();
        vertex = optimise_at_vertex(optimization_, std::move(vertex.x), settings_);
      }
      if (vertex.settings.is_fixed(0) && may_improve_off_vertex(vertex) &&
          vertex.get_value() > best_.get_value() - max_off_vertex_gain) {
        record_optimum(
            run_continuation(optimization_, vertex.x, settings_, {.is_warm_start = true}));
      }
      record_optimum(std::move(vertex));
    }
  }

  void try_sharpest_peak(std::size_t power) {
    Vector x = Vertex(model_, best_.x).compute_point();
    x[model_.get_variable_index(power)] =
        apply_link(model_.get_link(power), optimization_.info().parameters[power].search_range.low);
    EvaluationSettings sharpest = settings_.with_fixed(power);
    if (const auto tail = optimization_.find_free_parameter(ParameterRole::shape)) {
      x[model_.get_variable_index(*tail)] = apply_link(model_.get_link(*tail), infinity);
      sharpest = sharpest.with_fixed(*tail);
    } else if (x[model_.get_variable_index(power)] == best_.x[model_.get_variable_index(power)]) {
      return;
    }

    // Each exactly fitted row adds about 1 more to the log-likelihood than another row.
    const auto variables =
        static_cast<double>(model_.get_predictor_model().get_predictors()[0].size());
    LocalOptimum start = optimise_at_vertex(optimization_, std::move(x), sharpest);
    if (!(start.get_value() > best_.get_value() - 4 - variables)) return;
    const LocalOptimum top =
        BestFirstSearch(optimization_, sharpest, std::move(start), best_.get_value() - 2)
            .run()
            .front();
    LocalOptimum freed = optimise_at_vertex(optimization_, top.x, settings_);
    if (optimization_.has_collapsed(freed.x)) {
      search_result_.has_higher_degenerate_optimum = true;
    } else if (freed.get_value() > best_.get_value() - max_expansion_gap &&
               optimization_.get_peak_power(freed.x) <= 1 &&
               std::abs(freed.get_value() - best_.get_value()) > 1e-6) {
      search_from_vertex(std::move(freed));
    }
  }

  const OptimizationProblem& optimization_;
  const Regression& model_;
  EvaluationSettings settings_;
  SearchResult& search_result_;
  LocalOptimum& best_;
};

}  // namespace

void search_vertices(const OptimizationProblem& optimization,
                     const std::vector<LocalOptimum>& optima, SearchResult& search_result) {
  const Regression& model = optimization.get_model();
  const bool is_concave =
      is_linear_programme(optimization, optimization.get_parameter_map().get_settings()) ||
      (optimization.info().has_single_maximum && model.is_constant(1) &&
       !model.has_nonlinear_term());
  if (is_concave || model.is_constant(0) ||
      model.get_predictor_model().get_row_count() > max_row_count ||
      optimization.has_collapsed(search_result.optimum.x))
    return;
  VertexSearch(optimization, search_result).run(optima);
}

}  // namespace skewfit
