#include "formula/syntax.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/input_error.hpp"
#include "base/numbers.hpp"
#include "base/string_utils.hpp"
#include "formula/expression.hpp"
#include "formula/lexical.hpp"
#include "formula/limits.hpp"

namespace skewfit::notation {
namespace {

using Kind = Node::Kind;

struct Operator {
  std::string_view symbol;
  Precedence precedence;
};

// A symbol comes before any shorter one that it starts with.
constexpr auto operators = std::to_array<Operator>({
    {"+", Precedence::sum},
    {"-", Precedence::sum},
    {":", Precedence::colon},
    {"*", Precedence::product},
    {"/", Precedence::product},
    {"^", Precedence::power},
    {"==", Precedence::comparison},
    {"!=", Precedence::comparison},
    {"<=", Precedence::comparison},
    {">=", Precedence::comparison},
    {"<", Precedence::comparison},
    {">", Precedence::comparison},
    {"&", Precedence::logical_and},
    {"|", Precedence::logical_or},
    {"%in%", Precedence::special},
    {"%%", Precedence::special},
    {"%/%", Precedence::special},
});

struct Literal {
  std::string_view word;
  Kind kind;
  double value;
};

constexpr auto literals = std::to_array<Literal>({
    {"TRUE", Kind::logical, 1},
    {"FALSE", Kind::logical, 0},
    {"NA", Kind::logical, not_a_number},
    {"NaN", Kind::number, not_a_number},
    {"Inf", Kind::number, infinity},
});

// Operators of other languages, each with its R equivalent.
constexpr auto foreign_symbols = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"**", "^"},
    {"&&", "&"},
    {"||", "|"},
    {"<>", "!="},
    {"=<", "<="},
    {"=>", ">="},
});

constexpr auto package_prefixes = std::to_array<std::string_view>({"splines::", "stats::"});

