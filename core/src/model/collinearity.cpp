#include "model/collinearity.hpp"

#include <cmath>

namespace skewfit {
namespace {

// The tolerance of R's lm. It also aliases a sum that a file stores with 8 significant digits.
constexpr double rank_tolerance = 1e-7;

// An exact relation has a gap: the column that completes it shrinks the residual by this factor or
// more. The powers of a calendar year shrink it by about 1e-3 each, so they have no gap.
constexpr double rank_gap = 1e-5;

}  // namespace

bool is_collinear(ConstSpan projections, double residual_norm, double cancelled_norm) {
  if (residual_norm <= cancellation_tolerance * cancelled_norm) return true;
  double norm = residual_norm;
  bool has_gap = false;
  for (std::size_t j = projections.size(); j-- > 0;) {
    has_gap |= norm <= rank_gap * std::abs(projections[j]);
    norm = std::hypot(norm, projections[j]);
  }
  return has_gap && residual_norm <= rank_tolerance * norm;
}

}  // namespace skewfit
