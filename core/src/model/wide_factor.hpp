#pragma once

#include "model/linear_predictor_model.hpp"

namespace skewfit {

/// The block of this predictor that forms the diagonal block of the Hessian, or null. The variable
/// of its level l is model.get_dense_size() + l.
inline const CodedColumns* find_wide_factor(const LinearPredictorModel& model,
                                            std::size_t predictor) {
  std::size_t first = model.get_predictors()[predictor].dense.size();
  for (const CodedColumns& block : model.get_predictors()[predictor].coded) {
    if (model.get_variable_index(predictor, first) >= model.get_dense_size()) return &block;
    first += block.size;
  }
  return nullptr;
}

/// The entry of a row in the one column of `block` that it touches.
inline double get_entry(const CodedColumns& block, std::size_t row) {
  return block.values.empty() ? 1 : block.values[row] * block.factor;
}

}  // namespace skewfit