Precedence get_next_precedence(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

// Precedence climbing. Between calls, `offset_` is at the first byte of a token or at the end.
class Parser {
 public:
  explicit Parser(std::string_view source) : source_(source) {
    if (source.size() > limit::max_text_bytes) {
      throw_input_error("a formula or expression may have at most {} bytes, but this one has {}",
                        limit::max_text_bytes, source.size());
    }
    advance(0);
    if (get_remaining().empty()) throw_input_error("the formula or expression is empty");
  }

  FormulaSides parse_formula() {
    FormulaSides sides;
    if (peek() != '~') sides.left = parse_binary();
    if (accept('~')) sides.right = parse_binary();
    expect_end();
    return sides;
  }

  Node parse_whole_expression() {
    Node node = parse_binary();
    expect_end();
    return node;
  }

 private:
  std::string_view get_remaining() const { return source_.substr(offset_); }
  char peek(std::size_t ahead = 0) const {
    return ahead < get_remaining().size() ? get_remaining()[ahead] : '\0';
  }

  void advance(std::size_t bytes) {
    offset_ = std::min(source_.find_first_not_of(" \t\r\n", offset_ + bytes), source_.size());
  }

  bool accept(char symbol) {
    if (peek() != symbol) return false;
    advance(1);
    return true;
  }

  [[noreturn]] void fail(std::string_view message) const {
    throw_error_at(source_, offset_, message);
  }

  [[noreturn]] void fail_after_operand() const {
    if (peek() == '=') fail("unexpected '='; a comparison is written '==', and a formula has '~'");
    if (peek() == '~') fail("unexpected '~'");
    if (peek() == ')') fail("unmatched ')'");
    fail("expected an operator; a column with spaces or symbols in its name goes in `backticks`");
  }

  void expect_end() const {
    if (!get_remaining().empty()) fail_after_operand();
  }

  void expect_closing(std::size_t opening) {
    if (get_remaining().empty()) throw_error_at(source_, opening, "this '(' is never closed");
    if (!accept(')')) fail_after_operand();
  }

  Operator peek_operator() const {
    for (const auto& [foreign, replacement] : foreign_symbols) {
      if (get_remaining().starts_with(foreign))
        fail(fmt::format("write '{}' for '{}'", replacement, foreign));
    }
    for (const Operator& candidate : operators) {
      if (get_remaining().starts_with(candidate.symbol)) return candidate;
    }
    return {"", Precedence::none};
  }

  Node parse_binary(Precedence min_precedence = Precedence::logical_or) {
    Node left = parse_operand();
    for (Operator next = peek_operator(); next.precedence >= min_precedence;) {
      const Precedence level = next.precedence;
      Node chain{.kind = Kind::chain, .position = left.position};
      chain.operands.push_back(std::move(left));
      for (; next.precedence == level; next = peek_operator()) {
        if (level == Precedence::comparison && chain.operands.size() > 1) {
          fail("comparisons cannot be chained; join them with '&'");
        }
        advance(next.symbol.size());
        // Powers group to the right.
        chain.operands.push_back(level == Precedence::power
                                     ? parse_nested(level)
                                     : parse_binary(get_next_precedence(level)));
        chain.operands.back().label = next.symbol;
      }
      left = std::move(chain);
    }
    return left;
  }

  Node parse_nested(Precedence min_precedence = Precedence::logical_or) {
    if (++depth_ > limit::max_nesting_depth) {
      fail(fmt::format("brackets, signs and powers may be nested at most {} deep",
                       limit::max_nesting_depth));
    }
    Node node = parse_binary(min_precedence);
    --depth_;
    return node;
  }

  Node parse_operand() {
    Node node{.position = offset_};
    const char first = peek();
    if (accept('(')) {
      node.kind = Kind::brackets;
      node.operands.push_back(parse_nested());
      expect_closing(node.position);
    } else if (accept('-') || accept('+') || accept('!')) {
      node.kind = Kind::prefix;
      node.text.push_back(first);
      node.operands.push_back(parse_nested(first == '!' ? Precedence::negation : Precedence::sign));
    } else if (first == '"' || first == '\'' || first == '`') {
      node.kind = first == '`' ? Kind::name : Kind::string;
      node.text = read_quoted_text();
    } else if (is_digit(first) || (first == '.' && is_digit(peek(1)))) {
      read_numeral(node);
    } else if (is_name_character(first)) {
      read_word(node);
    } else {
      fail("expected a column, a number or '('");
    }
    return node;
  }

  std::string read_quoted_text() {
    std::string text;
    std::size_t length = 1;
    for (; peek(length) != peek(); ++length) {
      if (length >= get_remaining().size()) fail("this quote is never closed");
      const auto c = peek(length) == '\\' ? unescape_character(peek(++length)) : peek(length);
      if (!c) {
        throw_error_at(source_, offset_ + length - 1,
                       "invalid escape sequence; write a literal backslash as two backslashes");
      }
      text += *c;
    }
    advance(length + 1);
    return text;
  }

  std::size_t find_word_end(std::size_t length) const {
    while (is_name_character(peek(length))) ++length;
    return length;
  }

  void read_numeral(Node& node) {
    std::size_t length = find_word_end(0);
    const bool ends_in_e = peek(length - 1) == 'e' || peek(length - 1) == 'E';
    if (ends_in_e && (peek(length) == '-' || peek(length) == '+'))
      length = find_word_end(length + 1);
    const bool is_integer = peek(length - 1) == 'L';  // R's 2L, which is 2 in a term's name
    const auto value = parse_double(get_remaining().substr(0, is_integer ? length - 1 : length));
    if (!value) fail("this is not a number; a column that starts with a digit goes in `backticks`");
    node.kind = Kind::number;
    node.number = *value;
    node.text = format_r_number(*value);
    advance(length);
  }

  void read_word(Node& node) {
    std::size_t length = find_word_end(0);
    for (const std::string_view prefix : package_prefixes) {
      if (get_remaining().starts_with(prefix)) length = find_word_end(prefix.size());
    }
    node.text = get_remaining().substr(0, length);
    advance(length);
    if (peek() == '(') return read_arguments(node);
    if (node.text == ".") node.kind = Kind::dot;
    for (const Literal& literal : literals) {
      if (node.text != literal.word) continue;
      node.kind = literal.kind;
      node.number = literal.value;
    }
  }

  void read_arguments(Node& call) {
    call.kind = Kind::call;
    const std::size_t opening = offset_;
    advance(1);
    if (accept(')')) return;
    do {
      std::string name = read_argument_name();
      call.operands.push_back(parse_nested());
      call.operands.back().label = std::move(name);
    } while (accept(','));
    expect_closing(opening);
  }

  // Consumes "name =", if that comes next.
  std::string read_argument_name() {
    const std::size_t start = offset_;
    const std::string_view name = get_remaining().substr(0, find_word_end(0));
    advance(name.size());
    if (!name.empty() && peek(1) != '=' && accept('=')) return std::string(name);
    offset_ = start;
    return {};
  }

  std::string_view source_;
  std::size_t offset_ = 0;
  std::size_t depth_ = 0;
};

void write_node(const Node& node, std::string& text) {
  switch (node.kind) {
    case Kind::string:
      text += quote_text(node.text, '"');
      break;
    case Kind::name:
      text += quote_column_name(node.text);
      break;
    case Kind::call:
    case Kind::brackets:
      text += node.text + '(';
      for (const Node& argument : node.operands) {
        if (&argument != node.operands.data()) text += ", ";
        if (!argument.label.empty()) text += argument.label + " = ";
        write_node(argument, text);
      }
      text += ')';
      break;
    case Kind::chain:
      for (const Node& operand : node.operands) {
        const std::string_view symbol = operand.label;
        const bool is_tight = symbol.empty() || symbol == "/" || symbol == "^" || symbol == ":" ||
                              symbol == "%%" || symbol == "%/%";
        const std::string_view space = is_tight ? "" : " ";
        text.append(space).append(symbol).append(space);
        write_node(operand, text);
      }
      break;
    default:
      text += node.text;
      if (node.kind == Kind::prefix) write_node(node.operands.front(), text);
  }
}

bool is_utf8_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

}  // namespace

