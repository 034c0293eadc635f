#include "criterion/population_criterion.hpp"

#include <algorithm>
#include <functional>

#include "family/quadrature.hpp"
#include "optimize/newton.hpp"
#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr double quadrature_tolerance = 1e-8;

Matrix make_square_matrix(ConstSpan entries, std::size_t size) {
  Matrix matrix(size, size);
  std::copy_n(entries.begin(), size * size, matrix.entries().begin());
  return matrix;
}

// Minus half the squared norm of the mean score, with the Gauss-Newton Hessian. Each score is
// divided by its root mean square, so that one tolerance applies to every criterion.
Derivatives compute_score_objective(const PopulationCriterion::ScoreMoments& score) {
  Matrix slope = score.slope;
  Vector error = score.mean;
  for (std::size_t j = 0; j < error.size(); ++j) {
    const double factor = 1 / std::sqrt(score.square(j, j));
    arrays::standardise(slope.row(j), 0, factor, slope.row(j));
    error[j] *= -factor;
  }
  Derivatives local{-arrays::dot(error, error) / 2, product(transpose(slope), error),
                    BlockArrowheadMatrix(error.size(), 0)};
  local.negative_hessian.dense_columns = cross_product(slope, slope);
  return local;
}

SolverResult run_newton(Objective& objective, const Vector& start, bool fixes_first = false) {
  FeasibleRegion region{.max_step = Vector(start.size(), 0.5)};
  if (fixes_first) region.fixed_indices = {0};
  return maximise_by_newton(
      objective, start, region,
      {.tolerance = 1e-14, .rounding_tolerance = 1e-13, .max_iterations = 60});
}

bool is_proper_maximum(const SolverResult& result) {
  return result.termination == Termination::converged && result.recession_direction.empty();
}

}  // namespace

// Adapts a function of the parameters to an Objective in the free coordinates. Always computes
// derivatives, which add no cost.
class PopulationCriterion::CoordinateObjective final : public Objective {
 public:
  CoordinateObjective(const PopulationCriterion& owner, const ParameterVector& start,
                      std::function<Derivatives(const ParameterVector&)> expand)
      : owner_(owner), start_(start), expand_(std::move(expand)) {}

  double compute_value(ConstSpan x) override { return at(x).value; }
  void compute_derivatives(ConstSpan x, Derivatives& local) override { local = at(x); }

 private:
  Derivatives at(ConstSpan x) const {
    const ParameterVector point = owner_.with_coordinates(start_, x);
    for (std::size_t j = 0; j < x.size(); ++j) {
      const std::size_t k = owner_.free_[j];
      const ParameterInfo& parameter = owner_.family_.info().parameters[k];
      const bool is_mirrored = parameter.coordinate == Coordinate::reciprocal && x[j] < 0;
      if (is_mirrored || !parameter.domain.contains(point[k])) return {};
    }
    return expand_(point);
  }

  const PopulationCriterion& owner_;
  ParameterVector start_;
  std::function<Derivatives(const ParameterVector&)> expand_;
};

// The rows' terms at one point, with their derivatives.
class PopulationCriterion::Terms {
 public:
  Terms(const PopulationCriterion& owner, const Criterion* criterion, const ParameterVector& at) {
    const KernelPlan plan{.shared = at,
                          .row_count = tile_rows,
                          .needs_derivatives = true,
                          .fixed_mask = owner.fixed_mask_};
    kernel_ = owner.family_.make_kernel(plan);
    if (criterion != nullptr) rows_ = criterion->make_row_criterion(plan);
  }

  Tile& load(ConstSpan y, bool has_density = true) {
    kernel_->compute_derivatives(y, {}, tile_);
    if (!has_density) tile_.value.fill(-infinity);
    if (rows_) rows_->transform_terms(y, {}, tile_.value.first(y.size()), &tile_);
    return tile_;
  }

 private:
  Tile tile_;
  std::unique_ptr<Kernel> kernel_;
  std::unique_ptr<RowCriterion> rows_;
};

PopulationCriterion::PopulationCriterion(const Family& family,
                                         std::shared_ptr<const Criterion> criterion,
                                         std::bitset<max_parameter_count> fixed_mask)
    : family_(family), criterion_(std::move(criterion)), fixed_mask_(fixed_mask) {
  for (std::size_t k = 0; k < family.info().size(); ++k) {
    if (!fixed_mask[k]) free_.push_back(k);
  }
}

ParameterVector PopulationCriterion::with_coordinates(ParameterVector point,
                                                      ConstSpan coordinates) const {
  for (std::size_t j = 0; j < free_.size(); ++j) {
    point[free_[j]] =
        from_coordinate(family_.info().parameters[free_[j]].coordinate, coordinates[j]);
  }
  return point;
}

Vector PopulationCriterion::to_coordinates(const ParameterVector& point) const {
  Vector x;
  for (const std::size_t k : free_) {
    x.push_back(to_coordinate(family_.info().parameters[k].coordinate, point[k]));
  }
  return x;
}

