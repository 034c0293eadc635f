#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skewfit/table.hpp"

namespace skewfit {

namespace notation {
struct Node;
}

/// A value computed row by row, in R's notation: `log(price)`, `age > 30 & zone %in% c(1, 2)`.
///
/// A row's value depends on that row alone. Missing values propagate as they do in R.
class Expression {
 public:
  /// Treats every name as a column. Throws InputError, with a caret at the error position.
  static Expression parse(std::string_view text);
  /// Also resolves column names, by the rules of `Formula::parse`: text that is exactly a column's
  /// name is that column, matching is case-insensitive, and an unknown column throws InputError.
  static Expression parse(std::string_view text, std::span<const std::string> available_columns);

  /// `tree` must have been bound by a `notation::Scope`.
  explicit Expression(notation::Node tree);

  /// The expression as R would print it.
  const std::string& get_text() const { return text_; }
  /// The columns that it reads, each once, in order of appearance.
  std::vector<std::string> list_columns() const;
  /// The columns that any of `expressions` reads, likewise.
  static std::vector<std::string> list_columns(std::span<const Expression> expressions);
  /// One value for each row. A bare column is shared, not copied.
  Column evaluate(const Table& rows) const;
  const notation::Node& get_tree() const { return *tree_; }

 private:
  std::shared_ptr<const notation::Node> tree_;
  std::string text_;
};

/// A column's name as it is written in a formula: in backticks, if it needs them.
std::string quote_column_name(std::string_view column);

}  // namespace skewfit
