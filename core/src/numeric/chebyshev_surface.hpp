#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "base/tile.hpp"
#include "numeric/lazy_array.hpp"

namespace skewfit {

/// A piecewise Chebyshev approximation of an expensive, smooth function of two variables: the 2-D
/// analogue of ChebyshevTable.
///
/// The plane around 0 is divided into patches. On first use a patch gets an interpolant of degree
/// 15 in each variable or, if that has not converged, is bisected along the axis with the larger
/// error. Outside the patches, and where they would be too small, the function itself is called. So
/// a result depends on its arguments alone.
class ChebyshevSurface {
 public:
  /// Writes the values at up to `tile_rows` points.
  using Function = std::function<void(ConstSpan x, ConstSpan y, MutableSpan out)>;

  /// The tolerance is relative to max(1, |f|).
  ChebyshevSurface(Function function, double tolerance);
  ~ChebyshevSurface();

  void evaluate(ConstSpan x, ConstSpan y, MutableSpan out) const;

 private:
  static constexpr std::size_t x_patches = 64;
  static constexpr std::size_t y_patches = 16;
  static constexpr double patch_width = 2;

  struct Patch;
  struct Box;

  const Patch* find_patch(double x, double y) const;
  Patch build_patch(const Box& box) const;

  Function function_;
  double tolerance_;
  LazyArray<Patch, x_patches * y_patches> patches_;
};

}  // namespace skewfit
