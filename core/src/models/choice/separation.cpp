#include "models/choice/separation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "fit/identification.hpp"
#include "models/choice/choice_search.hpp"

namespace skewfit {
namespace {

using RowList = std::vector<std::size_t>;

// Those of `rows`, the rows of `model`, whose log-likelihood is below `certain`.
RowList find_unsaturated_rows(const ChoiceModel& model, ConstSpan x, const RowList& rows,
                              double certain) {
  const Vector logliks = model.indices.compute_row_values(x, ChoiceTerms(model, x));
  // If every choice is the likelier one, a multiple of the index makes them all certain.
  const bool is_split = model.indices.get_predictors()[0].offset.empty() &&
                        std::ranges::min(logliks) > 1e-6 - std::numbers::ln2;
  if (is_split) return {};
  RowList kept;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (logliks[i] < certain) kept.push_back(rows[i]);
  }
  return kept;
}

}  // namespace

Separation find_separation(const ChoiceParameterMap& parameter_map, ConstSpan x) {
  const ChoiceModel& model = parameter_map.get_model();
  const std::size_t n = model.indices.get_row_count();
  if (model.indices.size() == 0) return {};
  const double certain =
      -get_saturation_threshold(parameter_map.get_problem().get_observation_count());

  // If a sample determines every coefficient, so do all the rows.
  if (const RowList sample = select_screening_rows(model.indices); !sample.empty()) {
    const RowList unsaturated_rows =
        find_unsaturated_rows(model.select_rows(sample), x, sample, certain);
    if (find_null_moves(model.indices, 0, unsaturated_rows).empty()) return {};
  }

  RowList all(n);
  std::iota(all.begin(), all.end(), 0);
  const RowList unsaturated_rows = find_unsaturated_rows(model, x, all, certain);
  Separation separation{.row_count = n - unsaturated_rows.size(),
                        .is_complete = unsaturated_rows.empty()};
  if (separation.row_count == 0) return separation;
  separation.directions = find_null_moves(model.indices, 0, unsaturated_rows);
  std::vector<std::size_t> local_indices(model.indices.size());
  for (std::size_t j = 0; j < local_indices.size(); ++j) {
    local_indices[model.indices.get_variable_index(0, j)] = j;
  }
  for (SparseVector& move : separation.directions) {
    for (auto& [variable, weight] : move) variable = local_indices[variable];
  }
  return separation;
}

}  // namespace skewfit
