#pragma once

#include <string>
#include <vector>

#include "models/choice/choice_parameter_map.hpp"
#include "optimize/newton.hpp"

namespace skewfit {

/// A linear constraint, with the description reported when it is active.
struct ChoiceConstraint {
  LinearConstraint limit;
  std::vector<std::size_t> parameters;  ///< The free ones that it bounds.
  std::string description;              ///< Completes "Boundary estimate: ...".
  /// True for the lower bound on a scale, which is active only if the likelihood is unbounded.
  bool is_collapse = false;
};

std::vector<ChoiceConstraint> list_constraints(const ChoiceParameterMap& parameter_map);

/// The name of a regime's outcome in warnings.
std::string get_outcome_label(const ChoiceForm& form, std::size_t regime);

/// A stratified subsample of at least 4096 rows and 100 per variable. Empty if that exceeds a
/// quarter of the rows.
std::vector<std::size_t> select_screening_rows(const LinearPredictorModel& indices);

/// The highest maximum reached from `starts`, each of which has a value for every estimate. On
/// large data the starts are screened on a subsample first.
SolverResult search_choice(const ChoiceParameterMap& parameter_map,
                           const std::vector<Vector>& starts);

}  // namespace skewfit
