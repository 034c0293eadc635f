#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Internals of the formula layer.
namespace skewfit::notation {

/// R's operators, in order of increasing precedence.
enum class Precedence {
  none,
  logical_or,   // |
  logical_and,  // &
  negation,     // !
  comparison,   // == != < <= > >=
  sum,          // + -
  product,      // * /
  special,      // %in% %% %/%
  colon,        // :
  sign,         // unary + -
  power,        // ^
};

/// A syntax tree.
///
/// Operators of equal precedence make one flat `chain`, to be folded from the left, so that a sum
/// of thousands of terms is no deeper than a sum of two.
struct Node {
  enum class Kind { number, logical, string, name, dot, call, brackets, prefix, chain };

  Kind kind = Kind::name;
  std::string text;          ///< A literal, a name, the function called, or a prefix operator.
  double number = 0;         ///< The value of a number or of a logical literal.
  std::size_t position = 0;  ///< Where the node starts in the source, in bytes.
  std::string label;         ///< The operator before a chain's operand, or an argument's name.
  std::vector<Node> operands;

  /// The function called, without a package prefix such as `splines::`. Empty if not a call.
  std::string_view get_function_name() const;
  /// The precedence of a chain's operators; `none` for any other node.
  Precedence precedence() const;
};

/// The two sides of `~`. Text without one is all on the left.
struct FormulaSides {
  std::optional<Node> left;
  std::optional<Node> right;
};

/// These throw InputError, with a caret at the error position.
FormulaSides parse_sides(std::string_view source);
Node parse_expression(std::string_view source);

/// Throws InputError with `message`, followed by the source and a caret under the byte at
/// `position`.
[[noreturn]] void throw_error_at(std::string_view source, std::size_t position,
                                 std::string_view message);

/// The text that R prints for a tree, from which R makes the names of terms.
std::string deparse(const Node& node);

}  // namespace skewfit::notation