std::string_view Node::get_function_name() const {
  if (kind != Kind::call) return {};
  const std::size_t colon = text.rfind(':');
  return std::string_view(text).substr(colon == std::string::npos ? 0 : colon + 1);
}

Precedence Node::precedence() const {
  if (kind != Kind::chain) return Precedence::none;
  return std::ranges::find(operators, operands.back().label, &Operator::symbol)->precedence;
}

FormulaSides parse_sides(std::string_view source) { return Parser(source).parse_formula(); }

Node parse_expression(std::string_view source) { return Parser(source).parse_whole_expression(); }

void throw_error_at(std::string_view source, std::size_t position, std::string_view message) {
  // A long source is truncated around `position`, at UTF-8 character boundaries.
  constexpr std::size_t context = 70;
  std::size_t first = position - std::min(position, context);
  std::size_t last = std::min(source.size(), position + context);
  while (first < position && is_utf8_continuation(source[first])) ++first;
  while (last > position && last < source.size() && is_utf8_continuation(source[last])) --last;

  std::string line = first > 0 ? "..." : "";
  std::size_t indent = line.size();
  for (std::size_t i = first; i < last; ++i) {
    line += static_cast<unsigned char>(source[i]) < ' ' ? ' ' : source[i];
    if (i < position && !is_utf8_continuation(source[i])) ++indent;
  }
  if (last < source.size()) line += "...";
  throw_input_error("{}\n  {}\n  {}^", message, line, std::string(indent, ' '));
}

std::string deparse(const Node& node) {
  std::string text;
  write_node(node, text);
  return text;
}

}  // namespace skewfit::notation
