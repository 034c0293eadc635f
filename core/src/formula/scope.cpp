#include "formula/scope.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <vector>

#include "base/input_error.hpp"
#include "base/unicode.hpp"
#include "formula/evaluate.hpp"

namespace skewfit::notation {
namespace {

using Kind = Node::Kind;

// Sorting the columns costs about as much as this many linear searches.
constexpr std::size_t max_linear_searches = 32;

// These are allowed only as a whole term.
constexpr std::array<std::string_view, 4> term_functions = {"poly", "ns", "offset", "relevel"};

char to_lower_ascii(char c) { return 'A' <= c && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool is_less_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::lexicographical_compare(a, b, {}, to_lower_ascii, to_lower_ascii);
}

bool convert_to_constant(Node& name) {
  if (name.text == "pi") {
    name.kind = Kind::number;
    name.number = std::numbers::pi;
  } else if (name.text == "T" || name.text == "F") {
    name.kind = Kind::logical;
    name.number = name.text == "T" ? 1 : 0;
  }
  return name.kind != Kind::name;
}

std::string format_unknown_function(std::string_view name) {
  if (std::ranges::count(term_functions, name) > 0) {
    return fmt::format("{}() can only be a term of its own, on the right of '~'", name);
  }
  if (name == "c") return "c() can only follow %in%, which in a formula goes inside I()";
  if (name == "C") return "write factor() for C()";
  return format_unknown_name("function", name, list_function_names());
}

}  // namespace

std::vector<std::string> list_function_names() {
  std::vector<std::string> names = list_expression_functions();
  names.insert(names.begin(), term_functions.begin(), term_functions.end());
  return names;
}

std::vector<std::string> Scope::find_equivalent_columns(std::string_view name) const {
  if (non_ascii_columns_.empty()) {
    for (const std::string& column : *columns_) {
      if (!is_ascii(column)) non_ascii_columns_.emplace(normalise_unicode(column), column);
    }
  }
  const auto [first, last] = non_ascii_columns_.equal_range(normalise_unicode(name));
  std::vector<std::string> matches;
  for (auto entry = first; entry != last; ++entry) matches.emplace_back(entry->second);
  return matches;
}

// The columns that differ from `name` at most in letter case, or in Unicode normalisation, in table
// order.
std::vector<std::string> Scope::find_matching_columns(std::string_view name) const {
  if (!is_ascii(name)) {
    std::vector<std::string> matches = find_equivalent_columns(name);
    if (!matches.empty()) return matches;
  }
  if (++search_count_ <= max_linear_searches) {
    std::vector<std::string> matches;
    for (const std::string& column : *columns_) {
      if (std::ranges::equal(column, name, {}, to_lower_ascii, to_lower_ascii))
        matches.push_back(column);
    }
    return matches;
  }
  if (sorted_columns_.empty()) {
    sorted_columns_.assign(columns_->begin(), columns_->end());
    std::ranges::stable_sort(sorted_columns_, is_less_ignoring_case);
  }
  const auto [first, last] =
      std::equal_range(sorted_columns_.begin(), sorted_columns_.end(), name, is_less_ignoring_case);
  return {first, last};
}

std::optional<Node> Scope::match_whole_column() const {
  if (!columns_) return std::nullopt;
  if (std::ranges::count(*columns_, source_) > 0) return Node{.text = std::string(source_)};
  if (is_ascii(source_)) return std::nullopt;
  const std::vector<std::string> matches = find_equivalent_columns(source_);
  if (matches.empty()) return std::nullopt;
  return Node{.text = matches.front()};
}

void Scope::bind_list(Node& node) const {
  if (node.get_function_name() == "c" || node.kind == Kind::brackets || is_date_conversion(node)) {
    for (Node& item : node.operands) bind_list(item);
  } else if (node.precedence() == Precedence::colon && node.operands.size() == 2) {
    for (Node& end : node.operands) bind(end, false);
  } else {
    bind(node, false);
  }
}

void Scope::bind(Node& node, bool allow_columns) const {
  if (node.kind == Kind::name) return bind_name(node, allow_columns);
  if (node.kind == Kind::dot) {
    throw_error_at(node, "'.' can only be used as a term, on the right of '~'");
  }
  if (node.kind == Kind::call) check_call(node);
  if (node.precedence() == Precedence::colon) {
    throw_error_at(node, "':' joins terms or makes a range of constants; to multiply, write '*'");
  }
  for (Node& operand : node.operands) {
    if (operand.label == "%in%") {
      bind_list(operand);
    } else {
      bind(operand, allow_columns);
    }
  }
}

void Scope::bind_name(Node& node, bool allow_columns) const {
  if (!allow_columns) {
    if (convert_to_constant(node)) return;
    throw_error_at(node,
                   fmt::format("expected a constant, not '{}'; text goes in quotes", node.text));
  }
  if (!columns_) return;
  const std::vector<std::string> matches = find_matching_columns(node.text);
  if (std::ranges::count(matches, node.text) > 0) return;
  if (convert_to_constant(node)) {
    if (matches.empty()) return;
    throw_error_at(node, fmt::format("'{}' could be a constant or the column '{}'; write out the "
                                     "constant's value or the column's exact name",
                                     node.text, matches.front()));
  }
  if (matches.empty()) throw_error_at(node, format_unknown_name("column", node.text, *columns_));
  if (matches.size() > 1) {
    throw_error_at(node, fmt::format("unknown column '{}'; there are {}", node.text,
                                     format_quoted_list(matches)));
  }
  node.text = matches.front();
}

void Scope::check_call(const Node& call) const {
  const Signature* signature = find_function(call.get_function_name());
  if (signature == nullptr) throw_error_at(call, format_unknown_function(call.get_function_name()));
  const std::size_t given = call.operands.size();
  if (given < signature->min_argument_count || given > signature->max_argument_count) {
    throw_error_at(call,
                   fmt::format("too {} arguments for {}()",
                               given < signature->min_argument_count ? "few" : "many", call.text));
  }
  for (std::size_t i = 0; i < given; ++i) {
    const Node& argument = call.operands[i];
    if (!argument.label.empty() && (i != 1 || argument.label != signature->second_argument)) {
      throw_error_at(argument, fmt::format("{}() takes no argument named '{}' here", call.text,
                                           argument.label));
    }
  }
}

}  // namespace skewfit::notation
