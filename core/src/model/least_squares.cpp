#include "model/least_squares.hpp"

#include <algorithm>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

// -weight (y - index)^2 / 2. A constant predictor is taken at 0.
class SquaredErrorTerms final : public RowTerms {
 public:
  SquaredErrorTerms(ConstSpan y, ConstSpan weight) : y_(y), weight_(weight) {}

  void compute_values(RowRange rows, std::span<TileBuffer> indices,
                      MutableSpan out) const override {
    compute_derivatives(rows, indices, [&](const TermDerivatives& terms) {
      std::copy_n(terms.value.begin(), rows.count, out.begin());
    });
  }

  void compute_derivatives(RowRange rows, std::span<TileBuffer> indices,
                           const Receiver& receive) const override {
    TileBuffer value;
    TileBuffer slope;
    TileBuffer second_derivative;
    const MutableSpan residual = value.first(rows.count);
    std::ranges::fill(residual, 0);
    if (!y_.empty()) std::ranges::copy(rows.slice(y_), residual.begin());
    if (!indices.empty()) arrays::add_multiple(-1, indices[0].first(rows.count), residual);

    second_derivative.fill(1);
    if (!weight_.empty()) std::ranges::copy(rows.slice(weight_), second_derivative.begin());
    arrays::multiply(residual, second_derivative.first(rows.count), slope.first(rows.count));
    arrays::multiply(residual, slope.first(rows.count), residual);
    arrays::standardise(residual, 0, -0.5, residual);
    arrays::standardise(second_derivative, 0, -1, second_derivative);
    receive({value, {&slope, 1}, {&second_derivative, 1}});
  }

 private:
  ConstSpan y_;
  ConstSpan weight_;
};

}  // namespace

Derivatives compute_normal_equations(const LinearPredictorModel& model, ConstSpan y,
                                     ConstSpan weight) {
  Derivatives sums;
  model.compute_derivatives(Vector(model.size()), SquaredErrorTerms(y, weight), 0, sums);
  return sums;
}

Vector solve_least_squares(const LinearPredictorModel& model, ConstSpan y, ConstSpan weight) {
  const Derivatives sums = compute_normal_equations(model, y, weight);
  const SchurComplement schur(sums.negative_hessian, sums.negative_hessian.diagonal);
  return schur.back_substitute(
      ModifiedCholeskySolver(schur.get_matrix()).solve(schur.reduce_right_side(sums.gradient)),
      sums.gradient);
}

}  // namespace skewfit
