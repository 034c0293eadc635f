#pragma once

#include <algorithm>

#include "model/regression.hpp"

namespace skewfit {

/// The model with its residuals at x clamped to 1e4 working units. If the location's score is
/// bounded, a clamped row keeps its effect on the location, but its term no longer hides those of
/// the other rows in rounding error.
inline Regression winsorise_residuals(const Regression& model, ConstSpan x) {
  constexpr double max_residual = 1e4;
  Vector y = model.get_predictor_model().compute_predictor(x, 0);
  const auto [origin, unit] = model.get_units();
  for (std::size_t i = 0; i < y.size(); ++i) {
    y[i] = std::clamp(model.get_response().y[i], origin + unit * (y[i] - max_residual),
                      origin + unit * (y[i] + max_residual));
  }
  return model.with_response(std::move(y));
}

}  // namespace skewfit
