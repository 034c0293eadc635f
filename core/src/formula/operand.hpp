#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "base/input_error.hpp"
#include "base/numbers.hpp"
#include "formula/syntax.hpp"
#include "skewfit/table.hpp"

// The operands of an expression, and row-by-row operations on their values.
namespace skewfit::notation {

/// A column, and the syntax that a message about it should quote.
struct Operand {
  Column column;
  const Node* node;

  /// The values, or the codes of a labelled factor. Throws InputError for any other factor.
  const Array<double>& get_numbers() const {
    if (!column.is_factor()) return column.values();
    if (column.value_labels() != nullptr) return column.source()->values();
    throw_input_error("'{}' is text or a factor, where a number is needed", deparse(*node));
  }
};

/// A constant is stored once and broadcast to every row, so its stride is 0.
inline std::size_t get_broadcast_stride(std::size_t size) { return size == 1 ? 0 : 1; }
inline std::size_t get_broadcast_size(std::size_t a, std::size_t b) { return a == 1 ? b : a; }

template <class T, class Operation>
Vector map(const Array<T>& x, Operation operation) {
  Vector result(x.size());
  std::ranges::transform(x, result.begin(), operation);
  return result;
}

template <class A, class B, class Operation>
Vector zip(const Array<A>& a, const Array<B>& b, Operation operation) {
  Vector result(get_broadcast_size(a.size(), b.size()));
  const std::size_t a_stride = get_broadcast_stride(a.size());
  const std::size_t b_stride = get_broadcast_stride(b.size());
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = operation(a[i * a_stride], b[i * b_stride]);
  }
  return result;
}

inline double to_indicator(bool condition) { return condition ? 1 : 0; }

inline double propagate_missing(double a, double b, double value) {
  return std::isunordered(a, b) ? not_a_number : value;
}

/// For each row of `factor`, the value of its level, or NaN if it is missing.
inline Array<double> expand_level_values(const Column& factor, const Vector& level_values) {
  return map(factor.codes(), [&](std::int32_t code) {
    return code == Column::missing_code ? not_a_number : level_values[code];
  });
}

}  // namespace skewfit::notation
