#include <numbers>

#define SKEWFIT_DISPATCHED_FILE "numeric/halves.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "numeric/halves-inl.hpp"

SKEWFIT_TARGET_BEGIN
LogTails<Lanes> join_halves(const HalfMasses& masses, const Mask& left,
                            const LogTails<Lanes>& distance) {
  const Lanes mass = select(left, masses.left, masses.right);
  Lanes smaller = mass * exp(distance.upper);
  Lanes factor = mass;
  Lanes exponent = distance.upper;
  // Near 0, if the masses are unequal, the tail that contains 0 is the smaller and is summed
  // directly.
  const Mask near = smaller > 0.5;
  if (any(near)) {
    const Lanes other_mass = select(left, masses.right, masses.left);
    const Mask adds = near & (other_mass > 0);
    smaller = select(near, other_mass + mass * exp(distance.lower), smaller);
    factor = select(adds, smaller, factor);
    exponent = select(adds, 0, select(near, distance.lower, exponent));
  }
  const Lanes log_smaller = log(factor) + exponent;
  const Lanes log_larger = log1p(-smaller);
  const Mask lower_is_smaller = left ^ near;
  return {select(lower_is_smaller, log_smaller, log_larger),
          select(lower_is_smaller, log_larger, log_smaller)};
}

HalfQuantile find_half(const LogTails<Lanes>& middle, const LogTails<Lanes>& at) {
  const Mask lower = at.lower < at.upper;
  const Mask left = select(lower, at.lower<middle.lower, at.upper> middle.upper);
  const Lanes mass = select(left, middle.lower, middle.upper);
  const Lanes outward = select(left, at.lower, at.upper);
  const Lanes inward = select(left, at.upper, at.lower);
  const Lanes beyond = min(outward - mass, 0);

  // The mass between the point and 0 comes from whichever tail is the smaller.
  const Mask near = inward < outward;
  const Lanes other_mass = select(left, middle.upper, middle.lower);
  const Lanes between =
      log1m_exp(select(near, min(other_mass - inward, 0), beyond)) + select(near, inward - mass, 0);
  return {{min(between, 0), beyond}, left};
}
SKEWFIT_TARGET_END
