#include "fit/vertex.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/interrupt.hpp"
#include "model/wide_factor.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::size_t max_variable_count = 30;
constexpr std::size_t max_entry_count = 20'000;
// A smaller pivot is a rounding error: the row is linearly dependent on the other pivot rows.
constexpr double min_pivot = 1e-7;
constexpr double min_step = 1e-9;
// From this many points on, they are thinned in proportion to their number.
constexpr std::size_t nearest_exchanges = 6;
constexpr int nonlinear_correction_count = 4;
// In working units, the first band of residuals holds about this many rows for each pivot.
constexpr double first_band_rows = 8;
constexpr double band_ratio = 16;

LinearPredictorModel make_location_design(const Regression& model, ConstSpan x) {
  std::vector<Predictor> predictors = model.linearise_predictors(x, true).get_predictors();
  predictors[0].offset = {};
  predictors[0].base = 0;
  return {std::move(predictors),
          model.get_predictor_model().get_row_count(),
          {},
          model.get_predictor_model().get_execution()};
}

}  // namespace

bool Vertex::is_applicable(const Regression& model) {
  const std::size_t variables = model.get_predictor_model().get_predictors()[0].size();
  return !model.is_constant(0) && variables <= max_variable_count &&
         variables * model.get_predictor_model().get_row_count() <= max_entry_count;
}

Vertex::Vertex(const Regression& model, Vector x)
    : model_(model),
      x_(std::move(x)),
      residuals_(model.compute_residuals(x_)),
      design_(make_location_design(model, x_)) {
  for (std::size_t j = 0, size = design_.get_predictors()[0].size(); j < size; ++j) {
    const std::size_t variable = design_.get_variable_index(0, j);
    if (variable >= design_.get_dense_size()) continue;
    pivots_.push_back({.edge = Vector(x_.size())});
    pivots_.back().edge[variable] = 1;
  }
  eliminate_wide_factor();
  select_pivot_rows();
}

SparseVector Vertex::get_design_row(std::size_t row) const {
  const Predictor& location = design_.get_predictors()[0];
  SparseVector entries;
  std::size_t first = 0;
  for (const DenseColumn& column : location.dense) {
    double value = 0;
    column.fill({row, 1}, {&value, 1});
    entries.emplace_back(design_.get_variable_index(0, first++), value);
  }
  for (const CodedColumns& block : location.coded) {
    if (block.codes[row] != CodedColumns::none) {
      entries.emplace_back(design_.get_variable_index(0, first + block.codes[row]),
                           get_entry(block, row));
    }
    first += block.size;
  }
  return entries;
}

// The pivot row of a level is its nearest row, and each edge moves the level to hold that row.
void Vertex::eliminate_wide_factor() {
  const CodedColumns* wide_factor = find_wide_factor(design_, 0);
  if (wide_factor == nullptr) return;
  std::vector<std::optional<std::size_t>> nearest_rows(wide_factor->size);
  for (std::size_t i = 0; i < residuals_.size(); ++i) {
    if (wide_factor->codes[i] == CodedColumns::none || get_entry(*wide_factor, i) == 0) continue;
    std::optional<std::size_t>& nearest = nearest_rows[wide_factor->codes[i]];
    if (!nearest || std::abs(residuals_[i]) < std::abs(residuals_[*nearest])) nearest = i;
  }
  for (std::size_t level = 0; level < nearest_rows.size(); ++level) {
    if (!nearest_rows[level]) continue;
    const SparseVector entries = get_design_row(*nearest_rows[level]);
    for (Pivot& pivot : pivots_) {
      pivot.edge[design_.get_dense_size() + level] =
          -evaluate(entries, pivot.edge) / get_entry(*wide_factor, *nearest_rows[level]);
    }
  }
}

