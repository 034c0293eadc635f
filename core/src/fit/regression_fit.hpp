#pragma once

#include "fit/fit.hpp"
#include "fit/global_search.hpp"
#include "fit/regression_problem.hpp"

namespace skewfit {

/// Maximum likelihood, with automatic starting values.
///
/// The estimates come by parameter, in the family's order: a design's coefficients in its order, or
/// else the one value on the natural scale.
///
/// `warm_start`, if given, holds such estimates for a similar problem. On a large sample it is the
/// only start, unless it does not lead to a regular optimum.
Fit fit_regression(const RegressionProblem& problem, ConstSpan warm_start = {});

class ParameterMap;

/// Converts estimates in that order to the solver's variables.
Vector to_working_variables(const ParameterMap& parameter_map, ConstSpan estimates);

/// The estimates, status, warnings and covariance inputs at the optimum of a search.
Fit make_fit(const OptimizationProblem& optimization, const SearchResult& search_result);

}  // namespace skewfit
