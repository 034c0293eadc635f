#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.hpp"
#include "formula/polynomial.hpp"
#include "formula/spline.hpp"
#include "formula/variable.hpp"
#include "skewfit/table.hpp"

namespace skewfit::notation {

/// The data-dependent encoding of one variable, determined from the training rows. At most one
/// member is in use.
struct Coding {
  std::vector<std::string> levels;
  OrthogonalPolynomials polynomials;
  NaturalSplines splines;

  static Coding from_data(const Variable& variable, const Table& rows, ConstSpan counts);

  bool is_factor() const { return !levels.empty(); }
  /// Whether `from_data` could have returned this for `variable`.
  bool is_valid_for(const Variable& variable) const;
};

/// An encoded variable: indices into `Coding::levels`, or `Variable::width` finite columns.
struct EncodedVariable {
  Array<std::int32_t> codes;
  std::vector<Array<double>> columns;
};

EncodedVariable encode_variable(const Variable& variable, const Coding& coding, const Table& rows);

/// Throws InputError for the first value that is not finite. `values` are those of `name` on
/// `rows`.
void require_finite(ConstSpan values, std::string_view name, const Table& rows);

/// The numbers of `expression` on `rows`, which must be finite. `name` is for messages.
Array<double> evaluate_finite(const Expression& expression, std::string_view name,
                              const Table& rows);

}  // namespace skewfit::notation
