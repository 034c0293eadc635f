#pragma once

#include <memory>

#include "base/random.hpp"

namespace skewfit::tweedie {

/// Exact draws from the Tweedie distribution with mean 1 and a power above 2, in a bounded expected
/// time.
class TiltedStable {
 public:
  explicit TiltedStable(double power);
  ~TiltedStable();

  /// `psi` may have overflowed. A run of draws with the same one shares its set-up.
  double draw(RandomStream& stream, double psi, double log_psi);

 private:
  class SizeEnvelope;

  double draw_with_heavy_tilt(RandomStream& stream, double psi);

  double power_;
  std::unique_ptr<SizeEnvelope> envelope_;
};

}  // namespace skewfit::tweedie
