#include "models/choice/choice_reader.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "formula/levels.hpp"
#include "models/regression/response_reader.hpp"

namespace skewfit {

ChoiceReader::ChoiceReader(Expression choice, std::vector<std::string> levels)
    : choice_(std::move(choice)), levels_(std::move(levels)) {}

ChoiceReader::ChoiceReader(Expression choice, const Table& rows) : choice_(std::move(choice)) {
  const Column column = choice_.evaluate(rows);
  std::vector<bool> occurs(column.levels().size());
  for (const std::int32_t code : column.codes()) {
    if (code != Column::missing_code) occurs[code] = true;
  }
  for (std::size_t code = 0; code < occurs.size(); ++code) {
    if (occurs[code]) levels_.push_back(column.levels()[code]);
  }
  if (levels_.size() > 2) {
    throw_input_error(
        "the choice '{}' must have two levels, but has {}; compare it with one, as in {} == \"{}\"",
        get_text(), format_quoted_list(levels_), get_text(), levels_.back());
  }
}

Array<double> ChoiceReader::read_choices(const Table& rows) const {
  if (levels_.empty()) {
    Array<double> chosen = evaluate_numeric(choice_, rows, "the choice");
    // x (1 - x) tests both values at once, with no branch that depends on the choice.
    const double* bad = std::ranges::find_if(chosen, [](double x) { return x * (1 - x) != 0; });
    if (bad != chosen.end()) {
      throw_input_error("the choice '{}' is {} in row {}, but must be 0 or 1", get_text(), *bad,
                        rows.row_number(bad - chosen.begin()));
    }
    return chosen;
  }

  const Column column = choice_.evaluate(rows);
  const std::vector<std::int32_t> choice_by_code =
      notation::match_levels(column.levels(), levels_, false);
  Vector chosen(rows.rows());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (!column.is_factor() || column.is_missing(i) || choice_by_code[column.codes()[i]] < 0) {
      throw_input_error("the choice '{}' in row {} is not one of {}", get_text(),
                        rows.row_number(i), format_quoted_list(levels_));
    }
    chosen[i] = choice_by_code[column.codes()[i]];
  }
  return chosen;
}

std::vector<std::size_t> find_rows_with_choice(const Array<double>& chosen, double side) {
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i] == side) rows.push_back(i);
  }
  return rows;
}

}  // namespace skewfit
