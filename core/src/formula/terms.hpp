#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "formula/expression.hpp"
#include "formula/scope.hpp"
#include "formula/variable.hpp"

namespace skewfit::notation {

/// A product of variables: their indices in `Terms::variables`, in increasing order.
using Term = std::vector<std::size_t>;

/// The right-hand side of a formula, expanded into terms.
struct Terms {
  bool has_intercept = true;
  std::vector<Variable> variables;  ///< Those that some term uses, in order of first mention.
  std::vector<Term> terms;          ///< Main effects, then pairs, and so on, as R orders them.
  std::vector<Expression> offsets;
  /// Parses to these terms. It has no `.`, and names no column that they do not use.
  std::string text = "1";
};

/// Applies the algebra of Wilkinson and Rogers, as R does. `.` stands for `columns`, less
/// `dot_exclusions` and the columns of the response, which may be null.
Terms expand_terms(Node& right_side, const Scope& scope, const Expression* response,
                   std::span<const std::string> columns,
                   std::span<const std::string> dot_exclusions);

}  // namespace skewfit::notation
