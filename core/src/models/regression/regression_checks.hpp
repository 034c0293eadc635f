#pragma once

#include <string>

#include "fit/regression_problem.hpp"
#include "skewfit/table.hpp"

namespace skewfit {

/// Throws InputError for invalid input: a response that is constant or outside the support, too few
/// rows, or invalid fixed values. `name` is the response's name, and `rows` supplies the row
/// numbers.
void check_problem(const RegressionProblem& problem, const Table& rows, const std::string& name);

/// Only those checks that each row passes or fails by itself.
void check_rows(const RegressionProblem& problem, const Table& rows, const std::string& name);

}  // namespace skewfit
