#pragma once

#include <optional>

#include "base/numbers.hpp"
#include "base/random.hpp"
#include "skewfit/simulate.hpp"

namespace skewfit {

/// Contamination and outliers applied to a simulated response before it is fitted.
class Contamination {
 public:
  /// Throws InputError if `options` are inconsistent, or have at least `rows` outliers.
  Contamination(const SimulateOptions& options, std::size_t rows);

  bool is_clean() const { return !distribution_ && outliers_.empty(); }
  void apply(const RandomKey& key, MutableSpan y) const;

 private:
  double probability_;
  std::optional<Distribution> distribution_;
  Vector outliers_;
};

}  // namespace skewfit
