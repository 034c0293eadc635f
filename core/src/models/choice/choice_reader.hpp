#pragma once

#include <string>
#include <vector>

#include "formula/expression.hpp"

namespace skewfit {

/// Reads a choice as 0 or 1 from numbers, truth values or a factor with two levels.
class ChoiceReader {
 public:
  /// Records the factor levels that occur in `rows`. Throws InputError if there are more than two.
  ChoiceReader(Expression choice, const Table& rows);
  ChoiceReader(Expression choice, std::vector<std::string> levels);

  const std::string& get_text() const { return choice_.get_text(); }
  /// The levels that stand for 0 and 1. Empty unless the choice is a factor.
  const std::vector<std::string>& levels() const { return levels_; }

  /// Throws InputError, naming the row, for any other value.
  Array<double> read_choices(const Table& rows) const;

 private:
  Expression choice_;
  std::vector<std::string> levels_;
};

/// The indices at which `chosen` equals `side`.
std::vector<std::size_t> find_rows_with_choice(const Array<double>& chosen, double side);

}  // namespace skewfit
