#include "formula/step_functions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formula/syntax.hpp"

namespace skewfit {
namespace {

using notation::Node;
using notation::Precedence;

bool reads_columns(const Node& node) {
  return node.kind == Node::Kind::name || std::ranges::any_of(node.operands, reads_columns);
}

// `x %% k` is included because it jumps wherever `x %/% k` does.
bool is_step(const Node& node) {
  constexpr std::array<std::string_view, 6> functions{"sign",  "floor",  "ceiling",
                                                      "is.na", "factor", "as.factor"};
  constexpr std::array operators{Precedence::logical_or, Precedence::logical_and,
                                 Precedence::comparison, Precedence::special};
  return std::ranges::count(functions, node.get_function_name()) > 0 ||
         std::ranges::count(operators, node.precedence()) > 0 ||
         (node.kind == Node::Kind::prefix && node.text == "!");
}

bool is_condition(const Node& parent, const Node& operand) {
  return parent.get_function_name() == "ifelse" && &operand == parent.operands.data();
}

bool is_piecewise_constant(const Node& node) {
  if (node.kind == Node::Kind::name) return false;
  return is_step(node) || std::ranges::all_of(node.operands, [&](const Node& operand) {
           return is_condition(node, operand) || is_piecewise_constant(operand);
         });
}

bool reads_missing_cells(const Expression& input, const Table& rows) {
  for (const std::string& name : input.list_columns()) {
    const Column& column = rows[name];
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (column.is_missing(row)) return true;
    }
  }
  return false;
}

const Node& strip_wrappers(const Node& node) {
  const bool is_wrapper = node.kind == Node::Kind::brackets || node.get_function_name() == "I";
  return is_wrapper ? strip_wrappers(node.operands.front()) : node;
}

}  // namespace

SeparatedDesignSpec::SeparatedDesignSpec(const DesignSpec& original, const Table& rows)
    : design_spec(original.replace_inputs([&](const Expression& input, DesignSpec::InputKind kind) {
        return separate_input(input, kind, rows);
      })) {}

Table SeparatedDesignSpec::add_step_columns(const Table& rows) const {
  Table extended = rows;
  for (const StepFunction& step : steps) extended.add(step.column, step.expression.evaluate(rows));
  return extended;
}

Expression SeparatedDesignSpec::separate_input(const Expression& input, DesignSpec::InputKind kind,
                                               const Table& rows) {
  Node tree = notation::parse_expression(input.get_text());
  if (kind == DesignSpec::InputKind::factor) {
    factor_steps.push_back(replace_by_column(tree));
  } else if (reads_missing_cells(input, rows) ||
             (kind == DesignSpec::InputKind::numeric && is_piecewise_constant(tree))) {
    const std::size_t index = replace_by_column(tree);
    steps[index].is_numeric_variable |= kind == DesignSpec::InputKind::numeric;
  } else {
    replace_steps(tree);
  }
  return Expression::parse(notation::deparse(tree));
}

// Equal subexpressions share a column. Returns its index in `steps`.
std::size_t SeparatedDesignSpec::replace_by_column(Node& node) {
  const Expression expression = Expression::parse(notation::deparse(strip_wrappers(node)));
  const auto get_text = [](const StepFunction& step) { return step.expression.get_text(); };
  const std::size_t index =
      std::ranges::find(steps, expression.get_text(), get_text) - steps.begin();
  if (index == steps.size()) steps.push_back({expression, fmt::format("(step {})", index)});
  node = {.kind = Node::Kind::name, .text = steps[index].column, .label = node.label};
  return index;
}

void SeparatedDesignSpec::replace_steps(Node& node) {
  if (!reads_columns(node)) return;
  if (is_step(node)) {
    replace_by_column(node);
    return;
  }
  for (Node& operand : node.operands) {
    if (is_condition(node, operand)) {
      replace_by_column(operand);
    } else {
      replace_steps(operand);
    }
  }
}

}  // namespace skewfit
