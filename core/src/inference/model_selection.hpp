#pragma once

#include "inference/covariance.hpp"

namespace skewfit {

/// Implemented by an Estimator whose model may have been selected from the data, and whose `fit`
/// does not repeat that selection. Neither asymptotic errors nor a bootstrap then include it.
class SelectedModel {
 public:
  virtual ~SelectedModel() = default;

  /// Multiplies each estimate's `stretch` by its unconditional standard error over the one in
  /// `covariance`, and names the method in `fit.corrections`.
  virtual void correct_for_selection(const Covariance& covariance, Fit& fit) const = 0;
};

}  // namespace skewfit
