#include "fit/flat_directions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/input_error.hpp"
#include "base/interrupt.hpp"
#include "fit/continuation.hpp"
#include "fit/peak_smoothing.hpp"
#include "fit/vertex.hpp"
#include "linalg/quadratic_form.hpp"
#include "model/wide_factor.hpp"

namespace skewfit {
namespace {

// The half-width of a 95% Wald interval, in standard errors.
constexpr double wald_quantile = 1.96;
// A point is as high as the maximum if a 5% likelihood ratio test accepts it, and the objective has
// decreased by under this fraction of what the information predicts.
constexpr double max_decrease_fraction = 0.01;
// Another maximum is as high only if about half of the rows that an edge moves are nearer to it.
constexpr double min_rival_fraction = 1.0 / 3;
// A maximum this many standard errors away is distant, and has a large effect on a free skew. At a
// smooth peak nearer maxima are ignored: heavy-tailed errors often give them to a two-row level.
constexpr double min_separation = 10;
// The end of a flat set is found to within 2^-8 of its distance.
constexpr int bisection_count = 8;
// Above this many entries in the design, an edge is skipped if it is well determined: its standard
// error is below this fraction of the residual spread, and its pivot row lies within that error.
constexpr std::size_t max_exhaustive_entries = 100'000;
constexpr double well_determined_std_error = 1.0 / 16;
// A smaller change of a row's location or of an estimate, relative to the step, is rounding error.
constexpr double negligible_change = 1e-6;

// The objective on the line x + step * direction. x is modified during an evaluation and restored,
// which avoids a copy for each level of a wide factor.
class LineProfile {
 public:
  LineProfile(const Regression& model, Vector& x, SparseVector direction, double std_error)
      : model_(model), x_(x), direction_(std::move(direction)), std_error_(std_error) {}

  // The farthest step with this sign that is as high as `maximum`, or 0 if none is outside the
  // Wald interval. `breakpoints` are the steps that fit a row exactly.
  double find_extent(double sign, ConstSpan breakpoints, double maximum) const {
    const auto is_as_high = [&](double distance) {
      return is_near_maximum(sign * distance, maximum, square(wald_quantile) / 2);
    };
    double inside = find_rival_distance(sign, breakpoints);
    if (inside == 0 || !is_as_high(inside)) {
      inside = wald_quantile * std_error_;
      if (!is_as_high(inside)) return 0;
    }
    double outside = 2 * inside;
    for (; outside < std_error_ / epsilon && is_as_high(outside); outside *= 2) inside = outside;
    for (int bisection = 0; bisection < bisection_count; ++bisection) {
      const double middle = std::midpoint(inside, outside);
      (is_as_high(middle) ? inside : outside) = middle;
    }
    return sign * inside;
  }

  // True if the objective at `step` is below `maximum` by a negligible fraction of the decrease
  // that the information predicts, and by less than `max_decrease`.
  bool is_near_maximum(double step, double maximum, double max_decrease) const {
    const double predicted = square(step / std_error_) / 2;
    return maximum - compute_value(step) <
           std::min(max_decrease, max_decrease_fraction * predicted);
  }

  // The median of the breakpoints outside the Wald interval, or 0 if they are too few.
  double find_rival_distance(double sign, ConstSpan breakpoints) const {
    Vector distances;
    for (const double step : breakpoints) {
      if (sign * step > wald_quantile * std_error_) distances.push_back(sign * step);
    }
    const double min_count = min_rival_fraction * static_cast<double>(breakpoints.size());
    if (distances.empty() || static_cast<double>(distances.size()) < min_count) return 0;
    const auto median = distances.begin() + std::ssize(distances) / 2;
    std::ranges::nth_element(distances, median);
    return *median;
  }

 private:
  double compute_value(double step) const {
    Vector saved;
    for (const auto& [variable, weight] : direction_) {
      saved.push_back(std::exchange(x_[variable], x_[variable] + step * weight));
    }
    const double value = model_.compute_value(x_);
    for (std::size_t j = 0; j < saved.size(); ++j) x_[direction_[j].first] = saved[j];
    return value;
  }

