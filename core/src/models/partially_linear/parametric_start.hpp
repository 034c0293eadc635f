#pragma once

#include <string>
#include <vector>

#include "base/numbers.hpp"
#include "formula/expression.hpp"
#include "skewfit/options.hpp"

namespace skewfit {

/// The parametric part g(x; theta) of a curve: an expression in x, whose other names are
/// parameters.
class ParametricStart {
 public:
  /// A parameter that `start` does not name starts at 1.
  ParametricStart(const std::string& expression, const NamedNumbers& start);
  /// Also takes "constant", "linear", "poly(k)", "exp" and "expar", which are written to suit `x`.
  static ParametricStart from_values(const std::string& text, const NamedNumbers& start,
                                     ConstSpan x);

  const std::string& text() const { return expression_.get_text(); }
  const std::vector<std::string>& parameters() const { return parameters_; }
  const Vector& start() const { return start_; }

  Vector compute_values(ConstSpan x, ConstSpan theta) const;
  /// The derivative in each parameter, by central differences.
  std::vector<Vector> compute_jacobian(ConstSpan x, ConstSpan theta) const;
  /// The same, exactly, if the parametric start is linear in its parameters on `x`.
  std::optional<std::vector<Vector>> compute_linear_basis(ConstSpan x) const;

 private:
  Expression expression_;
  std::vector<std::string> parameters_;
  Vector start_;
};

}  // namespace skewfit
