#include <fmt/format.h>

#include <algorithm>

#include "base/string_utils.hpp"
#include "formula/formula.hpp"
#include "formula/syntax.hpp"
#include "skewfit/columns.hpp"

namespace skewfit {
namespace {

using notation::Node;
using notation::Precedence;

// Text with more distinct numbers than this is treated as numeric data, not as codes such as "1",
// "2", "3+".
constexpr std::size_t max_numeric_levels = 12;

bool is_number_text(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of(" +"), cell.size()));
  cell = cell.substr(0, cell.find_last_not_of(' ') + 1);
  return parse_double(cell).has_value();
}

bool has_untransformed_name(const Node& node, const std::string& name) {
  if (node.kind == Node::Kind::name) return node.text == name;
  if (node.kind == Node::Kind::call || node.precedence() == Precedence::comparison) return false;
  return std::ranges::any_of(node.operands,
                             [&](const Node& part) { return has_untransformed_name(part, name); });
}

}  // namespace

std::optional<std::string> stray_text_warning(const std::string& name, const Column& text,
                                              std::span<const std::string> formulas,
                                              std::span<const std::string> available) {
  std::vector<bool> is_number;
  for (const std::string& level : text.levels()) is_number.push_back(is_number_text(level));
  const auto distinct = static_cast<std::size_t>(std::ranges::count(is_number, true));
  if (distinct == 0) return std::nullopt;

  std::size_t numeric_count = 0;
  std::size_t non_numeric_count = 0;
  std::string cause;
  for (std::size_t row = 0; row < text.size(); ++row) {
    if (text.is_missing(row)) continue;
    const std::int32_t code = text.codes()[row];
    if (is_number[code]) {
      ++numeric_count;
    } else if (++non_numeric_count == 1) {
      cause =
          fmt::format(", apart from cells such as '{}' in row {}", text.levels()[code], row + 1);
    }
  }
  const bool is_mostly_numeric = (non_numeric_count == 1 && numeric_count >= 4) ||
                                 (non_numeric_count > 1 && numeric_count >= 9 * non_numeric_count);
  const bool is_quantity = distinct > max_numeric_levels && 2 * distinct > is_number.size();
  if (!is_mostly_numeric && !is_quantity) return std::nullopt;

  const auto uses_untransformed = [&](const std::string& formula) {
    if (formula.find('~') == std::string::npos) return false;
    const auto sides = notation::parse_sides(Formula::parse(formula, available).get_text());
    return sides.right && has_untransformed_name(*sides.right, name);
  };
  if (std::ranges::none_of(formulas, uses_untransformed)) return std::nullopt;
  return fmt::format(
      "Column '{}' is text, so it is a factor, but it holds numbers{}. Convert it to numbers, or "
      "put it in factor() if a factor is meant.",
      name, cause);
}

}  // namespace skewfit
