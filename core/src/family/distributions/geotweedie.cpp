// The geometric Tweedie distribution, geotweedie(mean, dispersion, power), is a Tweedie process
// stopped at an exponential time X: given X it is tweedie(X mean, X^(1 - power) dispersion, power).
// Its variance is mean^2 + dispersion * mean^power, and with no dispersion it is the exponential
// distribution.
//
//   power 0       asymmetric Laplace
//   power 1       the dispersion times a geometric count
//   1 to 2        a geometric sum of gamma jumps, with an atom at zero
//   from 2 up     an exponentially tilted Mittag-Leffler distribution, whose density is unbounded
//                 at zero
//
// Source: Jorgensen and Kokonendji (2011). The methods are in the directory family/tweedie.

#include <cmath>

#include "family/tweedie/family.hpp"
#include "family/tweedie/tabulated_kernel.hpp"

namespace skewfit {
namespace tweedie {
namespace {

class GeometricTweedie final : public PowerFamily {
 public:
  const FamilyInfo& info() const override {
    static constexpr std::array parameters{
        mean_parameter,
        ParameterInfo{.name = "dispersion",
                      .description = "the variance is mean^2 + dispersion * mean^power",
                      .role = ParameterRole::dispersion,
                      .coordinate = Coordinate::log,
                      .domain = {.low = 0, .includes_low = true},
                      .low_limit_description = "the exponential distribution",
                      .max_step = 3,
                      .exposure_exponent = -1},
        power_parameter};
    static constexpr FamilyInfo info{.name = "geotweedie",
                                     .title = "geometric Tweedie",
                                     .equivariance = Equivariance::mean_dispersion,
                                     .parameters = parameters};
    return info;
  }

  std::unique_ptr<Kernel> make_kernel(const KernelPlan& plan) const override {
    return make_power_kernel<GeometricProfile>(CountDistribution::geometric, plan);
  }

  // At power 2 the mass below y is about 1 / |log y|, so whatever grows like log y has no mean.
  double entropy(const ParameterVector& point) const override {
    return point[power_index] == 2 && point[dispersion_index] > 0 ? -infinity
                                                                  : Family::entropy(point);
  }

  Matrix information(const ParameterVector& point) const override {
    Matrix matrix = Family::information(point);
    if (point[power_index] == 2 && point[dispersion_index] > 0) {
      for (std::size_t k = 0; k < power_index; ++k) {
        matrix(k, power_index) = matrix(power_index, k) = not_a_number;
      }
      matrix(power_index, power_index) = infinity;
    }
    return matrix;
  }

  // The cumulants follow from the Tweedie distribution's, k2, k3 and k4, here in units of the
  // standard deviation so that none overflows.
  Moments moments(const ParameterVector& point) const override {
    const double mean = point[mean_index];
    const double power = point[power_index];
    const double dispersion = point[dispersion_index];
    const double psi = dispersion == 0 ? 0 : dispersion * std::pow(mean, power - 2);
    const double m = std::copysign(1 / std::sqrt(1 + psi), mean);
    const double k2 = 1 / (1 + 1 / psi);
    const double k3 = power == 0 ? 0 : power * k2 * k2 / m;
    const double k4 = power == 0 ? 0 : (2 * power - 1) * k3 * k2 / m;
    return {.mean = mean,
            .variance = square(mean) + (psi == 0 ? 0 : dispersion * std::pow(mean, power)),
            .skewness = k3 + m * (3 * k2 + 2 * m * m),
            .excess_kurtosis = k4 + 4 * m * k3 + 3 * k2 * k2 + 6 * m * m * (2 * k2 + m * m)};
  }
};

}  // namespace
}  // namespace tweedie

const Family& geotweedie_family() {
  static const tweedie::GeometricTweedie family;
  return family;
}

}  // namespace skewfit
