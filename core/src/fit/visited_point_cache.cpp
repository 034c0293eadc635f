#include "fit/visited_point_cache.hpp"

#include <algorithm>
#include <cmath>

namespace skewfit {

bool VisitedPointCache::check_and_insert(const StageKey& stage_key, const LocalOptimum& optimum,
                                         double tolerance) {
  if (optimum.termination != Termination::converged) return false;
  const auto is_same_point = [&](const Entry& entry) {
    if (entry.stage_key != stage_key ||
        !(std::abs(entry.value - optimum.get_value()) < 1e-6 + 2 * tolerance))
      return false;
    for (std::size_t i = 0; i < entry.x.size(); ++i) {
      if (!(std::abs(entry.x[i] - optimum.x[i]) < 0.02 * optimum.derivatives.get_variable_scale(i)))
        return false;
    }
    return true;
  };
  if (std::ranges::any_of(entries_, is_same_point)) return true;
  entries_.push_back({stage_key, optimum.x, optimum.get_value()});
  return false;
}

}  // namespace skewfit
