#pragma once

#include "fit/search_result.hpp"

namespace skewfit {

/// True if a skew, a slant or another shape has a formula.
bool has_shape_formula(const RegressionProblem& problem);

/// With a shape formula, each group of rows has its own local maxima, and no single start finds the
/// best for all. So this also solves from the constant-shape fit, and then from the best point with
/// one shape coefficient perturbed at a time.
SearchResult search_with_shape_formulas(const OptimizationProblem& optimization);

}  // namespace skewfit
