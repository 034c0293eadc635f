#pragma once

#include <cstddef>

#include "base/row_subset.hpp"
#include "family/kernel.hpp"

namespace skewfit::tweedie {

inline constexpr std::size_t mean_index = 0;
inline constexpr std::size_t dispersion_index = 1;
inline constexpr std::size_t power_index = 2;

/// One parameter on the rows of a call.
struct Parameter {
  double shared = not_a_number;
  const double* by_row = nullptr;  ///< Null if it is shared.

  double operator[](std::size_t row) const { return by_row != nullptr ? by_row[row] : shared; }

  /// Keeps only some rows, with their values in `storage`.
  void pack(const RowSubset& subset, TileBuffer& storage) {
    if (by_row != nullptr) by_row = subset.gather(by_row, storage).data();
  }
};

struct Parameters {
  Parameters(const KernelPlan& plan, const ParameterPointers& row_parameters)
      : mean{plan.shared[mean_index],
             plan.is_varying(mean_index) ? row_parameters[mean_index] : nullptr},
        dispersion{plan.shared[dispersion_index],
                   plan.is_varying(dispersion_index) ? row_parameters[dispersion_index] : nullptr},
        power(plan.shared[power_index]) {}

  Parameter mean;
  Parameter dispersion;
  double power;
};

}  // namespace skewfit::tweedie