  const Regression& model_;
  Vector& x_;
  SparseVector direction_;
  double std_error_;
};

class FlatDirectionSearch {
 public:
  FlatDirectionSearch(const OptimizationProblem& optimization, const Vector& x,
                      const BlockArrowheadMatrix& information)
      : optimization_(optimization),
        model_(optimization.get_model()),
        x_(x),
        information_(information),
        vertex_(model_, x),
        is_exhaustive_(model_.get_predictor_model().get_row_count() * vertex_.size() <=
                       max_exhaustive_entries),
        is_smooth_(optimization.get_peak_power(x) >= min_regular_power),
        is_undetermined_(x.size()) {
    for (std::size_t pivot = 0; pivot < vertex_.size(); ++pivot) examine_edge(pivot);
    if (const CodedColumns* factor = find_wide_factor(model_.get_predictor_model(), 0))
      examine_levels(*factor);
  }

  std::vector<SparseVector> take_directions() { return std::move(directions_); }

  // True if the function changes across a flat set that is wider than the Wald interval.
  bool is_undetermined(const SparseVector& function) const {
    return std::ranges::any_of(function,
                               [&](const auto& term) { return is_undetermined_[term.first]; });
  }

 private:
  void examine_edge(std::size_t pivot) {
    const Vector& edge = vertex_.get_edge(pivot);
    const double std_error = 1 / std::sqrt(compute_quadratic_form(information_, edge));
    const bool is_well_determined = std_error < well_determined_std_error &&
                                    std::abs(vertex_.get_pivot_residual(pivot)) < std_error;
    if (is_well_determined && (is_smooth_ || !is_exhaustive_)) return;

    const Vector changes = vertex_.compute_location_changes(pivot);
    Vector breakpoints;
    for (std::size_t i = 0; i < changes.size(); ++i) {
      if (std::abs(changes[i]) > negligible_change) {
        breakpoints.push_back(vertex_.get_residuals()[i] / changes[i]);
      }
    }
    SparseVector direction;
    for (std::size_t j = 0; j < edge.size(); ++j) {
      if (std::abs(edge[j]) > negligible_change) direction.emplace_back(j, edge[j]);
    }
    if (std::isnan(maximum_)) maximum_ = model_.compute_value(x_);
    examine_line(model_, maximum_, std::move(direction), std_error, breakpoints);
  }

  // Each level is examined on its own rows, so the total time is linear.
  void examine_levels(const CodedColumns& factor) {
    std::vector<std::vector<std::size_t>> level_rows(factor.size);
    for (std::size_t i = 0; i < factor.codes.size(); ++i) {
      if (factor.codes[i] != CodedColumns::none && get_entry(factor, i) != 0) {
        level_rows[factor.codes[i]].push_back(i);
      }
    }
    for (std::size_t level = 0; level < factor.size; ++level) {
      const std::vector<std::size_t>& rows = level_rows[level];
      if (rows.size() < 2) continue;
      Vector breakpoints;
      for (const std::size_t i : rows) {
        breakpoints.push_back(vertex_.get_residuals()[i] / get_entry(factor, i));
      }
      const double std_error = 1 / std::sqrt(information_.diagonal[level]);
      const auto is_distant = [&](double step) {
        return std::abs(step) > min_separation * std_error;
      };
      if (is_smooth_ && std::ranges::none_of(breakpoints, is_distant)) continue;
      const Regression level_model =
          model_.select_rows(rows, model_.get_predictor_model().get_counts().take(rows));
      examine_line(level_model, level_model.compute_value(x_),
                   {{information_.get_dense_size() + level, 1}}, std_error, breakpoints);
    }
  }

  // A free skew leans towards the rows that the location leaves far away, which favours x over its
  // rival. So every parameter is refitted from there.
  bool has_rival_maximum(const SparseVector& direction, double step) const {
    Vector start = x_;
    for (const auto& [variable, weight] : direction) start[variable] += step * weight;
    start[model_.get_variable_index(*optimization_.find_free_parameter(ParameterRole::skew))] *= -1;
    const LocalOptimum rival =
        run_continuation(optimization_, start, optimization_.get_parameter_map().get_settings(),
                         {.is_warm_start = true});
    const double progress = evaluate(direction, rival.x) - evaluate(direction, x_);
    return progress / (evaluate(direction, start) - evaluate(direction, x_)) > 0.5 &&
           rival.get_value() > model_.compute_value(x_) - square(wald_quantile) / 2;
  }

