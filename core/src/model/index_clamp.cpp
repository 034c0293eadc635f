#include "model/index_clamp.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// Distances from the typical index. The square of exp(outer_radius) is still finite.
constexpr double outer_radius = 340;
constexpr double inner_radius = 300;
// A term that changes by less than this between the two has reached its limit.
constexpr double term_tolerance = 1e-9;

}  // namespace

bool IndexClamp::has_extreme_index() const {
  for (std::size_t k = 0; k < indices_.size(); ++k) {
    const double typical = typical_indices_[k];
    if (std::isnan(typical)) continue;
    const Interval range = arrays::finite_range(indices_[k].first(row_count_));
    if (range.low < typical - outer_radius || range.high > typical + outer_radius) return true;
  }
  return false;
}

double IndexClamp::clamp_index(std::size_t parameter, std::size_t row, double radius) const {
  const double typical = typical_indices_[parameter];
  const double index = indices_[parameter][row];
  return std::isnan(typical) ? index : std::clamp(index, typical - radius, typical + radius);
}

std::vector<ClampedIndex> IndexClamp::clamp_saturated_rows(const Evaluator& evaluate_terms) const {
  const auto compute_terms = [&](double radius) {
    std::array<TileBuffer, max_parameter_count> clamped{};
    for (std::size_t k = 0; k < indices_.size(); ++k) {
      for (std::size_t row = 0; row < row_count_; ++row)
        clamped[k][row] = clamp_index(k, row, radius);
    }
    TileBuffer terms;
    evaluate_terms(std::span(clamped).first(indices_.size()), terms.first(row_count_));
    return terms;
  };
  const TileBuffer inner_terms = compute_terms(inner_radius);
  const TileBuffer outer_terms = compute_terms(outer_radius);
  std::vector<ClampedIndex> changed;
  for (std::size_t k = 0; k < indices_.size(); ++k) {
    for (std::size_t row = 0; row < row_count_ && !std::isnan(typical_indices_[k]); ++row) {
      const double clamped = clamp_index(k, row, outer_radius);
      const bool is_saturated = std::abs(outer_terms[row] - inner_terms[row]) < term_tolerance;
      if (clamped == indices_[k][row] || !is_saturated) continue;
      indices_[k][row] = clamped;
      changed.push_back({k, row});
    }
  }
  return changed;
}

}  // namespace skewfit
