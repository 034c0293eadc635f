#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/tile.hpp"
#include "family/info.hpp"

namespace skewfit {

struct ClampedIndex {
  std::size_t parameter = 0;
  std::size_t row = 0;
};

/// Keeps exp(index) in range on the rows whose term no longer depends on it.
///
/// A predictor value of 9999 gives an index of thousands, whose exponential is 0 or infinite. If
/// the row is a zero, is censored or has no weight, its term has a finite limit there all the same.
/// Such an index is clamped, once two clamps have been seen to give the same term.
class IndexClamp {
 public:
  /// Writes each row's term at the given indices, which it may overwrite.
  using Evaluator = std::function<void(std::span<TileBuffer> indices, MutableSpan terms)>;

  /// `typical_indices` is NaN for a parameter that does not vary by row with a log link.
  IndexClamp(const ParameterVector& typical_indices, std::span<TileBuffer> indices,
             std::size_t row_count)
      : typical_indices_(typical_indices), indices_(indices), row_count_(row_count) {}

  bool has_extreme_index() const;
  /// Returns the indices that it changed, in which the terms' derivatives are to be taken as 0.
  std::vector<ClampedIndex> clamp_saturated_rows(const Evaluator& evaluate_terms) const;

 private:
  double clamp_index(std::size_t parameter, std::size_t row, double radius) const;

  const ParameterVector& typical_indices_;
  std::span<TileBuffer> indices_;
  std::size_t row_count_;
};

}  // namespace skewfit
