#include "formula/expression.hpp"

#include <unordered_set>
#include <utility>

#include "formula/evaluate.hpp"
#include "formula/lexical.hpp"
#include "formula/scope.hpp"
#include "formula/syntax.hpp"

namespace skewfit {
namespace {

using notation::Node;

struct DistinctNames {
  std::vector<std::string> names;
  std::unordered_set<std::string_view> seen;

  void collect(const Node& node) {
    if (node.kind == Node::Kind::name && seen.insert(node.text).second) names.push_back(node.text);
    for (const Node& operand : node.operands) collect(operand);
  }
};

Expression parse_in_scope(const notation::Scope& scope, std::string_view text) {
  std::optional<Node> column = scope.match_whole_column();
  Node tree = column ? std::move(*column) : notation::parse_expression(text);
  scope.bind(tree);
  return Expression(std::move(tree));
}

}  // namespace

Expression Expression::parse(std::string_view text) {
  return parse_in_scope(notation::Scope(text), text);
}

Expression Expression::parse(std::string_view text,
                             std::span<const std::string> available_columns) {
  return parse_in_scope(notation::Scope(text, available_columns), text);
}

Expression::Expression(Node tree)
    : tree_(std::make_shared<const Node>(std::move(tree))), text_(deparse(*tree_)) {}

std::vector<std::string> Expression::list_columns() const { return list_columns({this, 1}); }

std::vector<std::string> Expression::list_columns(std::span<const Expression> expressions) {
  DistinctNames found;
  for (const Expression& expression : expressions) found.collect(*expression.tree_);
  return std::move(found.names);
}

Column Expression::evaluate(const Table& rows) const {
  Column values = notation::evaluate(*tree_, rows, notation::LevelSet::complete);
  if (values.size() == rows.rows()) return values;
  return values.take(std::vector<std::size_t>(rows.rows(), 0));  // a constant, on every row
}

std::string quote_column_name(std::string_view column) {
  return notation::is_syntactic_name(column) ? std::string(column)
                                             : notation::quote_text(column, '`');
}

}  // namespace skewfit