// Rows are tried in order of |residual|, and sorted in bands because few of them are needed.
void Vertex::select_pivot_rows() {
  std::size_t pivot_count = 0;
  std::size_t visited_row_count = 0;
  Interval band{-1, first_band_rows * static_cast<double>(pivots_.size()) /
                        static_cast<double>(residuals_.size())};
  while (pivot_count < pivots_.size() && visited_row_count < residuals_.size() &&
         band.low < infinity) {
    std::vector<std::pair<double, std::size_t>> rows;
    for (std::size_t i = 0; i < residuals_.size(); ++i) {
      const double distance = std::abs(residuals_[i]);
      if (distance > band.low && distance <= band.high) rows.emplace_back(distance, i);
    }
    std::ranges::sort(rows);
    for (auto row = rows.begin(); row != rows.end() && pivot_count < pivots_.size(); ++row) {
      if (model_.get_response().is_exact(row->second) && try_pivot_row(row->second, pivot_count)) {
        ++pivot_count;
      }
    }
    visited_row_count += rows.size();
    band = {band.high, band.high < 1 ? band_ratio * band.high : infinity};
  }
  pivots_.resize(pivot_count);
}

// One step of Gauss-Jordan elimination. Returns false if the row depends on the earlier pivot rows.
bool Vertex::try_pivot_row(std::size_t row, std::size_t pivot) {
  const SparseVector entries = get_design_row(row);
  const auto candidates = std::span(pivots_).subspan(pivot);
  const auto steepest = std::ranges::max_element(candidates, {}, [&](const Pivot& candidate) {
    return std::abs(evaluate(entries, candidate.edge));
  });
  const double change = evaluate(entries, steepest->edge);
  if (!(std::abs(change) > min_pivot)) return false;
  poll_interrupt();
  std::iter_swap(candidates.begin(), steepest);
  Pivot& selected = pivots_[pivot];
  selected.row = row;
  arrays::standardise(selected.edge, 0, 1 / change, selected.edge);
  for (Pivot& other : pivots_) {
    if (&other == &selected) continue;
    arrays::add_multiple(-evaluate(entries, other.edge), selected.edge, other.edge);
  }
  return true;
}

Vector Vertex::compute_location_changes(std::size_t pivot) const {
  return design_.compute_predictor(pivots_[pivot].edge, 0);
}

double Vertex::get_max_pivot_residual() const {
  double gap = 0;
  for (const Pivot& pivot : pivots_) gap = std::max(gap, std::abs(residuals_[pivot.row]));
  return gap;
}

Vector Vertex::compute_point() const {
  Vector x = x_;
  for (const Pivot& pivot : pivots_) arrays::add_multiple(residuals_[pivot.row], pivot.edge, x);
  for (int round = 0; model_.has_nonlinear_term() && round < nonlinear_correction_count; ++round) {
    const Vector left = model_.compute_residuals(x);
    for (const Pivot& pivot : pivots_) arrays::add_multiple(left[pivot.row], pivot.edge, x);
  }
  return x;
}

std::vector<Vector> Vertex::list_exchanges(std::size_t pivot) const {
  const Vector changes = compute_location_changes(pivot);
  std::vector<Vector> points;
  for (const double side : {-1.0, 1.0}) {
    Vector lengths;
    for (std::size_t i = 0; i < residuals_.size(); ++i) {
      if (!model_.get_response().is_exact(i) || !(std::abs(changes[i]) > min_pivot)) continue;
      const double length = side * residuals_[i] / changes[i];
      if (length > min_step) lengths.push_back(length);
    }
    std::ranges::sort(lengths);
    const auto is_tie = [](double a, double b) { return b - a < min_step; };
    lengths.erase(std::ranges::unique(lengths, is_tie).begin(), lengths.end());
    for (std::size_t i = 0; i < lengths.size(); i += 1 + i / nearest_exchanges) {
      arrays::add_multiple(side * lengths[i], pivots_[pivot].edge, points.emplace_back(x_));
    }
  }
  return points;
}

}  // namespace skewfit
