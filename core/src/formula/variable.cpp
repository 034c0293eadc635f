#include "formula/variable.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/input_error.hpp"
#include "formula/evaluate.hpp"
#include "formula/levels.hpp"
#include "formula/limits.hpp"
#include "skewfit/dates.hpp"

namespace skewfit::notation {
namespace {

using Form = Variable::Form;

// R's rule: named arguments are matched first, and positional ones fill the remaining slots in
// order. An argument that is not given is null; the first must be given.
template <std::size_t count>
std::array<Node*, count> match_arguments(Node& call, const std::array<std::string, count>& names,
                                         const Scope& scope) {
  std::array<Node*, count> matched{};
  for (Node& argument : call.operands) {
    if (argument.label.empty()) continue;
    const std::size_t slot = std::ranges::find(names, argument.label) - names.begin();
    if (slot == count)
      scope.throw_error_at(argument, format_unknown_name("argument", argument.label, names));
    if (matched[slot])
      scope.throw_error_at(argument, fmt::format("'{}' is given twice", names[slot]));
    matched[slot] = &argument;
  }
  for (Node& argument : call.operands) {
    if (!argument.label.empty()) continue;
    const auto slot = std::ranges::find(matched, nullptr);
    if (slot == matched.end()) {
      scope.throw_error_at(argument, fmt::format("too many arguments for {}()", call.text));
    }
    *slot = &argument;
  }
  if (!matched[0]) scope.throw_error_at(call, fmt::format("{}() needs a column", call.text));
  return matched;
}

Column read_list(Node& node, const Scope& scope) {
  scope.bind_list(node);
  return evaluate_list(node);
}

Vector read_sorted_numbers(Node& node, const Scope& scope) {
  const Column list = read_list(node, scope);
  Vector numbers(list.values().begin(), list.values().end());
  if (numbers.empty() || !std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); })) {
    scope.throw_error_at(node, "expected finite numbers");
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::size_t read_whole_number(Node& node, std::string_view description, std::size_t min_value,
                              std::size_t max_value, const Scope& scope) {
  const Vector numbers = read_sorted_numbers(node, scope);
  const double x = numbers.front();
  if (numbers.size() > 1 || x != std::trunc(x) || x < min_value || x > max_value) {
    scope.throw_error_at(node, fmt::format("{} must be a whole number from {} to {}", description,
                                           min_value, max_value));
  }
  return static_cast<std::size_t>(x);
}

std::vector<std::string> read_levels(Node& node, const Scope& scope) {
  const Column list = read_list(node, scope);
  std::vector<std::string> levels(list.levels().begin(), list.levels().end());
  for (std::size_t i = 0; i < list.values().size(); ++i) {
    levels.push_back(list.is_date() ? format_date(list, i) : format_level(list.values()[i]));
  }
  if (levels.empty()) scope.throw_error_at(node, "expected a level");
  return levels;
}

Variable make_variable(Node& input, Form form, const Scope& scope) {
  scope.bind(input);
  return {.input = Expression(input), .form = form};
}

Variable read_factor(Node& call, const Scope& scope) {
  const auto [x, levels] = match_arguments<2>(call, {"x", "levels"}, scope);
  Variable variable = make_variable(*x, Form::factor, scope);
  if (levels) variable.levels = read_levels(*levels, scope);
  return variable;
}

bool is_factor_call(const Node& node) {
  return node.get_function_name() == "factor" || node.get_function_name() == "as.factor";
}

Variable read_relevel(Node& call, const Scope& scope) {
  const auto [x, ref] = match_arguments<2>(call, {"x", "ref"}, scope);
  Variable variable =
      is_factor_call(*x) ? read_factor(*x, scope) : make_variable(*x, Form::factor, scope);
  // R treats a numeric `ref` as an index, which is easily mistaken for a level.
  if (!ref || ref->kind != Node::Kind::string) {
    scope.throw_error_at(ref ? *ref : call, "relevel() needs a level in quotes, as in ref = \"3\"");
  }
  variable.baseline = ref->text;
  return variable;
}

Variable read_polynomial(Node& call, const Scope& scope) {
  const auto [x, degree, raw] = match_arguments<3>(call, {"x", "degree", "raw"}, scope);
  const bool is_raw = raw && read_whole_number(*raw, "'raw', if not TRUE or FALSE,", 0, 1, scope);
  Variable variable = make_variable(*x, is_raw ? Form::raw_polynomial : Form::polynomial, scope);
  if (degree) {
    variable.width =
        read_whole_number(*degree, "the degree", 1, limit::max_polynomial_degree, scope);
  }
  return variable;
}

Variable read_spline(Node& call, const Scope& scope) {
  const auto [x, df, knots, boundary] =
      match_arguments<4>(call, {"x", "df", "knots", "Boundary.knots"}, scope);
  Variable variable = make_variable(*x, Form::spline, scope);
  if (df) variable.width = read_whole_number(*df, "'df'", 1, limit::max_spline_df, scope);
  if (knots) {
    variable.knots = read_sorted_numbers(*knots, scope);
    if (variable.knots.size() >= limit::max_spline_df) {
      scope.throw_error_at(*knots,
                           fmt::format("ns() takes at most {} knots", limit::max_spline_df - 1));
    }
    if (df && variable.width != variable.knots.size() + 1) {
      scope.throw_error_at(*df,
                           "'df' must be one more than the number of knots; give only one of them");
    }
    variable.width = variable.knots.size() + 1;
  }
  if (boundary) {
    const Vector ends = read_sorted_numbers(*boundary, scope);
    if (ends.size() != 2) scope.throw_error_at(*boundary, "'Boundary.knots' needs two numbers");
    variable.boundary = {ends[0], ends[1]};
  }
  return variable;
}

Variable read_unnamed(Node& node, const Scope& scope) {
  if (is_factor_call(node)) return read_factor(node, scope);
  if (node.get_function_name() == "relevel") return read_relevel(node, scope);
  if (node.get_function_name() == "poly") return read_polynomial(node, scope);
  if (node.get_function_name() == "ns") return read_spline(node, scope);
  return make_variable(node, Form::automatic, scope);
}

}  // namespace

Variable read_variable(Node& node, const Scope& scope) {
  Variable variable = read_unnamed(node, scope);
  variable.name = deparse(node);
  variable.needs_brackets = node.kind == Node::Kind::chain || node.kind == Node::Kind::prefix;
  return variable;
}

}  // namespace skewfit::notation
