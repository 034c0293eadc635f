#include "inference/cluster_root.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/decomposition.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Below this total leverage, a few terms of the binomial series are cheaper than eigenvectors.
constexpr double max_series_leverage = 0.02;
// An eigenvalue below this changes no score, and its eigenvector is inaccurate.
constexpr double min_leverage = 1e-12;

bool is_full(double leverage) { return leverage > 1 - full_leverage_tolerance; }

// The eigenvalue of A for an eigenvalue of H.
double compute_gain(double leverage) { return is_full(leverage) ? 0 : 1 / std::sqrt(1 - leverage); }

}  // namespace

Matrix take_columns(const Matrix& matrix, RowRange range) {
  Matrix taken(matrix.rows(), range.count);
  for (std::size_t j = 0; j < matrix.rows(); ++j) {
    std::ranges::copy(range.slice(matrix.row(j)), taken.row(j).begin());
  }
  return taken;
}

ClusterRoot::ClusterRoot(const WorkingModel::Tile& tile, RowRange range)
    : scaled_basis_(take_columns(tile.basis, range)) {
  basis_ = transpose(scaled_basis_);
  if (!tile.levels.empty()) {
    level_loadings_ = range.slice(tile.level_loadings);
    const auto levels = tile.levels.subspan(range.first, range.count);
    for (std::size_t first = 0, end = 0; first < levels.size(); first = end) {
      while (end < levels.size() && levels[end] == levels[first]) ++end;
      const RowRange rows{first, end - first};
      const double leverage = arrays::sum_of_squares(rows.slice(level_loadings_), 0);
      if (leverage > 0) cells_.push_back({static_cast<std::size_t>(levels[first]), rows, leverage});
    }
  }
  apply_level_root(scaled_basis_);
  trace_ = arrays::sum_of_squares(scaled_basis_.entries(), 0);
  if (trace_ > max_series_leverage) decompose();
}

// P P' and P' P have the same positive eigenvalues, so the smaller matrix is decomposed.
void ClusterRoot::decompose() {
  const bool is_tall = scaled_basis_.columns() > scaled_basis_.rows();
  const Matrix columns = transpose(scaled_basis_);
  Eigendecomposition spectrum = decompose_symmetric(is_tall ? product(scaled_basis_, columns)
                                                            : product(columns, scaled_basis_));
  const Matrix vectors =
      is_tall ? product(spectrum.vectors, scaled_basis_) : std::move(spectrum.vectors);
  const auto first = std::ranges::lower_bound(spectrum.values, min_leverage);
  leverages_.assign(first, spectrum.values.end());
  eigenvectors_ = Matrix(leverages_.size(), vectors.columns());
  for (std::size_t j = 0; j < leverages_.size(); ++j) {
    arrays::standardise(vectors.row(vectors.rows() - leverages_.size() + j), 0,
                        is_tall ? 1 / std::sqrt(leverages_[j]) : 1, eigenvectors_.row(j));
  }
}

void ClusterRoot::apply_level_root(Matrix& vectors) const {
  for (const Cell& cell : cells_) {
    const ConstSpan loadings = cell.rows.slice(level_loadings_);
    const double factor = (compute_gain(cell.leverage) - 1) / cell.leverage;
    for (std::size_t s = 0; s < vectors.rows(); ++s) {
      const MutableSpan part = vectors.row(s).subspan(cell.rows.first, cell.rows.count);
      arrays::add_multiple(factor * arrays::dot(loadings, part), loadings, part);
    }
  }
}

void ClusterRoot::apply_basis_root(Matrix& vectors, double tolerance) const {
  if (!leverages_.empty()) {
    Matrix coordinates = product(vectors, transpose(eigenvectors_));
    for (std::size_t j = 0; j < leverages_.size(); ++j) {
      const double factor = compute_gain(leverages_[j]) - 1;
      for (std::size_t s = 0; s < coordinates.rows(); ++s) coordinates(s, j) *= factor;
    }
    return arrays::add_multiple(1, product(coordinates, eigenvectors_).entries(),
                                vectors.entries());
  }
  // (1 - x)^-1/2 = 1 + x / 2 + 3 x^2 / 8 + ..., where no eigenvalue x exceeds trace_.
  if (!(trace_ > tolerance)) return;
  const Matrix columns = transpose(scaled_basis_);
  Matrix power = vectors;
  double coefficient = 1;
  for (int order = 1; std::pow(trace_, order) > tolerance; ++order) {
    power = product(product(power, columns), scaled_basis_);
    coefficient *= 1 - 0.5 / order;
    arrays::add_multiple(coefficient, power.entries(), vectors.entries());
  }
}

void ClusterRoot::apply(Matrix& vectors, double tolerance) const {
  apply_level_root(vectors);
  apply_basis_root(vectors, tolerance);
}

void ClusterRoot::apply_transpose(Matrix& vectors, double tolerance) const {
  apply_basis_root(vectors, tolerance);
  apply_level_root(vectors);
}

Vector ClusterRoot::compute_removed_norms(const Matrix& vectors) const {
  Vector norms(vectors.rows());
  const auto add_projections = [&](ConstSpan unit_vector, RowRange rows) {
    for (std::size_t s = 0; s < norms.size(); ++s) {
      norms[s] += square(arrays::dot(unit_vector, rows.slice(vectors.row(s))));
    }
  };
  for (const Cell& cell : cells_) {
    if (is_full(cell.leverage)) add_projections(cell.rows.slice(level_loadings_), cell.rows);
  }
  for (std::size_t j = 0; j < leverages_.size(); ++j) {
    if (is_full(leverages_[j])) add_projections(eigenvectors_.row(j), {0, vectors.columns()});
  }
  return norms;
}

Matrix ClusterRoot::compute_basis_loadings(const Matrix& vectors) const {
  return product(vectors, basis_);
}

SparseVector ClusterRoot::compute_level_loadings(ConstSpan vector) const {
  SparseVector loadings;
  for (const Cell& cell : cells_) {
    loadings.emplace_back(cell.level,
                          arrays::dot(cell.rows.slice(level_loadings_), cell.rows.slice(vector)));
  }
  return loadings;
}

SparseVector ClusterRoot::list_level_leverages() const {
  SparseVector leverages;
  for (const Cell& cell : cells_) leverages.emplace_back(cell.level, cell.leverage);
  return leverages;
}

// If P P' v = v, then (I - H) D^-1/2 v = 0.
std::vector<InterpolatedDirection> ClusterRoot::list_interpolated_directions() const {
  std::vector<InterpolatedDirection> directions;
  for (const Cell& cell : cells_) {
    if (is_full(cell.leverage)) directions.push_back({.level_loadings = {{cell.level, 1}}});
  }
  for (std::size_t j = 0; j < leverages_.size(); ++j) {
    if (!is_full(leverages_[j])) continue;
    Matrix direction(1, eigenvectors_.columns());
    const MutableSpan entries = direction.entries();
    std::ranges::copy(eigenvectors_.row(j), entries.begin());
    apply_level_root(direction);
    arrays::standardise(entries, 0, 1 / std::sqrt(arrays::dot(entries, entries)), entries);
    const Matrix loadings = compute_basis_loadings(direction);
    directions.push_back({.basis_loadings = {loadings.entries().begin(), loadings.entries().end()},
                          .level_loadings = compute_level_loadings(entries)});
  }
  return directions;
}

}  // namespace skewfit
