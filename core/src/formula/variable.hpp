#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/numbers.hpp"
#include "formula/expression.hpp"
#include "formula/scope.hpp"

namespace skewfit::notation {

/// An operand of a term: an expression, and its encoding as design columns.
struct Variable {
  enum class Form {
    automatic,  ///< Numeric or factor, according to the column's type.
    factor,
    polynomial,
    raw_polynomial,
    spline,
  };

  std::string name;  ///< As written: "poly(age, 2)".
  Expression input;  ///< "age".
  Form form = Form::automatic;
  bool needs_brackets = false;  ///< When written as a term, like `x > 0`.

  std::size_t width = 1;                ///< The degree of a polynomial, or the df of a spline.
  Vector knots;                         ///< A spline's interior knots, sorted. Empty: quantiles.
  std::optional<Interval> boundary;     ///< Its boundary knots. None: the range of the data.
  std::vector<std::string> levels;      ///< The order of a factor's levels. Empty: their own.
  std::optional<std::string> baseline;  ///< The level that is moved to the front.
};

/// Binds `node`, and reads the options of factor(), relevel(), poly() and ns().
Variable read_variable(Node& node, const Scope& scope);

}  // namespace skewfit::notation