  void examine_line(const Regression& model, double maximum, SparseVector direction,
                    double std_error, ConstSpan breakpoints) {
    poll_interrupt();
    if (!(std_error > 0 && std_error < infinity)) return;
    const LineProfile profile(model, x_, direction, std_error);
    const auto find_distance = [&](double sign) {
      const double rival = profile.find_rival_distance(sign, breakpoints);
      // A smooth peak has no flat set, so only a distant maximum is possible.
      if (is_smooth_ && !(rival > min_separation * std_error &&
                          profile.is_near_maximum(sign * rival, maximum, infinity)))
        return 0.0;
      const double distance = sign * profile.find_extent(sign, breakpoints, maximum);
      // A refit for each level of a wide factor would take quadratic time.
      if (!optimization_.find_free_parameter(ParameterRole::skew) || &model != &model_)
        return distance;
      const bool needs_refit = rival > std::max(distance, min_separation * std_error);
      return needs_refit && has_rival_maximum(direction, sign * rival) ? rival : distance;
    };
    const double below = find_distance(-1);
    const double above = find_distance(1);
    if (below + above == 0) return;
    for (auto& [variable, weight] : direction) {
      weight *= std::max(below, above);
      if (below + above > 2 * wald_quantile * std_error) is_undetermined_[variable] = true;
    }
    directions_.push_back(std::move(direction));
  }

  const OptimizationProblem& optimization_;
  const Regression& model_;
  Vector x_;
  const BlockArrowheadMatrix& information_;
  Vertex vertex_;
  bool is_exhaustive_;
  bool is_smooth_;
  double maximum_ = not_a_number;  // the objective at x_, once it is needed
  std::vector<SparseVector> directions_;
  std::vector<bool> is_undetermined_;
};

// False if the model is large and each column of its location is numeric with low leverage on every
// row, so that no coefficient depends on a few rows.
bool may_have_sparse_column(const Regression& model) {
  const Predictor& location = model.get_predictor_model().get_predictors()[0];
  const std::size_t row_count = model.get_predictor_model().get_row_count();
  if (!location.coded.empty() || row_count * location.size() <= max_exhaustive_entries) return true;
  TileBuffer buffer;
  for (const DenseColumn& column : location.dense) {
    if (!column.codes.empty()) return true;
    double max_entry = 0;
    double sum_of_squares = 0;
    for (std::size_t first = 0; first < row_count; first += tile_rows) {
      const MutableSpan entries(buffer.data(), std::min(tile_rows, row_count - first));
      column.fill({first, entries.size()}, entries);
      const Interval range = arrays::finite_range(entries);
      max_entry = std::max({max_entry, -range.low, range.high});
      sum_of_squares += arrays::dot(entries, entries);
    }
    if (max_entry > well_determined_std_error * std::sqrt(sum_of_squares)) return true;
  }
  return false;
}

}  // namespace

void detect_flat_directions(const OptimizationProblem& optimization, const Vector& x, Fit& fit) {
  const bool is_smooth = optimization.get_peak_power(x) >= min_regular_power;
  if (is_smooth && !may_have_sparse_column(optimization.get_model())) return;
  CovarianceInputs& linear = fit.covariance_inputs;
  BlockArrowheadMatrix information = linear.information();
  linear.information = [information] { return information; };
  FlatDirectionSearch search(optimization, x, information);
  linear.flat_directions = search.take_directions();

  std::vector<std::string> names;
  for (std::size_t i = 0; i < fit.estimates.size(); ++i) {
    if (search.is_undetermined(linear.estimate_gradients[i]))
      names.push_back(fit.estimates[i].name);
  }
  if (names.empty()) return;
  fit.status = Status::boundary;
  fit.warnings.push_back(fmt::format(
      "No unique estimate of {}: the objective is as high at distant values, as when the rows of a "
      "level form two equal groups. The standard errors cover those values.",
      format_quoted_list(names)));
}

}  // namespace skewfit
