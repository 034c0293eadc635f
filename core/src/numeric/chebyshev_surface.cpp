#include "numeric/chebyshev_surface.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/row_subset.hpp"
#include "numeric/chebyshev_basis.hpp"

#define SKEWFIT_DISPATCHED_FILE "numeric/chebyshev_surface.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "simd/polynomial_batch-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

constexpr std::size_t terms = chebyshev::node_count;

// Each row's polynomial in u and v. Its coefficients are stored by degree in v, then in u.
void evaluate_patches(const TileBuffer& u, const TileBuffer& v,
                      std::span<const double*> coefficients, TileBuffer& out) {
  alignas(64) std::array<chebyshev::Coefficients, tile_rows> in_u;
  for (std::size_t row = 0; row < coefficients.size(); ++row) {
    in_u[row] = evaluate_polynomials<terms, terms>(v[row], coefficients[row]);
    coefficients[row] = in_u[row].data();
  }
  evaluate_row_polynomials<terms>(u, coefficients, out);
}

}  // namespace
SKEWFIT_TARGET_END

#if SKEWFIT_ONCE
namespace skewfit {

SKEWFIT_EXPORT(evaluate_patches);

namespace {

constexpr std::size_t order = chebyshev::node_count;
static_assert(order * order == tile_rows, "a patch's nodes make one call");

constexpr int max_depth = 6;

// Applies a transform to each row of a square matrix, and transposes the result.
template <class Transform>
TileBuffer transform_rows(const TileBuffer& matrix, const Transform& transform) {
  TileBuffer result;
  for (std::size_t i = 0; i < order; ++i) {
    const chebyshev::Coefficients row = transform(&matrix[i * order]);
    for (std::size_t k = 0; k < order; ++k) result[k * order + i] = row[k];
  }
  return result;
}

}  // namespace

struct ChebyshevSurface::Box {
  std::array<double, 2> centre;
  std::array<double, 2> radius;
  int depth = 0;

  Box bisect(std::size_t axis, bool upper) const {
    Box box = *this;
    box.radius[axis] /= 2;
    box.centre[axis] += upper ? box.radius[axis] : -box.radius[axis];
    ++box.depth;
    return box;
  }
};

// A leaf has `coefficients` and an inner node has `children`. It has neither if interpolation
// failed.
struct ChebyshevSurface::Patch {
  Box box;
  std::unique_ptr<TileBuffer> coefficients;
  std::unique_ptr<LazyArray<Patch, 2>> children;
  std::size_t axis = 0;
};

ChebyshevSurface::ChebyshevSurface(Function function, double tolerance)
    : function_(std::move(function)), tolerance_(tolerance) {}

ChebyshevSurface::~ChebyshevSurface() = default;

ChebyshevSurface::Patch ChebyshevSurface::build_patch(const Box& box) const {
  TileBuffer x;
  TileBuffer y;
  for (std::size_t i = 0; i < tile_rows; ++i) {
    x[i] = box.centre[0] + box.radius[0] * chebyshev::get_nodes()[i % order];
    y[i] = box.centre[1] + box.radius[1] * chebyshev::get_nodes()[i / order];
  }
  TileBuffer values;
  function_(x, y, values);
  Patch patch{.box = box};
  if (!std::ranges::all_of(values, [](double v) { return std::isfinite(v); })) return patch;

  std::array<double, 2> errors{};
  TileBuffer series = values;
  for (double& error : errors) {
    series = transform_rows(series, [&error](const double* row) {
      const chebyshev::Coefficients terms = chebyshev::compute_series(row);
      error = std::max(error, chebyshev::estimate_truncation_error(terms));
      return terms;
    });
  }

  if (errors[0] + errors[1] < tolerance_ * chebyshev::compute_error_scale(values)) {
    patch.coefficients = std::make_unique<TileBuffer>(transform_rows(
        transform_rows(series, chebyshev::convert_to_monomials), chebyshev::convert_to_monomials));
  } else if (box.depth < max_depth) {
    patch.children = std::make_unique<LazyArray<Patch, 2>>();
    patch.axis = errors[1] > errors[0] ? 1 : 0;
  }
  return patch;
}

const ChebyshevSurface::Patch* ChebyshevSurface::find_patch(double x, double y) const {
  const double grid_x = x / patch_width + 0.5 * x_patches;
  const double grid_y = y / patch_width + 0.5 * y_patches;
  if (!(grid_x >= 0 && grid_x < x_patches && grid_y >= 0 && grid_y < y_patches)) return nullptr;
  const auto column = static_cast<int>(grid_x);
  const auto row = static_cast<int>(grid_y);
  const Patch* patch = &patches_.get(row * x_patches + column, [&] {
    return build_patch({.centre = {(column + 0.5 - 0.5 * x_patches) * patch_width,
                                   (row + 0.5 - 0.5 * y_patches) * patch_width},
                        .radius = {patch_width / 2, patch_width / 2}});
  });
  const std::array point{x, y};
  while (patch->children) {
    const bool upper = point[patch->axis] >= patch->box.centre[patch->axis];
    patch = &patch->children->get(
        upper ? 1 : 0, [&] { return build_patch(patch->box.bisect(patch->axis, upper)); });
  }
  return patch->coefficients ? patch : nullptr;
}

void ChebyshevSurface::evaluate(ConstSpan x, ConstSpan y, MutableSpan out) const {
  TileBuffer u;
  TileBuffer v;
  std::array<const double*, tile_rows> coefficients;
  RowSubset found;
  RowSubset missed;
  for (std::size_t row = 0; row < x.size(); ++row) {
    const Patch* patch = find_patch(x[row], y[row]);
    if (patch == nullptr) {
      missed.add(row);
      continue;
    }
    u[found.size()] = (x[row] - patch->box.centre[0]) / patch->box.radius[0];
    v[found.size()] = (y[row] - patch->box.centre[1]) / patch->box.radius[1];
    coefficients[found.size()] = patch->coefficients->data();
    found.add(row);
  }
  TileBuffer values;
  SKEWFIT_DISPATCH(evaluate_patches)(u, v, std::span(coefficients).first(found.size()), values);
  found.scatter(values, out.data());
  if (missed.empty()) return;
  function_(missed.gather(x.data(), u), missed.gather(y.data(), v), values.first(missed.size()));
  missed.scatter(values, out.data());
}

}  // namespace skewfit
#endif
