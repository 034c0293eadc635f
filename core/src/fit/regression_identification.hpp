#pragma once

#include <optional>

#include "fit/identification.hpp"
#include "fit/search_result.hpp"

// Applies fit/identification.hpp to a regression, under any family and criterion.

namespace skewfit {

struct Identification {
  /// The moves that change only saturated rows, and the number of such rows.
  NullDirections recessions;
  std::size_t saturated_row_count = 0;
  NullDirections ridges;
};

/// The null directions where a search ended. An ordinary fit costs no pass over the rows.
Identification check_identification(const OptimizationProblem& optimization,
                                    const LocalOptimum& optimum);

/// Rows that the lead parameter can fit exactly, and whose spread a formula can shrink to 0 without
/// changing any other row. The likelihood is then unbounded.
struct ExactlyFittedGroups {
  std::size_t parameter = 0;  ///< The one whose formula does so.
  NullDirections directions;  ///< One for each group.
  std::size_t row_count = 0;
};

std::optional<ExactlyFittedGroups> find_exactly_fitted_groups(
    const OptimizationProblem& optimization, const SearchResult& search_result);

}  // namespace skewfit
