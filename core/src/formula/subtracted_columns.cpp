#include "formula/subtracted_columns.hpp"

#include <algorithm>

#include "formula/scope.hpp"
#include "formula/syntax.hpp"

namespace skewfit {
namespace {

using notation::Node;
using notation::Scope;

void collect_subtracted_names(const Node& node, bool is_subtracted, const Scope& scope,
                              std::vector<std::string>& names) {
  if (is_subtracted && node.kind == Node::Kind::name) {
    Node bound = node;
    scope.bind(bound);
    if (bound.kind == Node::Kind::name) names.push_back(std::move(bound.text));
  }
  const bool negates = node.kind == Node::Kind::prefix && node.text == "-";
  for (const Node& operand : node.operands) {
    collect_subtracted_names(operand, is_subtracted || negates || operand.label == "-", scope,
                             names);
  }
}

}  // namespace

std::vector<std::string> list_subtracted_columns(std::string_view formula,
                                                 std::span<const std::string> available) {
  std::vector<std::string> names;
  const Scope scope(formula, available);
  if (formula.find('-') == std::string_view::npos || scope.match_whole_column()) return names;
  const notation::FormulaSides sides = notation::parse_sides(formula);
  for (const auto& side : {sides.left, sides.right}) {
    if (side) collect_subtracted_names(*side, false, scope, names);
  }
  return names;
}

}  // namespace skewfit
