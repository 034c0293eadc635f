#pragma once

#include <cstddef>
#include <memory>

#include "family/family.hpp"
#include "family/shape_function.hpp"

namespace skewfit {

/// The probability of a choice that is made when index + error > 0.
///
/// Without shapes the error has the family's standard distribution. With shapes its spread would
/// change with them, so it is (z - center) / spread for a standard z, normalised so that the
/// coefficients compare with those of a logit:
///
/// - Without an anchor, the error has the median and the interquartile range of the logistic.
/// - With one, the link has the logit's value and slope at that probability (Czado 1997).
class ChoiceLink {
 public:
  /// The family must derive its log odds. `anchor_probability` is NaN if there is no anchor.
  ChoiceLink(const Family& family, ConstSpan shapes, double anchor_probability);

  static std::size_t get_variable_count(const Family& family) { return family.info().size() - 1; }
  std::size_t get_variable_count() const { return variables_; }

  /// Their derivatives are in the link's variables, which are the index and then the shapes.
  const ShapeFunction& get_center() const { return center_; }
  const ShapeFunction& get_spread() const { return spread_; }

  /// The log odds against the choice on a tile of rows, with derivatives in the variables.
  void compute_derivatives(ConstSpan index, Tile& out) const;

 private:
  ShapeFunction quantile(double log_odds) const;

  std::size_t variables_;
  std::unique_ptr<Kernel> kernel_;
  ShapeFunction center_;
  ShapeFunction spread_{.value = 1};
};

}  // namespace skewfit
