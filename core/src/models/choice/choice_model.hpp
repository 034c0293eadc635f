#pragma once

#include <memory>
#include <vector>

#include "model/linear_predictor_model.hpp"
#include "models/choice/choice_form.hpp"

namespace skewfit {

/// The log-likelihood of a choice and the outcomes that it reveals, with a predictor for each
/// parameter of the form. With u the probability of not choosing, v the outcome's CDF and h the
/// copula's P(U <= u | V = v), a row adds
///
///                 with no outcome     with an outcome of density f
///   not chosen    log u               log f + log h
///   chosen        log(1 - u)          log f + log(1 - h)
///
/// Copies are cheap and share the data.
struct ChoiceModel {
  ChoiceForm form;
  LinearPredictorModel indices;
  Array<double> chosen;  ///< 0 or 1.
  Array<double> y;       ///< In working units. Empty if there is no regime.

  ChoiceModel select_rows(std::span<const std::size_t> rows) const {
    return {form, indices.select_rows(rows, indices.get_counts().take(rows)), chosen.take(rows),
            y.take(rows)};
  }
};

/// A ChoiceModel's rows at one trial point.
class ChoiceTerms final : public RowTerms {
 public:
  ChoiceTerms(const ChoiceModel& model, ConstSpan x);

  void compute_values(RowRange rows, std::span<TileBuffer> indices, MutableSpan out) const override;
  void compute_derivatives(RowRange rows, std::span<TileBuffer> indices,
                           const Receiver& receive) const override;

 private:
  ConstSpan get_predictor_values(std::size_t parameter, std::size_t rows,
                                 std::span<TileBuffer> indices, TileBuffer& buffer) const;
  void compute_side_derivatives(double side, RowRange rows, std::span<TileBuffer> indices,
                                const TermDerivatives& out) const;
  void add_regime(std::size_t r, const Tile& choice, ConstSpan loc, ConstSpan y, ConstSpan sides,
                  const TermDerivatives& sum) const;

  const ChoiceModel& model_;
  Vector constants_;  // the index of each parameter, if it is the same on every row
  ChoiceLink link_;
  std::vector<std::unique_ptr<Kernel>> kernels_;  // one for each regime
};

}  // namespace skewfit
