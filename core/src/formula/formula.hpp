#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formula/expression.hpp"

namespace skewfit {

namespace notation {
struct Terms;
}

/// A model formula in R's notation, expanded into terms. It depends on column names but not on
/// rows.
class Formula {
 public:
  /// Reads "y ~ x", the one-sided "~ x", or "y", which stands for "y ~ 1". Text that is exactly a
  /// column's name is that column. A name in the wrong letter case is accepted if only one column
  /// matches it. `.` is every available column but those of the response and `dot_exclusions`.
  ///
  /// Throws InputError, with a caret at the error position.
  static Formula parse(std::string_view text, std::span<const std::string> available_columns,
                       std::span<const std::string> dot_exclusions = {});

  const std::optional<Expression>& get_response() const { return response_; }
  /// The columns that the response, the terms and the offsets read, each once.
  std::vector<std::string> list_columns() const;
  /// The columns that the terms and the offsets read, each once.
  std::vector<std::string> list_predictor_columns() const;
  /// The input of each variable, such as `age` for `poly(age, 2)`, and then each offset.
  std::vector<Expression> list_predictors() const;
  bool has_intercept() const;
  /// Whether the right-hand side is an intercept, with no term and no offset.
  bool is_constant() const;
  /// Text that has no `.`, and parses to the same formula given only `list_columns()`.
  const std::string& get_text() const { return text_; }

 private:
  friend class DesignSpec;
  Formula() = default;

  std::optional<Expression> response_;
  std::shared_ptr<const notation::Terms> terms_;
  std::string text_;
};

}  // namespace skewfit
