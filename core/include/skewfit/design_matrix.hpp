#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "skewfit/matrix.hpp"
#include "skewfit/result.hpp"

namespace skewfit {

/// The main formula's design, with the levels, knots and polynomials of the fitted rows. The linear
/// predictor is any offset plus `values` times `Result::coefficients()`.
struct DesignMatrix {
  Matrix values;
  /// For each row, its `Table::row_number`.
  std::vector<std::size_t> row_numbers;
  /// For each column: its name in `Result::coefficients()`, the `Estimate::name` of its
  /// coefficient, and the index of its term counted from 1, or 0 for the intercept.
  std::vector<std::string> column_names;
  std::vector<std::string> estimate_names;
  std::vector<std::size_t> term_indices;
};

/// The columns of data that `build_design_matrix` reads.
std::vector<std::string> list_design_columns(const Result& result);

/// The design on `data`, which may be `result.data()` or new rows. Rows in which a predictor is
/// missing are left out. Throws InputError for a model that has no design.
DesignMatrix build_design_matrix(const Result& result, const Table& data);

}  // namespace skewfit