Matrix PopulationCriterion::compute_scores(const ParameterVector& at, ConstSpan y) const {
  Terms terms(*this, criterion_.get(), at);
  Matrix scores(y.size(), free_.size());
  for (std::size_t first = 0; first < y.size(); first += tile_rows) {
    const std::size_t rows = std::min(tile_rows, y.size() - first);
    const Tile& tile = terms.load(y.subspan(first, rows));
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < free_.size(); ++j) {
        scores(first + i, j) = std::isinf(tile.value[i]) ? infinity : tile.gradient[free_[j]][i];
      }
    }
  }
  return scores;
}

Vector PopulationCriterion::compute_score_offset(const ParameterVector& at) const {
  Terms terms(*this, criterion_.get(), at);
  const Tile& tile = terms.load(std::array{1.0}, false);
  Vector centre;
  centre.reserve(free_.size());
  for (const std::size_t k : free_) centre.push_back(tile.gradient[k][0]);
  return centre;
}

PopulationCriterion::ScoreMoments PopulationCriterion::compute_score_moments(
    const ParameterVector& at, const ParameterVector& distribution) const {
  const std::size_t size = free_.size();
  Terms terms(*this, criterion_.get(), at);
  Terms likelihood(*this, nullptr, distribution);
  const auto integrand = [&](ConstSpan y, std::span<TileBuffer> out) {
    const std::size_t rows = y.size();
    const auto& psi = terms.load(y).gradient;
    const auto& own = likelihood.load(y).gradient;
    for (std::size_t j = 0; j < size; ++j) {
      const ConstSpan left = psi[free_[j]].first(rows);
      std::ranges::copy(left, out[j].begin());
      for (std::size_t k = 0; k < size; ++k) {
        arrays::multiply(left, own[free_[k]].first(rows), out[(1 + j) * size + k].first(rows));
        arrays::multiply(left, psi[free_[k]].first(rows),
                         out[(1 + size + j) * size + k].first(rows));
      }
    }
  };
  const Vector all = compute_expectations(family_, distribution, size * (1 + 2 * size), integrand,
                                          {quadrature_tolerance});
  return {Vector(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(size)),
          make_square_matrix(ConstSpan(all).subspan(size), size),
          make_square_matrix(ConstSpan(all).subspan(size * (1 + size)), size)};
}

// The mean of a row's term at `at`, under `distribution`.
Derivatives PopulationCriterion::compute_expected_term(const ParameterVector& at,
                                                       const ParameterVector& distribution) const {
  const std::size_t size = free_.size();
  Terms terms(*this, criterion_.get(), at);
  const auto integrand = [&](ConstSpan y, std::span<TileBuffer> out) {
    const Tile& tile = terms.load(y);
    out[0] = tile.value;
    for (std::size_t j = 0; j < size; ++j) {
      out[1 + j] = tile.gradient[free_[j]];
      for (std::size_t k = 0; k < size; ++k) {
        arrays::standardise(tile.hessian[packed_index(free_[j], free_[k])].first(y.size()), 0, -1,
                            out[1 + (1 + j) * size + k].first(y.size()));
      }
    }
  };
  const Vector all = compute_expectations(family_, distribution, 1 + size * (1 + size), integrand,
                                          {quadrature_tolerance});
  const ConstSpan gradient = ConstSpan(all).subspan(1, size);
  Derivatives local{all[0], {gradient.begin(), gradient.end()}, BlockArrowheadMatrix(size, 0)};
  local.negative_hessian.dense_columns = make_square_matrix(ConstSpan(all).subspan(1 + size), size);
  return local;
}

std::optional<ParameterVector> PopulationCriterion::find_probability_limit(
    const ParameterVector& distribution) const {
  CoordinateObjective objective(*this, distribution, [&](const ParameterVector& at) {
    return compute_expected_term(at, distribution);
  });
  // At a cusp the quadrature misses the curvature in loc. The limit usually has the same mode, so
  // solve with loc fixed first.
  const bool tries_mode =
      !fixed_mask_[0] && family_.info().equivariance == Equivariance::location_scale;
  SolverResult result = run_newton(objective, to_coordinates(distribution), tries_mode);
  if (tries_mode && result.termination == Termination::converged &&
      std::abs(result.derivatives.gradient[0]) > 1e-7) {
    result = run_newton(objective, result.x);
  }
  if (!is_proper_maximum(result)) return std::nullopt;
  return with_coordinates(distribution, result.x);
}

std::optional<ParameterVector> PopulationCriterion::find_bias_corrected_parameters(
    const ParameterVector& estimate) const {
  CoordinateObjective objective(*this, estimate, [&](const ParameterVector& distribution) {
    return compute_score_objective(compute_score_moments(estimate, distribution));
  });
  const SolverResult result = run_newton(objective, to_coordinates(estimate));
  const bool is_root = result.derivatives.value > -1e-10;
  if (!is_proper_maximum(result) || !is_root) return std::nullopt;
  return with_coordinates(estimate, result.x);
}

}  // namespace skewfit
