#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "formula/formula.hpp"

namespace skewfit {

/// An expression whose value a model needs, so that a row on which it is missing cannot be used.
struct RequiredValue {
  Expression expression;
  /// True if predictions need it too, as they do the terms and the exposure.
  bool is_predictor = false;
  /// False if only some rows of a fit need it, and `find_usable_rows` finds which.
  bool is_needed_to_fit = true;
  /// If set, gives a flag for each row that is 1 where the value is not needed after all.
  std::function<Array<double>(const Table&)> find_exempt_rows;

  /// A flag for each row that needs the value and lacks it. Empty if there is no such row.
  ///
  /// A value is missing if it is NA because of a missing cell or a literal NA. A NaN that an
  /// operation creates from known values, such as log(-1), is invalid and not missing.
  /// Only `incomplete_columns` are searched for missing cells.
  std::vector<bool> find_missing_rows(const Table& rows,
                                      std::span<const std::string> incomplete_columns) const;
  /// The name to report for such a row: the column that is missing, or else the expression.
  std::string get_missing_name(const Table& rows, std::size_t row) const;
};

using RequiredValues = std::vector<RequiredValue>;

/// Appends the input of each variable, and each offset.
void require_predictors(const Formula& formula, RequiredValues& values);
/// Appends the response, if there is one, and the predictors.
void require_formula(const Formula& formula, RequiredValues& values);

}  // namespace skewfit
