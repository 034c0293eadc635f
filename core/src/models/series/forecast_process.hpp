#pragma once

#include <memory>

#include "base/random.hpp"
#include "family/family.hpp"
#include "skewfit/distribution.hpp"

namespace skewfit {

/// Values of the form centre + spread * noise, where the noise has one distribution.
struct LocationScaleSeries {
  const Family* family = nullptr;
  ParameterVector noise{};
  Vector centre;
  Vector spread;

  Distribution make_distributions(const Execution& execution = {}) const;
};

/// A fitted model with its state at the end of a series, for a fixed number of future steps.
class ForecastProcess {
 public:
  virtual ~ForecastProcess() = default;

  virtual std::size_t get_step_count() const = 0;
  /// The distribution of the first step, the only one available in closed form.
  virtual LocationScaleSeries predict_next() const = 0;
  /// Transforms innovations into series values in place. `paths` has a row for each step and a
  /// column for each path.
  virtual void propagate_paths(Matrix& paths) const = 0;

  struct ForecastMoments {
    Vector mean;
    Vector sd;
  };
  /// The exact mean and standard deviation at each step, if they are known.
  virtual std::optional<ForecastMoments> compute_moments() const { return std::nullopt; }
};

}  // namespace skewfit
