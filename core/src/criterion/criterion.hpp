#pragma once

#include <memory>

#include "family/family.hpp"

namespace skewfit {

/// A criterion prepared for one parameter vector. Thread-safe.
class RowCriterion {
 public:
  virtual ~RowCriterion() = default;

  /// Turns each row's log density, in `value`, into its term of the criterion. If `tile` is given,
  /// `value` is part of it, and its derivatives are turned into the term's as well.
  virtual void transform_terms(ConstSpan y, const ParameterPointers& slots, MutableSpan value,
                               Tile* tile) const = 0;
};

/// What a robust fit sums over the rows and maximises, in place of the log-likelihood.
class Criterion {
 public:
  virtual ~Criterion() = default;

  /// Null if the criterion is minus infinity at these parameters for all data.
  virtual std::unique_ptr<RowCriterion> make_row_criterion(const KernelPlan& plan) const = 0;
};

/// Calls visit(j, k) for each pair k <= j of free parameters.
template <class Visit>
void for_each_free_pair(const KernelPlan& plan, std::size_t parameter_count, const Visit& visit) {
  for (std::size_t j = 0; j < parameter_count; ++j) {
    for (std::size_t k = 0; k <= j && !plan.fixed_mask[j]; ++k) {
      if (!plan.fixed_mask[k]) visit(j, k);
    }
  }
}

}  // namespace skewfit
