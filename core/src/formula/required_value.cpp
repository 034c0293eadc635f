#include "formula/required_value.hpp"

#include <algorithm>
#include <cmath>

#include "formula/evaluate.hpp"

namespace skewfit {
namespace {

using notation::Node;
// A flag for each row, or empty if none is set.
using RowMask = std::vector<bool>;

template <class Predicate>
RowMask build_mask(std::size_t row_count, const Predicate& is_set) {
  RowMask mask;
  for (std::size_t row = 0; row < row_count; ++row) {
    if (!is_set(row)) continue;
    mask.resize(row_count);
    mask[row] = true;
  }
  return mask;
}

bool is_flagged(const RowMask& mask, std::size_t row) { return !mask.empty() && mask[row]; }

// A constant evaluates to one value, which is broadcast to every row.
std::size_t get_value_index(const Column& column, std::size_t row) {
  return column.size() == 1 ? 0 : row;
}

// Only the test of ifelse() and the branch that it selects can make its result missing.
RowMask select_branch_mask(const Node& call, std::span<const RowMask> operands, const Table& rows) {
  const Column test = notation::evaluate(call.operands[0], rows);
  return build_mask(rows.rows(), [&](std::size_t row) {
    const double condition = test.values()[get_value_index(test, row)];
    return is_flagged(operands[std::isnan(condition) ? 0 : condition != 0 ? 1 : 2], row);
  });
}

RowMask find_missing(const Node& node, const Table& rows,
                     std::span<const std::string> incomplete_columns) {
  if (node.kind == Node::Kind::name) {
    if (std::ranges::count(incomplete_columns, node.text) == 0) return {};
    return build_mask(rows.rows(), std::bind_front(&Column::is_missing, &rows[node.text]));
  }
  if (node.operands.empty()) return RowMask(std::isnan(node.number) ? rows.rows() : 0, true);

  std::vector<RowMask> operands;
  for (const Node& operand : node.operands) {
    if (operand.label != "%in%")
      operands.push_back(find_missing(operand, rows, incomplete_columns));
  }
  if (std::ranges::all_of(operands, &RowMask::empty)) return {};
  const Column values = notation::evaluate(node, rows);
  if (node.get_function_name() == "ifelse") return select_branch_mask(node, operands, rows);
  return build_mask(rows.rows(), [&](std::size_t row) {
    return values.is_missing(get_value_index(values, row)) &&
           std::ranges::any_of(operands,
                               [&](const RowMask& mask) { return is_flagged(mask, row); });
  });
}

}  // namespace

std::vector<bool> RequiredValue::find_missing_rows(
    const Table& rows, std::span<const std::string> incomplete_columns) const {
  RowMask missing = find_missing(expression.get_tree(), rows, incomplete_columns);
  if (missing.empty() || !find_exempt_rows) return missing;
  const Array<double> exempt = find_exempt_rows(rows);
  return build_mask(rows.rows(), [&](std::size_t row) { return missing[row] && exempt[row] != 1; });
}

std::string RequiredValue::get_missing_name(const Table& rows, std::size_t row) const {
  for (const std::string& name : expression.list_columns()) {
    if (rows[name].is_missing(row)) return name;
  }
  return expression.get_text();
}

void require_predictors(const Formula& formula, RequiredValues& values) {
  for (Expression& input : formula.list_predictors()) {
    values.push_back({.expression = std::move(input), .is_predictor = true});
  }
}

void require_formula(const Formula& formula, RequiredValues& values) {
  if (formula.get_response()) values.push_back({*formula.get_response()});
  require_predictors(formula, values);
}

}  // namespace skewfit
