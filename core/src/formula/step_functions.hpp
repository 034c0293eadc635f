#pragma once

#include <string>
#include <vector>

#include "formula/design_spec.hpp"

namespace skewfit {

/// A piecewise-constant part of a formula: a factor, a comparison, `floor(x)` and the like.
struct StepFunction {
  Expression expression;
  /// The column that replaces it.
  std::string column;
  /// True if it is a whole numeric variable, and not only a subexpression of one or a factor.
  bool is_numeric_variable = false;
};

/// A DesignSpec in which each step function is a column of its own. Its design is a continuous
/// function of the original columns, and a step function can be changed while they are fixed.
struct SeparatedDesignSpec {
  /// A variable that reads a column with a missing cell in `rows` is not a function of a number
  /// there, so it becomes a column as a whole, as a step function does.
  SeparatedDesignSpec(const DesignSpec& original, const Table& rows);

  /// `rows` with a column for each step function. On these, `design_spec` gives the original
  /// design.
  Table add_step_columns(const Table& rows) const;

  std::vector<StepFunction> steps;
  /// The index in `steps` of each of `design_spec.list_factor_names()`.
  std::vector<std::size_t> factor_steps;
  DesignSpec design_spec;

 private:
  Expression separate_input(const Expression& input, DesignSpec::InputKind kind, const Table& rows);
  std::size_t replace_by_column(notation::Node& node);
  void replace_steps(notation::Node& node);
};

}  // namespace skewfit
