#include "skewfit/columns.hpp"

#include <cmath>

#include "base/input_error.hpp"
#include "formula/scope.hpp"
#include "models/regression/regression_formulas.hpp"

namespace skewfit {

std::vector<std::string> column_options() {
  return {"by",
          "cluster",
          "counts",
          "exposure",
          "index",
          "interval_end",
          "left_censored",
          "right_censored",
          "sampling_weights",
          "subset",
          "truncate_above",
          "truncate_below"};
}

std::vector<std::string> list_formula_functions() { return notation::list_function_names(); }

std::vector<std::string> columns_in(std::span<const std::string> expressions,
                                    std::span<const std::string> available,
                                    std::vector<std::string> names) {
  for (const std::string& text : expressions) {
    append_unique_names(Expression::parse(text, available).list_columns(), names);
  }
  return names;
}

std::vector<std::size_t> rows_in_subset(const Table& data, const std::string& subset) {
  const Column keep = Expression::parse(subset, data.names()).evaluate(data);
  std::vector<std::size_t> rows;
  rows.reserve(data.rows());
  for (std::size_t row = 0; row < data.rows(); ++row) {
    const double flag = keep.is_factor() ? infinity : keep.values()[row];
    if (flag == 1) {
      rows.push_back(row);
    } else if (flag != 0 && !std::isnan(flag)) {
      throw_input_error("the subset '{}' must be true or false on each row, like 'age > 30'",
                        subset);
    }
  }
  return rows;
}

}  // namespace skewfit
