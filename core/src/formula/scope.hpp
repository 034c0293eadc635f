#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formula/syntax.hpp"

namespace skewfit::notation {

/// The functions of expressions, and those such as poly() that make a whole term.
std::vector<std::string> list_function_names();

/// Resolves the names in one source text, so that its trees can be evaluated.
class Scope {
 public:
  /// Without `columns`, every name is treated as a column. Both arguments must outlive the scope.
  explicit Scope(std::string_view source,
                 std::optional<std::span<const std::string>> columns = std::nullopt)
      : source_(source), columns_(columns) {}

  /// The tree of a source that is exactly the name of a column, even a non-syntactic one.
  std::optional<Node> match_whole_column() const;

  /// Checks the calls in an expression, and replaces each name by the exact name of its column.
  /// `T`, `F` and `pi` become constants, unless there are columns with exactly those names.
  void bind(Node& node) const { bind(node, true); }
  /// The same for a list of constants: `c(1, 2.5)`, `1:3` or a single one.
  void bind_list(Node& node) const;

  [[noreturn]] void throw_error_at(const Node& node, std::string_view message) const {
    notation::throw_error_at(source_, node.position, message);
  }

 private:
  std::vector<std::string> find_equivalent_columns(std::string_view name) const;
  std::vector<std::string> find_matching_columns(std::string_view name) const;
  void bind(Node& node, bool allow_columns) const;
  void bind_name(Node& node, bool allow_columns) const;
  void check_call(const Node& call) const;

  std::string_view source_;
  std::optional<std::span<const std::string>> columns_;
  mutable std::size_t search_count_ = 0;
  mutable std::vector<std::string_view> sorted_columns_;  // without regard to letter case
  mutable std::multimap<std::string, std::string_view> non_ascii_columns_;  // by normalised name
};

}  // namespace skewfit::notation
